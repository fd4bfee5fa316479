"""Searching memory."""

from agentix.mcp.tool import Limit, reader
from agentix.recall import search
from agentix.results import Page
from agentix.workspace import Workspace


@reader
def recall(here: Workspace, query: str, limit: Limit = 10) -> Page[search.Hit]:
    """Search what was learned in this project: cures for failures, decisions, rules, notes.
    `query` is plain words, an error message or a path. Gives ids and titles, best first; the
    `memory` tool opens one."""
    return search.recall(here, query, limit=limit)
