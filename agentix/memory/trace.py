"""Following a node back to the activities and the evidence behind it."""

from typing import NamedTuple

from agentix import activity
from agentix.activity import Type
from agentix.errors import Status
from agentix.memory import nodes
from agentix.memory.finding import Artifact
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
        "LEFT JOIN evidence ON evidence.id = evidence_id WHERE node_id = ? AND evidence_id IS "
        "NOT NULL"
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
