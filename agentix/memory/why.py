"""What is known about a file, a folder or a symbol."""

import os
import re

from agentix.code.anchors import Anchor
from agentix.code.index import CodeIndex
from agentix.errors import BadInput
from agentix.memory import nodes
from agentix.memory.finding import STATED, Kind
from agentix.memory.nodes import Node
from agentix.results import Page
from agentix.store.connection import Store, marks
from agentix.workspace import Workspace

_MAX_NODES = 20_000
# What the code is for and what must hold come before its history.
_ORDER = (Kind.DESCRIPTION, Kind.RULE, Kind.VALUE, Kind.DECISION, Kind.FRAGILE, Kind.LESSON)
_FIRST = (
    "CASE kind " + " ".join(f"WHEN '{k}' THEN {n}" for n, k in enumerate(_ORDER)) + " ELSE 9 END"
)


def why(workspace: Workspace, target: str, *, limit: int, offset: int = 0) -> Page[Node]:
    """`target` is `path`, `path::symbol` or `::symbol`, with the path from the worktree's root.

    Gives what is anchored there, and the statements that name it.
    """
    store = workspace.store
    path, _, symbol = target.partition("::")
    if os.path.isabs(path):
        raise BadInput(f"{path} is outside the project {workspace.project.root}.")
    ids = {id for id, anchor in _anchors(workspace) if _is_about(anchor, path, symbol)}
    ids |= _naming(store, symbol or path) if not (path and symbol) else set()
    some = sorted(ids)[:_MAX_NODES]
    return nodes.in_use(
        workspace, f"id IN ({marks(some)})", *some, limit=limit, offset=offset, first=_FIRST
    )


def is_path(workspace: Workspace, path: str) -> bool:
    """Whether there is such a file or folder, or knowledge remembers one."""
    exists = os.path.lexists(os.path.join(workspace.project.root, path))
    sql = "SELECT 1 FROM anchor WHERE path = ? LIMIT 1"
    return exists or bool(workspace.store.value(sql, path))


def _anchors(workspace: Workspace) -> list[tuple[str, Anchor]]:
    """Those of nodes in use, each in the file that holds its code now."""
    rows = workspace.store.rows(
        f"SELECT id, path, symbol, hash FROM anchor JOIN node ON id = node_id WHERE {nodes.IN_USE}"
    )
    stored = [(id, Anchor(*anchor)) for id, *anchor in rows]
    with CodeIndex(workspace) as index:
        places = index.whereabouts([anchor for _, anchor in stored])
    return [(id, anchor._replace(path=places[anchor])) for id, anchor in stored]


def _is_about(anchor: Anchor, path: str, symbol: str) -> bool:
    """The place itself, what is inside it, and what encloses it."""
    if not symbol:
        ours, theirs = f"{path}/", f"{anchor.path}/"
        return path == "." or ours.startswith(theirs) or theirs.startswith(ours)
    if path and anchor.path != path:
        return False
    if not anchor.symbol:
        return bool(path)
    return f".{symbol}." in f".{anchor.symbol}." or symbol.startswith(f"{anchor.symbol}.")


def _naming(store: Store, name: str) -> set[str]:
    """A plain word is too common to count unless it is written as code."""
    if len(name) < 3:
        return set()
    word = re.escape(name)
    pattern = rf"`{word}\b|\b{word}[(/]" if name.isalpha() else rf"(?<![\w/.-]){word}(?![\w-])"
    rows = store.rows(
        f"SELECT id, text FROM node WHERE kind IN ({marks(STATED)}) AND text LIKE ?",
        *(*STATED, f"%{name}%"),
    )
    return {id for id, text in rows if re.search(pattern, text)}
