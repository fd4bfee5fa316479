"""The ledger of verdicts: what each gate decided, about what, and on whose word."""

import os
import time
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple
from zlib import crc32

from agentix.activity import Activity, Origin, Type
from agentix.checks.result import Verdict
from agentix.privacy.redactor import cut
from agentix.workspace import Workspace

if TYPE_CHECKING:
    from agentix.capture.readers import Readers
    from agentix.queue.job import Effect
    from agentix.store.connection import Store

KEPT_PER_GATE = 10_000  # Counted by gate, so that a busy one cannot push a quiet one's out.
PRUNE_EVERY = 256
_MAX_FIELD = 2000


class Source(StrEnum):
    MEASURED = "measured"  # A program of ours saw it.
    REPORTED = "reported"  # An agent, or a file of events, said so.


class Outcome(StrEnum):
    """What the verdict did to the work."""

    ALLOWED = "allowed"
    WARNED = "warned"
    ASKED = "asked"
    BLOCKED = "blocked"


class Entry(NamedTuple):
    gate: str
    verdict: Verdict
    subject: str  # What was judged: a digest of the files, a command or a path.
    reason: str
    evidence: str = ""  # The id of a receipt or of evidence, or a place such as `path:line`.
    override: str = ""  # Who set the verdict aside, and why.
    source: Source = Source.MEASURED
    outcome: Outcome = Outcome.ALLOWED
    rule: str = ""  # The part of the gate that decided.
    # Filled in when the entry is written:
    at: float = 0
    worktree: str = ""
    host: str = ""
    session: str = ""


COLUMNS = ", ".join(Entry._fields)
_TEXTS = ("gate", "subject", "reason", "evidence", "override", "rule")


def write(workspace: Workspace, entry: Entry, *, event: str = "") -> None:
    """Redact and store an entry, in the caller's transaction if there is one.

    An entry whose `event` has been written before adds nothing.
    """
    entry = _redacted(workspace, entry)._replace(
        at=entry.at or time.time(), worktree=entry.worktree or workspace.project.worktree
    )
    with workspace.store.transaction():
        _insert(workspace.store, entry, event or os.urandom(12).hex())


def as_record(workspace: Workspace, entry: Entry, cause: Activity) -> Activity:
    """For a hook, which cannot write to the store: a redacted activity to spool.

    `cause` is the activity that was judged. If it is sent twice, the entry is written once.
    """
    entry = _redacted(workspace, entry)
    told = {name: value for name, value in entry._asdict().items() if value}
    digest = crc32(repr(entry).encode())
    return Activity(
        *(cause.host, cause.session, f"{cause.id}:{entry.gate}:{digest:08x}", Type.VERDICT),
        *(cause.at, cause.worktree, cause.origin),
        turn=cause.turn,
        text=f"{entry.gate}: {entry.verdict}",
        arguments={"ledger": told},
    )


def of_record(record: Activity) -> tuple[str, Entry] | None:
    """The entry that `as_record` packed, with the event under which it is written."""
    told = record.arguments if record.type is Type.VERDICT else None
    if not isinstance(told, dict) or "ledger" not in told:
        return None
    entry = typed(Entry(**{"subject": "", "reason": "", **told["ledger"]}))._replace(
        at=record.at, worktree=record.worktree, host=record.host, session=record.session
    )
    if record.origin in (Origin.CAPTURE, Origin.IMPORT):
        entry = entry._replace(source=Source.REPORTED)
    return f"{record.host}:{record.session}:{record.id}", entry


def typed(entry: Entry) -> Entry:
    return entry._replace(
        verdict=Verdict(entry.verdict), source=Source(entry.source), outcome=Outcome(entry.outcome)
    )


def _redacted(workspace: Workspace, entry: Entry) -> Entry:
    clean: dict[str, Any] = {
        name: cut(workspace.redactor.text(getattr(entry, name)), _MAX_FIELD) for name in _TEXTS
    }
    return entry._replace(**clean)


def _insert(store: "Store", entry: Entry, event: str) -> None:
    id = store.value(
        f"INSERT INTO ledger (event, {COLUMNS}) VALUES (?{', ?' * len(entry)}) "
        "ON CONFLICT DO NOTHING RETURNING id",
        *(event, *entry),
    )
    if id and id % PRUNE_EVERY == 0:
        for (gate,) in store.rows("SELECT DISTINCT gate FROM ledger"):
            store.run(
                "DELETE FROM ledger WHERE gate = ? AND override = '' AND id <= "
                "(SELECT id FROM ledger WHERE gate = ? ORDER BY id DESC LIMIT 1 OFFSET ?)",
                *(gate, gate, KEPT_PER_GATE),
            )


def _read(_workspace: Workspace, _activity_id: int, activity: Activity) -> "Effect | None":
    if not (found := of_record(activity)):
        return None
    event, entry = found

    def effect(store: "Store") -> str:
        _insert(store, entry, event)
        return f"{entry.gate} verdict"

    return effect


READERS: "Readers" = {Type.VERDICT: (_read,)}
