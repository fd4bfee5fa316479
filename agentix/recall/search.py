"""Searching knowledge."""

from contextlib import closing
from typing import NamedTuple

from agentix.memory import nodes
from agentix.memory.finding import Kind, State
from agentix.recall.index import SearchIndex
from agentix.results import Page
from agentix.workspace import Workspace


class Hit(NamedTuple):
    id: str
    kind: Kind
    state: State
    title: str
    ref: str | None


def recall(workspace: Workspace, query: str, *, limit: int) -> Page[Hit]:
    """The best matches first."""
    with closing(SearchIndex(workspace)) as index:
        ids, total = index.search(query, limit)
    found = nodes.load(workspace, ids)
    return Page([Hit(n.id, n.kind, n.state, n.title, n.ref) for n in found], total)
