"""The stop gate: an agent that edited code does not end its turn on a red or stale check."""

import os
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from agentix import files
from agentix.activity import Activity, Snapshot, Type
from agentix.capture import snapshot
from agentix.capture.preparation import is_check
from agentix.checks.commands import Sort
from agentix.checks.result import Failure, Verdict
from agentix.gates import runs, turns
from agentix.gates.ledger import Entry, Outcome
from agentix.gates.runs import Run
from agentix.gates.turns import Turn
from agentix.project import Project
from agentix.workspace import Workspace

GATE = "stop"
_NAMED = 3
_MARK_DAYS = 30


class Stopped(NamedTuple):
    entry: Entry
    send_back: str = ""


class _Fault(NamedTuple):
    verdict: Verdict
    reason: str
    command: str


def judge(workspace: Workspace, stop: Activity, turn: Turn) -> Stopped | None:
    """None for a turn without code edits."""
    present = snapshot.take(workspace.project)
    if not (edits := turns.code_edits(workspace.project, turn, present)):
        return None
    edited_at = max(edits.values())
    seen = [run for run in runs.known(workspace).runs if run.at <= stop.at]
    fresh = [run for run in seen if _is_fresh(run, edits, edited_at, present)]
    entry = Entry(GATE, Verdict.UNVERIFIED, present.subject, "")
    if excuse := _in_background(workspace, stop, turn, edited_at):
        return Stopped(entry._replace(reason=excuse))
    fault = _new_failure(workspace, stop, fresh, seen) or _stale(workspace, seen, fresh, edits)
    if fault is None:
        return Stopped(_let_go(entry, fresh))
    entry = entry._replace(reason=fault.reason)
    marks = (f"subject-{present.subject}", f"turn-{turn.id}")
    if stop.repeated or not _is_first(workspace.project, marks, f"{stop.id} {stop.at}"):
        return Stopped(entry._replace(reason=f"{fault.reason} It was sent back before."))
    message = (
        f"{fault.reason} Run `{fault.command}` and fix what fails, or tell the user why it cannot "
        "pass. You will not be asked again."
    )
    return Stopped(entry._replace(verdict=fault.verdict, outcome=Outcome.BLOCKED), message)


def _is_fresh(run: Run, edits: dict[str, float], edited_at: float, present: Snapshot) -> bool:
    """An edit that was undone leaves an earlier run as good as it was. A later run that lacked
    the edits, as after `git stash`, says nothing of them.
    """
    if run.subject == present.subject and not run.doubt:
        return True
    then = run.snapshot
    if then and then.head == present.head and snapshot.UNLISTED not in then.changed:
        edited = {file.path for file in present.changed if file.path in edits}
        if not edited <= {file.path for file in then.changed}:
            return False
    return run.started_at >= edited_at


def _in_background(workspace: Workspace, stop: Activity, turn: Turn, edited_at: float) -> str:
    told = turns.conversation(workspace, stop) if stop.background else turn.activities
    ends = {a.call: a for a in told if a.type is Type.BACKGROUND_RESULT}
    started = [a for a in told if a.type is Type.COMMAND and a.background]
    running = [a for a in started if a.call not in ends]
    if any(map(is_check, running)):
        return "A check still runs in the background."
    if stop.background and not running:  # A server is no reason to wait, but this may be a check.
        return "Work goes on in the background."
    done = (ends[a.call] for a in started if a.call in ends and is_check(a) and a.at > edited_at)
    if any(not each.exit_code for each in done):
        return "A check ran in the background, where its output is not seen."
    return ""


def _new_failure(
    workspace: Workspace, stop: Activity, fresh: list[Run], seen: list[Run]
) -> _Fault | None:
    if not (failing := _open(fresh)):
        return None
    from agentix.memory.failures import flaky_tests

    writing = turns.writing(turns.conversation(workspace, stop))
    # One that has passed since was mended, so that its return is new.
    known = set(_open(seen, partial(writing.is_absent_from, workspace.project)))
    # A script that fails without naming anything may never have worked.
    known |= set(Sort).difference(r.result.sort for r in seen if r.result.verdict is Verdict.PASS)
    flaky = flaky_tests(workspace.store)
    new = [(r, f) for key, (r, f) in failing.items() if key not in known]
    new = [(run, failure) for run, failure in new if not (failure and failure.test in flaky)]
    if not new:
        return None
    run = max((each for each, _ in new), key=lambda each: each.at)
    names = list(dict.fromkeys(failure.test for each, failure in new if failure and each is run))
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    which = f": {', '.join(names[:_NAMED])}{more}" if names else ""
    return _Fault(Verdict.FAIL, f"The last check after your edits failed{which}.", _again(run))


