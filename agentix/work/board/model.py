"""The board's nouns."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from agentix.errors import Status
from agentix.work.tier import Tier

MAIN_BOARD = "main"


class State(StrEnum):
    BACKLOG = "backlog"  # It waits for other tasks, or is parked.
    READY = "ready"
    IN_PROGRESS = "in_progress"
    IN_REVIEW = "in_review"
    DONE = "done"
    BLOCKED = "blocked"


class BoardState(StrEnum):
    OPEN = "open"
    PAUSED = "paused"  # No new claims.
    CLOSED = "closed"  # No new claims and no new tasks.


class NoteKind(StrEnum):
    CORRECTION = "correction"
    REPORT = "report"
    FACT = "fact"
    DECISION = "decision"


class Draft(NamedTuple):
    """A task that is yet to be added. Paths are from the worktree's root."""

    id: str
    title: str
    objective: str = ""
    acceptance: str = ""
    verify: str = ""
    paths: Sequence[str] = ()
    tier: Tier = Tier.MEDIUM
    after: Sequence[str] = ()
    board: str = MAIN_BOARD
    priority: int = 0
    parked: bool = False


class Task(NamedTuple):
    id: str
    board: str
    title: str
    state: State
    tier: Tier
    revision: int
    objective: str
    acceptance: str
    verify: str
    paths: list[str]
    priority: int
    parent: str
    parked: bool
    archived: bool
    owner: str
    worktree: str
    scope: list[str]
    subject: str
    reviewer: str
    reason: str
    lapses: int
    worked_seconds: float  # The present claim included.
    created_at: float
    updated_at: float
    started_at: float | None
    finished_at: float | None
    expires_at: float | None  # Of the present claim. If it is past, anyone may claim the task.
    after: list[str]
    waits_for: list[str]  # Those of `after` that are not done.


class Note(NamedTuple):
    id: int
    task: str
    kind: NoteKind
    author: str
    text: str
    evidence: str
    pending: bool
    at: float


class Change(NamedTuple):
    action: str
    actor: str
    state: State
    at: float


class Detail(NamedTuple):
    task: Task
    dependants: list[str]
    notes: list[Note]  # The latest ones, oldest first.
    history: list[Change]
    left_out: int  # Earlier notes and changes.


class Board(NamedTuple):
    name: str
    state: BoardState
    counts: dict[str, int]  # By state, without archived tasks.


class Claim(NamedTuple):
    token: int
    owner: str
    expires_at: float
    paths: list[str]
    task: Task | None  # None for a lease on files alone.
    corrections: list[Note]  # To be dealt with first.
    notes: list[Note]


class Moved(NamedTuple):
    task: Task
    unlocked: list[str]


class NoWork(NamedTuple):
    reason: str
    board_state: BoardState
    status: Status = Status.NO_RESULTS
