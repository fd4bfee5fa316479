"""The job that runs the learning rules over what is new in a worktree.

One runs at a time for each worktree. What a check teaches depends only on the `REACH` runs
before it, so judging a new observation's neighbours again makes the order of arrival irrelevant.
"""

from collections.abc import Iterable
from functools import lru_cache

from agentix.checks import result as results
from agentix.checks.commands import Sort
from agentix.memory import knowledge
from agentix.memory.finding import Finding, load_draft
from agentix.memory.history import REACH, Check, History
from agentix.memory.rules import HISTORY_RULES, handoff, outcome
from agentix.memory.rules.handoff import Conversation
from agentix.memory.rules.revalidation import REVALIDATE
from agentix.queue import producer
from agentix.queue.job import Effect, Kind
from agentix.store import meta
from agentix.store.connection import Store, marks
from agentix.workspace import Workspace

LEARN = Kind("learn", timeout=300)
PRUNED_THROUGH = "activities pruned through"

_OBSERVATIONS_PER_JOB = 2000
_CHECKS_PER_JOB = 600
_RUNS = ("check", "run")
_SMALL_RESULT = 4000
# Each job looks back on much the same runs as the one before it.
_small_result = lru_cache(maxsize=4 * REACH)(results.loads)


def learn(workspace: Workspace, worktree: str) -> Effect | None:
    store = workspace.store
    with store.reading():
        new = store.rows(
            "SELECT id, at, host, session FROM observation WHERE worktree = ? "
            "AND learned = 0 ORDER BY at LIMIT ?",
            *(worktree, _OBSERVATIONS_PER_JOB),
        )
        if not new:
            return None
        start, end = new[0][1], new[-1][1]
        end = min(end, _time_of(store, worktree, start, _CHECKS_PER_JOB))
        history = _history(workspace, worktree, start, end)
    covered = [row for row in new if row[1] <= end]
    rules = HISTORY_RULES if history.judged else ()
    findings = _joined(finding for rule in rules for finding in rule(history))
    trials = sorted(set(outcome.trials(history)), key=lambda t: (t.at, t.helped)) if rules else []
    conversations = {Conversation(host, session, worktree) for _, _, host, session in covered}
    handoffs = {handoff.id_of(each): list(handoff.handoffs(store, each)) for each in conversations}

    def write(store: Store) -> str | None:
        _replace(store, history, findings)
        for id, current in handoffs.items():
            _replace_handoff(store, id, current)
        for id, source, at, helped in trials:
            knowledge.count_trial(store, id, source, helped=helped, at=at)
        store.run_many("UPDATE observation SET learned = 1 WHERE id = ?", [r[:1] for r in covered])
        if len(new) == _OBSERVATIONS_PER_JOB or len(covered) < len(new):
            producer.enqueue(store, LEARN, worktree, key=worktree)
        elif any(check.result.sort is not Sort.RUN for check in history.judged):
            producer.enqueue(store, REVALIDATE, worktree, key=worktree)
        return ", ".join(sorted({f"node {each.node_id}" for each in findings})[:20]) or None

    return write


def _joined(findings: Iterable[Finding]) -> list[Finding]:
    """One change may end several failures at once. It is then one occurrence, about them all."""
    joined: dict[tuple[str, str], Finding] = {}
    for finding in findings:
        key = finding.node_id, finding.source
        if first := joined.get(key):
            finding = first._replace(signatures=first.signatures + finding.signatures)
        joined[key] = finding
    return list(joined.values())


def _replace(store: Store, history: History, findings: list[Finding]) -> None:
    found = {(finding.node_id, finding.source) for finding in findings}
    # Where retention has removed a check's neighbours, what it once taught stands.
    horizon = meta.get(store, PRUNED_THROUGH)
    sources = [check.source for check in history.judged if check.activity_id > horizon]
    sql = f"SELECT node_id, source FROM occurrence WHERE source IN ({marks(sources)})"
    for disproved in set(store.rows(sql, *sources)) - found:
        knowledge.retract(store, *disproved)
    for finding in findings:
        knowledge.record(store, finding)


def _replace_handoff(store: Store, id: str, current: list[Finding]) -> None:
    """A conversation has one handoff, which is written only when it changes."""
    rows = store.rows("SELECT source, draft FROM occurrence WHERE node_id = ?", id)
    stored = {source: load_draft(draft) for source, draft in rows}
    for finding in current:
        if stored.pop(finding.source, None) != finding.draft:
            knowledge.record(store, finding)
    for source in stored:
        knowledge.retract(store, id, source)


def _history(workspace: Workspace, worktree: str, start: float, end: float) -> History:
    store = workspace.store
    last = _time_of(store, worktree, end, REACH + 1)
    judged = _checks(store, worktree, "at BETWEEN ? AND ?", start, last)
    earlier = []
    if judged:
        latest = "at < ? ORDER BY at DESC, session DESC, detail DESC LIMIT ?"
        earlier = _checks(store, worktree, latest, start, REACH)[-REACH:]
    return History(workspace, worktree, earlier, judged)


def _checks(store: Store, worktree: str, condition: str, *values: float) -> list[Check]:
    """In an order that their content decides. Each kind is its own range of the index."""
    sql = "SELECT at, session, detail, activity_id FROM observation WHERE worktree = ? AND kind = ?"
    rows = [
        r for kind in _RUNS for r in store.rows(f"{sql} AND {condition}", worktree, kind, *values)
    ]
    return [Check(id, at, session, _result(text)) for at, session, text, id in sorted(rows)]


def _result(text: str) -> results.Result:
    return _small_result(text) if len(text) <= _SMALL_RESULT else results.loads(text)


def _time_of(store: Store, worktree: str, start: float, count: int) -> float:
    """Of the run that is `count` runs on from `start`, if there are so many."""
    sql = (
        "SELECT at FROM observation WHERE worktree = ? AND kind = ? AND at >= ? ORDER BY at LIMIT ?"
    )
    times = sorted(
        at for kind in _RUNS for (at,) in store.rows(sql, worktree, kind, start, count + 1)
    )
    return times[count] if len(times) > count else float("inf")