def _open(
    in_order: list[Run], counts: Callable[[Run], bool] = lambda _: True
) -> dict[str, tuple[Run, Failure | None]]:
    """The failures of the runs that count, if no later run has cleared them. None has no name."""
    failing: dict[str, tuple[Run, Failure | None]] = {}
    for run in in_order:
        failures = run.result.failures or (None,) * (run.result.verdict is Verdict.FAIL)
        its_own = {_key(run, failure): (run, failure) for failure in failures}
        failing = {
            k: each for k, each in failing.items() if k in its_own or not _clears(run, *each)
        }
        if its_own and counts(run):
            failing |= its_own
    return failing


def _clears(run: Run, red: Run, failure: Failure | None) -> bool:
    if run.at == red.at:  # Another runner of the same command.
        return False
    same_sort = run.result.sort is red.result.sort
    if (
        run.result.verdict is Verdict.PASS
        and same_sort
        and (run.command == red.command or not failure)
    ):
        return True
    return failure is not None and run.result.clears(failure, red.result)


def _key(run: Run, failure: Failure | None) -> str:
    """A diagnostic is named after its file, which may have an old one and a new one."""
    if failure is None:
        return run.result.sort
    return f"{failure.file} {failure.test}" if run.result.sort is Sort.TEST else failure.signature


def _stale(
    workspace: Workspace, seen: list[Run], fresh: list[Run], edits: dict[str, float]
) -> _Fault | None:
    sort, command = _known_to_work(workspace, seen)
    telling = [run for run in fresh if run.result.verdict in (Verdict.PASS, Verdict.FAIL)]
    if not command or any(run.result.sort in (sort, Sort.TEST) for run in telling):
        return None
    last = max(edits, key=edits.__getitem__)
    what = "no test has" if sort is Sort.TEST else "no check has"
    return _Fault(Verdict.UNVERIFIED, f"You edited {last}, and {what} run since.", command)


def _known_to_work(workspace: Workspace, seen: list[Run]) -> tuple[Sort, str]:
    """Tests if there are any, and the widest run of them."""
    from agentix.memory.commands import project_commands

    if workspace.settings.checks.test:
        return Sort.TEST, "agentix verify"
    worked = [
        r
        for r in seen
        if r.result.verdict is Verdict.PASS or (r.result.complete and r.result.failed)
    ]
    plain = [run for run in reversed(worked) if not run.doubt]
    options = [
        (run.result.sort, _again(run)) for run in sorted(plain, key=lambda r: not r.is_whole)
    ]
    options += [(Sort(each.sort), each.command) for each in project_commands(workspace.store)]
    return min(options, key=lambda option: option[0] is not Sort.TEST, default=(Sort.TEST, ""))


def _again(run: Run) -> str:
    if run.check or run.doubt or "\n" in run.command or len(run.command) > 300:
        return "agentix verify"  # What else such a command line does is not for us to repeat.
    return run.command


def _let_go(entry: Entry, fresh: list[Run]) -> Entry:
    if not fresh:
        return entry._replace(reason="No check is known to work here.")
    if _open(fresh):
        return entry._replace(reason="What fails is flaky, or failed before the edits.")
    for run in reversed(fresh):
        if run.subject == entry.subject and run.result.trusted and not run.doubt:
            reason = f"`{run.check or run.command}` passed after the last edit."
            return entry._replace(
                verdict=Verdict.PASS, reason=reason, evidence=run.output or run.id
            )
    return entry._replace(
        reason="A check ran after the last edit, but proves nothing for these files."
    )


def _is_first(project: Project, marks: tuple[str, ...], stop: str) -> bool:
    """Whether no other stop has taken one of these marks. A hook may judge one stop twice."""
    folder = project.folder("stops")
    for name in files.names(folder):
        if os.stat(path := os.path.join(folder, name)).st_mtime < time.time() - _MARK_DAYS * 86400:
            files.remove(path)
    paths = [os.path.join(folder, mark) for mark in marks]
    if any(files.read(path) not in (None, stop.encode()) for path in paths):
        return False
    for path in paths:
        files.replace(path, stop.encode())
    return True
