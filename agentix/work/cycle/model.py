"""The cycle's nouns."""

import json
from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from agentix.activity import ChangedFile, Snapshot
from agentix.work.tier import Tier

MAX_REPAIRS = 3  # For a task. Then it is blocked.
MAX_REMINDERS = 2  # For a turn. Then the turn ends, and the task stays open.
MAX_LESSONS = 3

LENSES = {
    "correctness": "does it do all that was asked, also for empty, wrong and extreme input?",
    "security": "can input reach a query, shell or path? Is every access checked, no secret shown?",
    "regressions": "do its callers, stored data and public interfaces still work?",
    "simplicity": "what can be deleted, and what repeats code that was there?",
}
AREAS = {
    "security": "authentication, access checks, injection, secrets, dependencies",
    "frontend": "state, accessibility, escaping, loading and error states",
    "backend": "validation, error handling, transactions, concurrency",
    "data": "schema, migrations, constraints, personal data, backups",
    "performance": "queries in loops, unbounded work, missing indexes, payload sizes",
    "browser": "the main flows in a running page, console errors, narrow screens",
    "code": "duplication, dead code, tangled modules, missing tests",
}
_LENSES_FOR = {Tier.LOW: (), Tier.MEDIUM: ("correctness",), Tier.HIGH: tuple(LENSES)}


class Mode(StrEnum):
    TASK = "task"
    EXPLORE = "explore"
    DRY_RUN = "dry-run"
    SPRINT = "sprint"  # Until its first task is claimed.
    AUDIT = "audit"

    @property
    def read_only(self) -> bool:
        return self in (Mode.EXPLORE, Mode.DRY_RUN, Mode.AUDIT)


class Phase(StrEnum):
    OPEN = "open"
    DONE = "done"
    IN_REVIEW = "in_review"  # A HIGH task whose gates passed waits for an independent reviewer.
    BLOCKED = "blocked"
    CANCELLED = "cancelled"


class Review(NamedTuple):
    subject: str  # The files that it is about.
    text: str


class Cycle(NamedTuple):
    """All its text is redacted."""

    id: str
    mode: Mode
    task: str
    host: str
    session: str
    worktree: str
    opened_at: float
    phase: Phase = Phase.OPEN
    revision: int = 0
    note: str = ""  # Why it ended as it did.

    board_task: str = ""
    sprint: str = ""  # The board whose next task follows this one.
    plan: tuple[str, ...] = ()  # A sprint's tasks, or an audit's areas.
    predicted: Tier = Tier.LOW
    tier: Tier = Tier.LOW
    reasons: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    base: Snapshot | None = None
    restore_point: str = ""

    recalled: tuple[str, ...] = ()
    reviews: Mapping[str, Review] = {}
    lessons: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    gates: Mapping[str, str] = {}
    subject: str = ""

    resumed: bool = False  # The user has gone on with it after it was blocked.
    repairs: int = 0
    reminders: int = 0
    last_stop: tuple[str, ...] = ()  # Its stamp and its answer, as a hook may be handled twice.
    turn_began: float = 0  # 0 while the agent waits for the user.
    worked: float = 0
    ended_at: float | None = None

    @property
    def lenses(self) -> tuple[str, ...]:
        """The reviews that it needs."""
        return self.plan if self.mode is Mode.AUDIT else _LENSES_FOR[self.tier]

    def paused(self, at: float) -> "Cycle":
        spent = max(at - self.turn_began, 0) if self.turn_began else 0
        return self._replace(worked=self.worked + spent, turn_began=0)

    def ended(self, phase: Phase, at: float, note: str = "") -> "Cycle":
        return self.paused(at)._replace(phase=phase, ended_at=at, note=note)

    def recalling(self, ids: list[str]) -> "Cycle":
        return self._replace(recalled=tuple(dict.fromkeys([*self.recalled, *ids])))


def dumps(cycle: Cycle) -> str:
    return json.dumps(cycle._asdict())


def loads(text: str | bytes) -> Cycle:
    fields: dict[str, Any] = {
        k: tuple(v) if isinstance(v, list) else v for k, v in json.loads(text).items()
    }
    cycle = Cycle(**fields)
    base = cycle.base and Snapshot(*cycle.base[:3], tuple(map(ChangedFile._make, cycle.base[3])))
    return cycle._replace(
        mode=Mode(cycle.mode),
        phase=Phase(cycle.phase),
        predicted=Tier(cycle.predicted),
        tier=Tier(cycle.tier),
        base=base,
        reviews={lens: Review(*review) for lens, review in cycle.reviews.items()},
    )
