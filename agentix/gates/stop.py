"""The stop gate: an agent that edited code does not end its turn on a red or stale check."""

import os
import time
from typing import NamedTuple

from agentix import files
from agentix.activity import Activity, Type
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
    fresh = [run for run in seen if _is_fresh(run, edited_at, present.subject)]
    entry = Entry(GATE, Verdict.UNVERIFIED, present.subject, "")
    if excuse := _in_background(stop, turn, edited_at):
        return Stopped(entry._replace(reason=excuse))
    before = [run for run in seen if run.at < turns.first_edit_at(turn, edits)]
    fault = _new_failure(workspace, fresh, before) or _stale(workspace, seen, fresh, edits)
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


def _is_fresh(run: Run, edited_at: float, subject: str) -> bool:
    """An edit that was undone leaves an earlier run as good as it was."""
    return run.started_at >= edited_at or (run.subject == subject and not run.doubt)


def _in_background(stop: Activity, turn: Turn, edited_at: float) -> str:
    ends = {a.call: a for a in turn.session if a.type is Type.BACKGROUND_RESULT}
    started = [a for a in turn.session if a.type is Type.COMMAND and a.background]
    running = [a for a in started if a.call not in ends]
    if any(is_check(a) and (stop.background or a.at >= turn.began_at) for a in running):
        return "A check still runs in the background."
    if stop.background and not running:  # A server is no reason to wait, but this may be a check.
        return "Work goes on in the background."
    done = (ends[a.call] for a in started if a.call in ends and is_check(a) and a.at > edited_at)
    if any(not each.exit_code for each in done):
        return "A check ran in the background, where its output is not seen."
    return ""


def _new_failure(workspace: Workspace, fresh: list[Run], before: list[Run]) -> _Fault | None:
    if not (failing := _open(fresh)):
        return None
    from agentix.memory.failures import flaky_tests

    known = {_key(run, failure) for run, failure in _open(before)}
    # A script that fails without naming anything may never have worked.
    known |= set(Sort).difference(r.result.sort for r in before if r.result.verdict is Verdict.PASS)
    flaky = flaky_tests(workspace.store)
    new = [(r, f) for r, f in failing if _key(r, f) not in known and not (f and f.test in flaky)]
    if not new:
        return None
    run = new[-1][0]
    names = list(dict.fromkeys(failure.test for each, failure in new if failure and each is run))
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    which = f": {', '.join(names[:_NAMED])}{more}" if names else ""
    return _Fault(Verdict.FAIL, f"The last check after your edits failed{which}.", _again(run))


def _open(in_order: list[Run]) -> list[tuple[Run, Failure | None]]:
    """The failures that no later run has cleared. None stands for those without a name."""
    failing: list[tuple[Run, Failure | None]] = []
    for run in in_order:
        failing = [(red, failure) for red, failure in failing if not _clears(run, red, failure)]
        if run.result.verdict is Verdict.FAIL:
            failing += [(run, failure) for failure in run.result.failures or (None,)]
    return failing


def _clears(run: Run, red: Run, failure: Failure | None) -> bool:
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
    return failure.test if run.result.sort is Sort.TEST else failure.signature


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
