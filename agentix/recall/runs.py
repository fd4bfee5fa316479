"""`agentix run`: a command's outcome, with its output in compact form."""

from collections.abc import Sequence
from typing import NamedTuple

from agentix.capture import running
from agentix.checks import runners
from agentix.checks.result import Verdict
from agentix.recall import compaction
from agentix.workspace import Workspace


class Run(NamedTuple):
    exit_code: int
    verdict: Verdict
    text: str
    reference: str | None
    compacted: bool
    saved_bytes: int
    recorded: bool
    timed_out: bool
    seconds: float


def run(
    workspace: Workspace, command: Sequence[str], *, cwd: str, timeout: float | None
) -> tuple[Run, running.Ran]:
    """The command gets our standard input. One that is no check proves nothing by exiting 0."""
    ran = running.run(workspace, command, cwd=cwd, timeout=timeout, stdin=None)
    finished, result = ran.finished, runners.read(ran.activity)
    verdict = (
        result.verdict if result else Verdict.FAIL if finished.exit_code else Verdict.UNVERIFIED
    )
    before, after = ran.intent.snapshot, ran.activity.snapshot
    steady = before and after and before.subject == after.subject
    proved = steady and result and result.trusted
    if finished.timed_out or (verdict is Verdict.PASS and not proved):
        verdict = Verdict.UNVERIFIED
    output = finished.output.decode(errors="replace")
    short = compaction.compact(workspace, output, private=ran.activity.private)
    outcome = Run(
        *(finished.exit_code, verdict, short.text, short.reference, short.compacted),
        *(short.saved_bytes, ran.recorded, finished.timed_out, round(finished.seconds, 3)),
    )
    return outcome, ran
