"""Running the checks that a change needs, then the gates, and keeping a receipt."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import TYPE_CHECKING

from agentix.checks.result import Verdict
from agentix.gates import policy, receipts, selection, table, unseen
from agentix.gates.attempts import Attempt, attempt, drop_stale_bytecode
from agentix.gates.evidence import Evidence
from agentix.gates.gate import Case
from agentix.gates.plan import SORTS, Check
from agentix.gates.receipts import Receipt
from agentix.gates.table import Stage
from agentix.memory.finding import Artifact
from agentix.workspace import Workspace

if TYPE_CHECKING:
    from agentix.code.recording import Recording

_GATE_OF = dict(zip(SORTS, ("tests", "types", "lint"), strict=True))


def verify(
    workspace: Workspace,
    targets: Sequence[str] = (),
    *,
    since: str | None = None,
    record: bool = False,
    timeout: float | None = None,
    starting: Callable[[str], None] = lambda _: None,
) -> Receipt:
    """`targets` are `PATH` or `PATH::symbol` from the root. `starting` is told each command."""
    project = workspace.project
    unseen.redate(project)
    began = time.time()
    asked = selection.asked(workspace, targets, since)
    before = Evidence(workspace, asked=asked)
    subject, notes = before.present.subject, policy.notes(workspace)
    seconds = timeout or workspace.settings.checks.timeout_seconds
    wanted = [
        (c, () if record else before.needed(c)) for c in before.checks if _is_on(workspace, c)
    ]
    drop_stale_bytecode(project)
    with _recording(workspace, notes) if record else nullcontext() as recording:
        run = partial(
            attempt,
            workspace,
            seconds=seconds,
            installs=before.installs,
            recording=recording,
            starting=starting,
        )
        attempts = []
        for check, selected in wanted:
            made = run(check, selected)
            attempts.append(run(check, ()) if _says_nothing(made) else made)
    outputs = [Artifact("output", each.output) for each in attempts]
    finished = [each.run for each in attempts]
    saved = receipts.keep_runs(workspace, finished, outputs)
    if saved:
        _visit_pages(workspace, before)
    unsaved = [] if saved else [each._replace(output="") for each in finished]
    evidence = Evidence(workspace, unsaved=unsaved, asked=asked)
    states = table.judge(
        Case(workspace, since=since or "HEAD", evidence=evidence), table.of(Stage.VERIFY)
    )
    verdict, reason = table.overall(states)
    edited = unseen.within(unseen.file_times(project), began, time.time())
    if verdict is Verdict.PASS and (edited or Evidence(workspace).present.subject != subject):
        verdict, reason = Verdict.UNVERIFIED, "files changed while `verify` ran"
    told = [each.told if saved else each.told._replace(output=each.output) for each in attempts]
    receipt = Receipt(verdict, reason, subject, began, told, states, notes)
    return receipts.keep(workspace, receipt) if saved else receipt


def _says_nothing(made: Attempt) -> bool:
    """A part can miss a coverage threshold, or be all skipped, where the whole check passes."""
    run = made.run
    undecided = run.result.verdict is not Verdict.PASS and not run.result.failures
    return bool(run.selected) and undecided and not run.doubt


def _visit_pages(workspace: Workspace, before: Evidence) -> None:
    gate = table.named("browser")
    if gate.applies(Case(workspace)) and table.level_of(workspace, gate) is not policy.Level.OFF:
        from agentix.gates.frontend import visiting

        visiting.run(workspace, before.present)


def _is_on(workspace: Workspace, check: Check) -> bool:
    return table.level_of(workspace, table.named(_GATE_OF[check.sort])) is not policy.Level.OFF


@contextmanager
def _recording(workspace: Workspace, notes: list[str]) -> Iterator["Recording"]:
    from agentix.code.recording import record

    with record(workspace) as recording:
        yield recording
        tests, problem = recording.save()
    notes.append(
        f"Nothing was recorded: {problem}." if problem else f"Test files recorded: {tests:,}."
    )
