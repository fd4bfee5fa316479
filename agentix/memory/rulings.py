"""What people and upkeep have decided about a node. The log is the audit history and the state."""

import json
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from agentix.memory.finding import Draft, load_draft
from agentix.store.connection import Row, Store

COLUMNS = "action, actor, at, reason, other, expires_at, draft"


class Action(StrEnum):
    VALIDATE = "validate"
    EDIT = "edit"
    PIN = "pin"
    UNPIN = "unpin"
    EXPIRE = "expire"
    FORGET = "forget"
    SUPERSEDE = "supersede"
    MERGE = "merge"
    RESTORE = "restore"
    KEEP_BOTH = "keep_both"
    QUARANTINE = "quarantine"
    RETIRE = "retire"
    LAPSE = "lapse"  # Only a record: the date did it.
    PURGE = "purge"  # Likewise.


ENDINGS = (Action.FORGET, Action.SUPERSEDE, Action.MERGE, Action.RETIRE)


class Actor(StrEnum):
    PERSON = "person"
    UPKEEP = "upkeep"
    SCAN = "scan"


class Ruling(NamedTuple):
    action: Action
    actor: Actor
    at: float
    reason: str = ""
    other: str | None = None  # The successor, or the node that it was compared with.
    expires_at: float | None = None
    draft: Draft | None = None  # The content that a person vouched for.


class Standing(NamedTuple):
    """What a node's rulings add up to."""

    vouched: Ruling | None = None
    edited: Draft | None = None
    pinned: bool = False
    expiry: Ruling | None = None
    ended: Ruling | None = None
    quarantine: str = ""

    @property
    def merged_into(self) -> str | None:
        return self.ended.other if self.ended and self.ended.action is Action.MERGE else None


def standing(rulings: Iterable[Ruling]) -> Standing:
    now = Standing()
    for ruling in rulings:
        action = ruling.action
        if ruling.draft:
            now = now._replace(vouched=ruling, quarantine="")
        if action is Action.EDIT:
            now = now._replace(edited=ruling.draft)
        elif action in (Action.PIN, Action.UNPIN):
            now = now._replace(pinned=action is Action.PIN)
        elif action is Action.EXPIRE:
            now = now._replace(expiry=ruling)
        elif action in ENDINGS:
            now = now._replace(ended=ruling)
        elif action is Action.RESTORE:
            now = now._replace(ended=None)
        elif action is Action.QUARANTINE:
            now = now._replace(quarantine=ruling.reason)
    return now


def of(store: Store, node_id: str) -> list[Ruling]:
    """Oldest first."""
    sql = f"SELECT {COLUMNS} FROM ruling WHERE node_id = ? ORDER BY at, id"
    return [from_row(row) for row in store.rows(sql, node_id)]


def from_row(row: Row) -> Ruling:
    action, actor, *rest, draft = row
    return Ruling._make((Action(action), Actor(actor), *rest, draft and load_draft(draft)))


def append(store: Store, node_id: str, ruling: Ruling) -> None:
    """Only the log. `knowledge.rule` also gives it effect."""
    store.run(
        f"INSERT INTO ruling (node_id, {COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        *(node_id, *ruling[:-1], ruling.draft and json.dumps(ruling.draft)),
    )
