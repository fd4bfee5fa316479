"""Following a node back to the activities and the evidence behind it."""

from typing import NamedTuple

from agentix import activity
from agentix.activity import Type
from agentix.errors import Status
from agentix.memory import nodes, rulings
from agentix.memory.finding import Artifact
from agentix.memory.rulings import Action, Actor
from agentix.results import Page
from agentix.store.connection import Store


class Step(NamedTuple):
    at: float
    role: str
    activity_id: int
    host: str
    session: str
    type: Type
    summary: str


class Evidence(NamedTuple):
    sha256: str
    kind: str
    role: str
    subject: str
    activity_id: int | None
    intact: bool  # Its content still has that hash.
    content: str


class Evidences(NamedTuple):
    status: Status
    items: list[Evidence]
    total: int
    offset: int


class Decided(NamedTuple):
    at: float
    id: str
    action: Action
    actor: Actor
    reason: str
    other: str | None
    expires_at: float | None
    text: str | None  # What an edit made of it.


def history(store: Store, prefix: str | None, *, limit: int, offset: int = 0) -> Page[Decided]:
    """What people and upkeep decided, about one node or all, the latest first."""
    ids = [] if prefix is None else [nodes.resolve(store, prefix, or_purged=True)]
    logged = "FROM ruling" + " WHERE node_id = ?" * len(ids)
    sql = f"SELECT node_id, {rulings.COLUMNS} {logged} ORDER BY at DESC, id DESC LIMIT ? OFFSET ?"
    items = []
    for row in store.rows(sql, *ids, limit, offset):
        action, actor, at, reason, other, expires_at, draft = rulings.from_row(row[1:])
        text = draft.text if draft and action is Action.EDIT else None
        items.append(Decided(at, row[0], action, actor, reason, other, expires_at, text))
    return Page(items, store.value(f"SELECT count(*) {logged}", *ids), offset)


def timeline(store: Store, prefix: str, *, limit: int, offset: int = 0) -> Page[Step]:
    """The activities that the node was learned from, oldest first."""
    id = nodes.resolve(store, prefix)
    cited = "FROM citation JOIN activity ON activity.id = activity_id WHERE node_id = ?"
    sql = f"SELECT role, activity.id, body {cited} ORDER BY at, position LIMIT ? OFFSET ?"
    steps = []
    for role, activity_id, body in store.rows(sql, id, limit, offset):
        each = activity.loads(body)
        summary = activity.headline(each)
        steps.append(Step(each.at, role, activity_id, each.host, each.session, each.type, summary))
    return Page(steps, store.value(f"SELECT count(*) {cited}", id), offset)


def evidence(store: Store, prefix: str, *, limit: int, offset: int = 0) -> Evidences:
    """The latest occurrence's first. Each is hashed again now."""
    id = nodes.resolve(store, prefix)
    cited = (
        "FROM citation JOIN occurrence USING (node_id, source) "
        "LEFT JOIN evidence ON evidence.id = evidence_id "
        "WHERE node_id = ? AND evidence_id IS NOT NULL"
    )
    rows = store.rows(
        "SELECT evidence_id, coalesce(kind, ''), role, subject, activity_id, coalesce(content, '') "
        f"{cited} ORDER BY at DESC, position LIMIT ? OFFSET ?",
        *(id, limit, offset),
    )
    items = [
        Evidence(sha256, kind, role, subject, activity_id, Artifact(kind, text).id == sha256, text)
        for sha256, kind, role, subject, activity_id, text in rows
    ]
    total = store.value(f"SELECT count(*) {cited}", id)
    if not all(item.intact for item in items):
        return Evidences(Status.EVIDENCE_CHANGED, items, total, offset)
    return Evidences(Status.OK if total else Status.NO_RESULTS, items, total, offset)
