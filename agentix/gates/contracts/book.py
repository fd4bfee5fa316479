"""Contracts as they are stored, and how a run's tally changes them.

Passes are a set of versions, and everything else goes to the later time. So a tally may be applied
twice or late, and in memory as well as in the store.
"""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from agentix.store.connection import Store

MAX_PASSES = 30


class Ended(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "was skipped"
    MISSING = "did not run"


class Row(NamedTuple):
    id: str
    sketch: str
    versions: str = ""
    in_suite: int = 0
    passed_at: float = 0
    overridden_at: float = 0
    override: str = ""

    @property
    def path(self) -> str:
        return self.id.partition("::")[0]

    @property
    def passes(self) -> int:
        return len(self.versions.split())


class Last(NamedTuple):
    outcome: Ended
    at: float
    subject: str
    branch: str


class Sighting(NamedTuple):
    id: str
    sketch: str
    outcome: Ended | None  # None where it most likely passed, but may have been skipped.
    version: str


class Tally(NamedTuple):
    """What one run showed."""

    at: float
    subject: str
    branch: str
    whole: bool
    sightings: list[Sighting]
    moves: dict[str, str]  # The new id of each test that was renamed or moved.


class Book:
    """All contracts, with their last outcomes in one worktree."""

    def __init__(self, store: Store, worktree: str) -> None:
        self._store, self._worktree = store, worktree
        outcomes = "SELECT contract_id, outcome, at, subject, branch FROM contract_outcome"
        self.rows = {
            r[0]: Row(*r) for r in store.rows(f"SELECT {', '.join(Row._fields)} FROM contract")
        }
        self.last = {
            id: Last(Ended(outcome), *rest)
            for id, outcome, *rest in store.rows(f"{outcomes} WHERE worktree = ?", worktree)
        }
        self._stored_rows, self._stored_last = dict(self.rows), dict(self.last)

    def apply(self, tally: Tally) -> None:
        later_names = {}
        for old, new in tally.moves.items():
            if old not in self.rows or new in self.rows:
                continue
            if tally.at < self.rows[old].passed_at:  # A late run, from before the rename.
                later_names[new] = old
            else:
                self.rows[new] = self.rows.pop(old)._replace(id=new)
                self.last.pop(old, None)
        for seen_as, sketch, outcome, version in tally.sightings:
            id = later_names.get(seen_as, seen_as)
            row = self.rows.get(id) or Row(id, sketch)
            if tally.at <= row.overridden_at:
                continue
            if outcome in (Ended.PASSED, None):
                self.rows[id] = row._replace(
                    sketch=sketch if tally.at >= row.passed_at else row.sketch,
                    versions=" ".join(sorted({*row.versions.split(), version})[:MAX_PASSES]),
                    in_suite=int(row.in_suite or tally.whole),
                    passed_at=max(row.passed_at, tally.at),
                )
            if outcome is None or (outcome is Ended.MISSING and not row.in_suite):
                continue
            if id not in self.last or self.last[id].at <= tally.at:
                self.last[id] = Last(outcome, tally.at, tally.subject, tally.branch)

    def override(self, ids: Iterable[str], reason: str, at: float) -> None:
        """The tests lose their passes, and can earn them again."""
        for id in ids:
            self.rows[id] = self.rows[id]._replace(versions="", overridden_at=at, override=reason)

    def save(self) -> None:
        """In the transaction in which the book was read."""
        store = self._store
        gone = [(id,) for id in self._stored_rows.keys() - self.rows.keys()]
        store.run_many("DELETE FROM contract WHERE id = ?", gone)
        store.run_many("DELETE FROM contract_outcome WHERE contract_id = ?", gone)
        store.run_many(
            _upsert("contract", ("id",), Row._fields[1:]),
            (row for id, row in self.rows.items() if row != self._stored_rows.get(id)),
        )
        store.run_many(
            _upsert("contract_outcome", ("worktree", "contract_id"), Last._fields),
            (
                (self._worktree, id, *last)
                for id, last in self.last.items()
                if id in self.rows and last != self._stored_last.get(id)
            ),
        )


def _upsert(table: str, key: tuple[str, ...], rest: tuple[str, ...]) -> str:
    columns = (*key, *rest)
    return (
        f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))}) "
        f"ON CONFLICT ({', '.join(key)}) DO UPDATE SET "
        + ", ".join(f"{column} = excluded.{column}" for column in rest)
    )
