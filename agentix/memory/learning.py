"""The job that runs the learning rules over what is new in a worktree.

One runs at a time for each worktree. What a check teaches depends only on the `REACH` checks
before it, so judging a new observation's neighbours again makes the order of arrival irrelevant.
"""

from agentix.checks import result as results
from agentix.memory import knowledge
from agentix.memory.history import REACH, Check, History
from agentix.memory.rules import HISTORY_RULES
from agentix.queue import producer
from agentix.queue.job import Effect, Kind
from agentix.store import meta
from agentix.store.connection import Store, marks
from agentix.workspace import Workspace

LEARN = Kind("learn", timeout=300)
PRUNED_THROUGH = "activities pruned through"

_OBSERVATIONS_PER_JOB = 500
_CHECKS_PER_JOB = 200
_CHECKS = (
    "SELECT activity_id, at, session, detail FROM observation WHERE worktree = ? AND kind = 'check'"
)


def learn(workspace: Workspace, worktree: str) -> Effect | None:
    store = workspace.store
    with store.reading():
        new = store.rows(
            "SELECT id, at FROM observation WHERE worktree = ? AND learned = 0 ORDER BY at LIMIT ?",
            *(worktree, _OBSERVATIONS_PER_JOB),
        )
        if not new:
            return None
        start, end = new[0][1], new[-1][1]
        beyond = store.row(
            f"{_CHECKS} AND at >= ? ORDER BY at LIMIT 1 OFFSET ?", worktree, start, _CHECKS_PER_JOB
        )
        end = min(end, beyond[1]) if beyond else end
        history = _history(workspace, worktree, start, end)
    covered = [(id,) for id, at in new if at <= end]
    findings = (
        [finding for rule in HISTORY_RULES for finding in rule(history)] if history.judged else []
    )

    def write(store: Store) -> str | None:
        found = {(finding.node_id, finding.source) for finding in findings}
        # Where retention has removed a check's neighbours, what it once taught stands.
        horizon = meta.get(store, PRUNED_THROUGH)
        sources = [check.source for check in history.judged if check.activity_id > horizon]
        sql = f"SELECT node_id, source FROM occurrence WHERE source IN ({marks(sources)})"
        for disproved in set(store.rows(sql, *sources)) - found:
            knowledge.retract(store, *disproved)
        for finding in findings:
            knowledge.record(store, finding)
        store.run_many("UPDATE observation SET learned = 1 WHERE id = ?", covered)
        if len(new) == _OBSERVATIONS_PER_JOB or len(covered) < len(new):
            producer.enqueue(store, LEARN, worktree, key=worktree)
        return ", ".join(sorted({f"node {id}" for id, _ in found})[:20]) or None

    return write


def _history(workspace: Workspace, worktree: str, start: float, end: float) -> History:
    def checks(condition: str, *values: float) -> list[Check]:
        rows = workspace.store.rows(f"{_CHECKS} AND {condition}", worktree, *values)
        return [Check(id, at, session, results.loads(detail)) for id, at, session, detail in rows]

    judged = checks("at BETWEEN ? AND ? ORDER BY at, activity_id", start, end)
    judged += checks("at > ? ORDER BY at, activity_id LIMIT ?", end, REACH)
    earlier = (
        checks("at < ? ORDER BY at DESC, activity_id DESC LIMIT ?", start, REACH) if judged else []
    )
    return History(workspace, worktree, earlier[::-1], judged)
