"""Each tier that was given, graded against what the gates found afterwards.

A grade is read from the ledger whenever it is asked for, so a late verdict still counts.
"""

import os
import time
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from agentix.results import Page
from agentix.store.connection import UNAVAILABLE, Store
from agentix.work.tier import Tier, higher
from agentix.workspace import Workspace

if TYPE_CHECKING:
    from agentix.work.effort.router import Effort

KEPT = 1000
_WINDOW_SECONDS = 86400
_MAX_TASK = 300
_MISSES_SHOWN = 5
# The tier that a task needed, if this gate failed on it.
_NEEDED = {
    **dict.fromkeys(("preservation", "secrets", "values", "test-removal", "access"), Tier.HIGH),
    **dict.fromkeys(("tests", "types", "personal-data"), Tier.MEDIUM),
}
_CLOSING = ("verify", "cycle")


class Grade(StrEnum):
    PENDING = "pending"  # No gate has judged the work.
    MATCHED = "matched"
    ABOVE = "above"  # The gates found less, perhaps because of the care that was taken.
    MISSED = "missed"  # They found what a higher tier is for.


class Prediction(NamedTuple):
    id: str
    task: str
    tier: Tier
    worktree: str
    at: float


class Graded(NamedTuple):
    id: str
    task: str
    tier: Tier
    needed: Tier | None
    grade: Grade
    failed: list[str]  # Gates.
    at: float


class Accuracy(NamedTuple):
    predictions: int
    grades: dict[str, int]
    misses: list[Graded]  # The latest.


def predict(
    workspace: Workspace, task: str, targets: Sequence[str] = (), *, at_least: Tier = Tier.LOW
) -> "Effort":
    """Rate a task and note its tier. Until its gates pass, asking again cannot lower that."""
    from agentix.work.effort import router
    from agentix.work.effort.factors import Factor

    store, worktree = workspace.store, workspace.project.worktree
    words = " ".join(workspace.redactor.text(task or " ".join(targets)).split())[:_MAX_TASK]
    passed = store.value(
        "SELECT max(at) FROM ledger WHERE gate = 'verify' AND verdict = 'PASS' AND worktree = ?",
        worktree,
    )
    earlier = store.rows(
        "SELECT id, tier, at FROM prediction WHERE task = ? AND worktree = ? AND at > ?",
        *(store.private(words), worktree, max(passed or 0, time.time() - _WINDOW_SECONDS)),
    )
    id, tier, at = earlier[0] if earlier else (os.urandom(6).hex(), Tier.LOW, time.time())
    floor = Factor(at_least, "it was raised on request")
    if Tier(tier).rank > at_least.rank:
        floor = Factor(Tier(tier), "it had this tier before, and a tier is never lowered")
    effort = router.rate(workspace, task, targets, floor=floor)
    try:
        with store.transaction():
            keep(store, Prediction(id, words, effort.tier, worktree, at))
    except UNAVAILABLE:
        pass  # A sandboxed agent still gets its answer.
    return effort


def keep(store: Store, prediction: Prediction) -> None:
    """In a transaction."""
    store.run(
        "INSERT INTO prediction (id, task, tier, worktree, at) VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT (id) DO UPDATE SET tier = excluded.tier",
        *prediction._replace(task=store.private(prediction.task)),
    )
    oldest = "SELECT at FROM prediction ORDER BY at DESC LIMIT 1 OFFSET ?"
    store.run(f"DELETE FROM prediction WHERE at <= ({oldest})", KEPT)


def listed(store: Store, *, misses: bool = False, limit: int, offset: int = 0) -> Page[Graded]:
    """The latest first."""
    found = [each for each in _graded(store) if not misses or each.grade is Grade.MISSED]
    return Page(found[offset : offset + limit], len(found), offset)


def accuracy(store: Store) -> Accuracy:
    found = _graded(store)
    counts = Counter(each.grade for each in found)
    misses = [each for each in found if each.grade is Grade.MISSED][:_MISSES_SHOWN]
    return Accuracy(len(found), {grade: counts[grade] for grade in Grade}, misses)


def _graded(store: Store) -> list[Graded]:
    """A verdict belongs to its worktree's latest prediction, until the work has passed."""
    with store.reading():
        made = store.rows("SELECT at, worktree, id, task, tier FROM prediction ORDER BY at, id")
        verdicts = store.rows(
            "SELECT at, worktree, gate, verdict FROM ledger WHERE at >= ? AND gate <> 'guard' "
            "AND (verdict = 'FAIL' OR gate IN (?, ?)) ORDER BY at, id",
            *(made[0][0] if made else time.time(), *_CLOSING),
        )
    failed: dict[str, set[str]] = {}
    latest: dict[str, Any] = {}
    waiting = made[::-1]
    for at, worktree, gate, verdict in verdicts:
        while waiting and waiting[-1][0] <= at:
            prediction = waiting.pop()
            latest[prediction[1]] = prediction
        if not (row := latest.get(worktree)) or at > row[0] + _WINDOW_SECONDS:
            continue
        if gate in _NEEDED:
            failed.setdefault(row[2], set()).add(gate)
        elif gate in _CLOSING and verdict == "PASS":
            failed.setdefault(latest.pop(worktree)[2], set())
    return [
        _grade(id, task, Tier(tier), at, failed.get(id)) for at, _, id, task, tier in made[::-1]
    ]


def _grade(id: str, task: str, tier: Tier, at: float, failed: set[str] | None) -> Graded:
    if failed is None:
        return Graded(id, task, tier, None, Grade.PENDING, [], at)
    needed = higher(Tier.LOW, *(_NEEDED[gate] for gate in failed))
    off = Grade.MISSED if needed.rank > tier.rank else Grade.ABOVE
    return Graded(
        id, task, tier, needed, Grade.MATCHED if needed is tier else off, sorted(failed), at
    )
