"""The checks that agentix saw run, wherever they are on their way into the store.

What came through `capture` or `import` is somebody's word, and is never among them.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from agentix import activity as activities
from agentix.activity import Activity, ChangedFile, Origin, Snapshot, Type
from agentix.capture import spool
from agentix.capture.preparation import is_check
from agentix.checks import result as results
from agentix.checks import runners
from agentix.checks.commands import Sort
from agentix.checks.result import DESELECTED, Doubt, Result, Verdict
from agentix.gates import pending
from agentix.store.connection import Store
from agentix.workspace import Workspace

KEPT = 200  # For each worktree.
_FAILURES_STORED = 2000
MOVED = "files changed while it ran"
_GRAVE = (Doubt.FOREIGN_OUTPUT, Doubt.EDITED_BEFORE, Doubt.EDITED_AFTER)
# These make a runner load other code or settings than the project's, or drop `assert`.
_REDIRECTED = (
    r"_ADDOPTS=|PYTHONOPTIMIZE=|(?:NODE|MOCHA)_OPTIONS=|GOFLAGS=|python[\d.]* +-[a-zA-Z]*O"
    r"|PYTHONPATH=\S*(?:\.\.|(?<=[=:\"'])[/~])|pytest\b[^|;&]* (?:-c|-o)"
    r"| --(?:override-ini|noconftest|rootdir|rootDir|config|pyargs|isolated|updateSnapshot)\b"
)


class Run(NamedTuple):
    id: str
    command: str
    session: str
    started_at: float
    at: float
    snapshot: Snapshot | None
    result: Result
    doubt: str = ""  # Why it says nothing about its subject.
    check: str = ""  # Where `verify` ran it, the project's command that it stands for.
    selected: tuple[str, ...] = ()  # The test files to which `verify` narrowed that command.
    output: str = ""  # The id of its output as evidence.

    @property
    def subject(self) -> str:
        return self.snapshot.subject if self.snapshot else ""

    @property
    def is_whole(self) -> bool:
        """Whether it was asked for everything that its runner or command covers."""
        return not self.selected if self.check else not any(self.result.scope)


class Known(NamedTuple):
    runs: list[Run]  # The oldest first.
    uncounted: list[Run]  # Those of them that contracts have not taken in.
    gap: str  # Why a run may be missing.
    gap_at: float  # Up to when.


def known(workspace: Workspace) -> Known:
    store, worktree = workspace.store, workspace.project.worktree
    gap, gap_at = "", 0.0
    if spool.depth(workspace.project) > pending.MAX_SPOOLED:
        gap, gap_at = "too many events wait to be read; run `agentix queue drain`", float("inf")
    waiting = [each for each in pending.spooled(workspace.project) if is_check(each)]
    starts = {(a.host, a.session, a.id): a for a in waiting if a.type is Type.INTENT}
    found = {
        run.id: run
        for activity in (*waiting, *pending.unobserved(store, Type.COMMAND))
        if activity.worktree == worktree and is_witnessed(activity)
        for run in of(activity, starts.get(_start_key(activity)) or _stored_start(store, activity))
    }
    uncounted = set(found)
    sql = "SELECT id, at, counted, digest, body FROM check_run WHERE worktree = ?"
    for id, at, counted, digest, body in store.rows(sql, worktree):
        if digest == _digest(body):
            found[id] = loads(body)
            (uncounted.discard if counted else uncounted.add)(id)
        elif at > gap_at:
            gap, gap_at = "the record of a run was altered", at
    runs = sorted(found.values(), key=lambda run: (run.at, run.id))
    return Known(runs, [run for run in runs if run.id in uncounted], gap, gap_at)


def is_witnessed(activity: Activity) -> bool:
    """Whether it is a check whose run agentix saw for itself."""
    told = activity.origin in (Origin.CAPTURE, Origin.IMPORT)
    return activity.type is Type.COMMAND and not told and is_check(activity)


def start_of(workspace: Workspace, activity: Activity) -> Activity | None:
    """What announced a command. The spool is read in no order, so that may still wait there."""
    if start := _stored_start(workspace.store, activity):
        return start
    key = _start_key(activity)
    waiting = (
        a
        for a in pending.spooled(workspace.project, key[2], until=activity.at)
        if (a.host, a.session, a.id) == key
    )
    return next(waiting, None) or _stored_start(workspace.store, activity)


def of(activity: Activity, start: Activity | None) -> list[Run]:
    """One run for each checker that a command ran."""
    checks = (result for result in runners.read_all(activity) if result.sort is not Sort.RUN)
    return [
        make(activity, start, result)._replace(doubt=_doubt(activity, start, result))
        for result in (_with_hidden_filters(activity, result) for result in checks)
    ]


def make(activity: Activity, start: Activity | None, result: Result) -> Run:
    return Run(
        f"{activity.host}:{activity.session}:{activity.id}:{result.sort}:{result.runner}",
        *(activity.command, activity.session, (start or activity).at, activity.at),
        *(activity.snapshot, result, unsteady(activity, start)),
    )


def unsteady(activity: Activity, start: Activity | None) -> str:
    """Why nobody knows which files a command ran on."""
    witnessed = start and start.origin is activity.origin
    if not (witnessed and start and start.snapshot and activity.snapshot):
        return "it lacks a snapshot of the files"
    return MOVED if start.snapshot.subject != activity.snapshot.subject else ""


def shortfall(result: Result) -> str:
    """Why a run that did not fail is no pass either."""
    if result.verdict is not Verdict.PASS:
        if result.skipped and not result.passed:
            return "every test was skipped"
        return "no test ran" if result.passed == 0 else "it did not run to a clean end"
    if result.doubts:
        return result.doubts[0]
    silent = result.sort is Sort.TEST and not result.passed
    return "it does not say that any test ran" if silent else ""


def save(store: Store, worktree: str, run: Run, *, counted: bool) -> None:
    """In a transaction. What `verify` knows of its own run replaces what a worker read from it."""
    body = dumps(run)
    replace = (
        "UPDATE SET counted = excluded.counted, digest = excluded.digest, body = excluded.body"
    )
    store.run(
        "INSERT INTO check_run (id, worktree, at, counted, digest, body) VALUES (?, ?, ?, ?, ?, ?) "
        f"ON CONFLICT (id) DO {replace if run.check else 'NOTHING'}",
        *(run.id, worktree, run.at, int(counted), _digest(body), body),
    )
    store.run(
        "DELETE FROM check_run WHERE worktree = ? AND counted = 1 AND at < "
        "(SELECT at FROM check_run WHERE worktree = ? ORDER BY at DESC LIMIT 1 OFFSET ?)",
        *(worktree, worktree, KEPT),
    )


def uncounted(store: Store, worktree: str, limit: int) -> dict[str, Run | None]:
    """The oldest, by id. An altered one is None."""
    sql = "SELECT id, digest, body FROM check_run WHERE worktree = ? AND counted = 0 ORDER BY at"
    rows = store.rows(f"{sql} LIMIT ?", worktree, limit)
    return {id: loads(body) if digest == _digest(body) else None for id, digest, body in rows}


def mark_counted(store: Store, ids: Iterable[str]) -> None:
    store.run_many("UPDATE check_run SET counted = 1 WHERE id = ?", [(id,) for id in ids])


def dumps(run: Run) -> str:
    """Every gate and stop reads all kept runs, so a mass failure is stored in part."""
    if len((result := run.result).failures) > _FAILURES_STORED:
        result = result._replace(failures=result.failures[:_FAILURES_STORED], complete=False)
    return json.dumps({**run._asdict(), "result": results.dumps(result)})


def loads(body: str) -> Run:
    fields = json.loads(body)
    if taken := fields["snapshot"]:
        fields["snapshot"] = Snapshot._make((*taken[:3], tuple(map(ChangedFile._make, taken[3]))))
    fields |= {"result": results.loads(fields["result"]), "selected": tuple(fields["selected"])}
    return Run(**fields)


def _doubt(activity: Activity, start: Activity | None, result: Result) -> str:
    if re.search(_REDIRECTED, activity.command):
        return "its options or variables override the project's own"
    grave = (str(doubt) for doubt in result.doubts if doubt in _GRAVE)
    return unsteady(activity, start) or next(grave, "")


def _with_hidden_filters(activity: Activity, result: Result) -> Result:
    """A shell's environment can leave tests out, which only pytest's summary shows."""
    if result.scope.filters or not re.search(r"\b\d+ deselected\b", activity.output):
        return result
    return result._replace(scope=result.scope._replace(filters=(DESELECTED,)))


def _start_key(activity: Activity) -> tuple[str, str, str]:
    return activity.host, activity.session, activities.intent_id(activity.call)


def _stored_start(store: Store, activity: Activity) -> Activity | None:
    sql = "SELECT body FROM activity WHERE host = ? AND session = ? AND event_id = ?"
    body = store.value(sql, *_start_key(activity))
    return activities.loads(body) if body else None


def _digest(body: str) -> str:
    return hashlib.sha256(body.encode()).hexdigest()
