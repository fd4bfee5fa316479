"""Reading knowledge, as one worktree sees it."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agentix.activity import Origin
from agentix.code.anchors import Anchor
from agentix.code.index import CodeIndex
from agentix.errors import BadInput
from agentix.memory.finding import Kind, State
from agentix.memory.moves import retold
from agentix.results import Page
from agentix.store.connection import Store, marks
from agentix.workspace import Workspace

# The rows of `node` that an agent may be told of. Entering or leaving advances the revision.
# Expiry is stored only by upkeep, so what is loaded must still pass `visibility.visible`.
IN_USE = "(node.state <> 'obsolete' AND node.quarantine = '')"
UNEXPIRED = "(expires_at IS NULL OR expires_at > ?)"  # Takes the time.

_IDS_PER_QUERY = 5000
_BEST_FIRST = (
    "pinned DESC, CASE WHEN state = 'validated' THEN 0 ELSE 1 END, "
    "helped - harmed DESC, updated_at DESC, id"
)


class Node(NamedTuple):
    id: str
    kind: Kind
    state: State
    origin: Origin
    title: str
    text: str
    ref: str | None
    occurrences: int
    created_at: float
    updated_at: float
    paths: list[str]
    changed: list[str]  # The anchors that do not hold here, as `path` or `path::symbol`.
    pinned: bool = False
    helped: int = 0
    harmed: int = 0
    expires_at: float | None = None
    quarantine: str = ""  # What was found in it. Until a person clears it, no agent sees it.
    successor: str | None = None  # The node that superseded it, or that it was merged into.
    conflicts: list[str] | None = None  # These two are known only to `show`.
    similar: list[str] | None = None


def load(workspace: Workspace, ids: Sequence[str], *, by_name: bool = False) -> list[Node]:
    """The nodes that exist, in the order asked for.

    Their paths follow code that has moved; `by_name`, also code that has moved and then changed.
    """
    if len(ids) > _IDS_PER_QUERY:
        parts = (ids[n : n + _IDS_PER_QUERY] for n in range(0, len(ids), _IDS_PER_QUERY))
        return [node for part in parts for node in load(workspace, part, by_name=by_name)]
    store = workspace.store
    anchors: dict[str, list[Anchor]] = defaultdict(list)
    sql = f"SELECT node_id, path, symbol, hash FROM anchor WHERE node_id IN ({marks(ids)})"
    for id, *anchor in store.rows(f"{sql} ORDER BY path, symbol", *ids):
        anchors[id].append(Anchor(*anchor))
    places = locate(workspace, [anchor for each in anchors.values() for anchor in each])
    homes = {anchor: path or anchor.path for anchor, path in places.items()}
    if by_name and (lost := [a for a, path in places.items() if a.symbol and not path]):
        with CodeIndex(workspace) as index:
            homes |= index.whereabouts(lost)
    nodes, now = {}, time.time()
    for id, kind, stored, origin, title, text, *rest in store.rows(
        "SELECT id, kind, state, origin, title, text, ref, occurrences, created_at, updated_at, "
        "pinned, helped, harmed, expires_at, quarantine, successor "
        f"FROM node WHERE id IN ({marks(ids)})",
        *ids,
    ):
        own = {anchor: homes[anchor] for anchor in anchors[id]}
        changed = ["::".join(filter(None, (own[a], a.symbol))) for a in own if places[a] is None]
        state = State.SUSPECT if changed and stored == State.VALIDATED else State(stored)
        paths = list(dict.fromkeys(own.values()))
        words = retold(title, text, own) if kind == Kind.CURE else (title, text)
        content, (pinned, *standing) = (*words, *rest[:4]), rest[4:]
        known = (id, Kind(kind), state, Origin(origin), *content, paths, changed, pinned == 1)
        node = Node._make((*known, *standing, None, None))
        expired = node.expires_at is not None and node.expires_at <= now
        nodes[id] = node._replace(state=State.OBSOLETE) if expired else node
    return [nodes[id] for id in ids if id in nodes]


def pinned(workspace: Workspace, *, limit: int) -> Page[Node]:
    return in_use(workspace, "pinned = 1", limit=limit)


def in_use(
    workspace: Workspace,
    condition: str,
    *values: object,
    limit: int,
    offset: int = 0,
    first: str = "pinned DESC",
) -> Page[Node]:
    """The nodes that meet an SQL condition and are not obsolete, expired or quarantined."""
    store, values = workspace.store, (*values, time.time())
    found = f"FROM node WHERE ({condition}) AND {IN_USE} AND {UNEXPIRED}"
    sql = f"SELECT id {found} ORDER BY {first}, {_BEST_FIRST} LIMIT ? OFFSET ?"
    rows = store.rows(sql, *values, limit, offset)
    total = store.value(f"SELECT count(*) {found}", *values)
    return Page(load(workspace, [id for (id,) in rows]), total, offset)


def anchors(workspace: Workspace, id: str) -> tuple[Anchor, ...]:
    """Each in the file that holds its code now."""
    sql = "SELECT path, symbol, hash FROM anchor WHERE node_id = ? ORDER BY path, symbol"
    places = locate(workspace, [Anchor(*row) for row in workspace.store.rows(sql, id)])
    return tuple(anchor._replace(path=path or anchor.path) for anchor, path in places.items())


def resolve(store: Store, prefix: str, *, or_purged: bool = False) -> str:
    """The id that starts with this."""
    purged = "SELECT 1 FROM ruling WHERE action = 'purge' AND node_id = ?"
    if or_purged and prefix.isascii() and store.value(purged, prefix):
        return prefix
    sql = "SELECT id FROM node WHERE id BETWEEN ? AND ? LIMIT 2"
    ids = store.rows(sql, prefix, f"{prefix}g") if prefix.isascii() and prefix.isalnum() else []
    if not ids:
        raise BadInput(f"There is no node {prefix!r}. `agentix memory list` shows the ids.")
    if len(ids) > 1:
        raise BadInput(f"Several ids start with {prefix}. Give more of it.")
    return str(ids[0][0])


def one(workspace: Workspace, prefix: str) -> Node:
    [node] = load(workspace, [resolve(workspace.store, prefix)])
    return node


def show(workspace: Workspace, prefix: str) -> Node:
    """With what it conflicts with and resembles. Not for use inside a transaction."""
    from agentix.memory.similar import compared

    return compared(workspace, one(workspace, prefix))


def list_nodes(
    workspace: Workspace,
    *,
    kind: Kind | None = None,
    state: State | None = None,
    limit: int,
    offset: int = 0,
) -> Page[Node]:
    """The latest first."""
    store = workspace.store
    wanted: dict[str, object] = {"kind = ?": kind} if kind else {}
    if state is State.OBSOLETE:
        wanted[f"(state = 'obsolete' OR NOT {UNEXPIRED})"] = time.time()
    elif state:
        stored = State.VALIDATED if state is State.SUSPECT else state
        wanted |= {"state = ?": stored, UNEXPIRED: time.time()}
    where, values = " AND ".join(wanted) or "1 = 1", wanted.values()
    ordered = f"SELECT id FROM node WHERE {where} ORDER BY updated_at DESC, id"
    if state in (State.VALIDATED, State.SUSPECT):  # Only the worktree can tell these two apart.
        doubted = suspect_ids(workspace)
        ids = [
            id
            for (id,) in store.rows(ordered, *values)
            if (id in doubted) == (state is State.SUSPECT)
        ]
        return Page(load(workspace, ids[offset : offset + limit]), len(ids), offset)
    ids = [id for (id,) in store.rows(f"{ordered} LIMIT ? OFFSET ?", *values, limit, offset)]
    total = store.value(f"SELECT count(*) FROM node WHERE {where}", *values)
    return Page(load(workspace, ids), total, offset)


def suspect_ids(workspace: Workspace) -> set[str]:
    rows = workspace.store.rows(
        "SELECT node_id, path, symbol, hash FROM anchor JOIN node ON node.id = node_id "
        "WHERE hash <> '' AND state = 'validated'"
    )
    places = locate(workspace, [Anchor(*row[1:]) for row in rows])
    return {row[0] for row in rows if places[Anchor(*row[1:])] is None}


def locate(workspace: Workspace, anchors: Sequence[Anchor]) -> Mapping[Anchor, str | None]:
    """The file that holds each anchor's code now, or None if that has changed or gone."""
    if not any(anchor.hash for anchor in anchors):
        return {anchor: anchor.path for anchor in anchors}
    with CodeIndex(workspace) as index:
        return index.locate(anchors)
