"""Taking memory out: JSON Lines that import again whole, or Markdown for people."""

import json
import os
import re
from collections.abc import Generator, Iterable, Iterator
from itertools import groupby

from agentix import files
from agentix.errors import BadInput
from agentix.memory import dumps, nodes, visibility
from agentix.memory.finding import State
from agentix.memory.nodes import Node
from agentix.results import iso_time
from agentix.workspace import Workspace

_NODES_AT_A_TIME = 1000
_OPENING = rb'\Z|\{"id": "\w{12}", "kind": "\w+", "state": |# [\w ]+\n\n## \w{12} \(\w+, '


def json_lines(workspace: Workspace) -> Generator[str, None, None]:
    """One line for each node. `agentix` holds its occurrences, evidence, rulings and trials."""
    for node in _all(workspace):
        yield json.dumps(
            {
                "id": node.id,
                "kind": node.kind,
                "state": node.state,
                "text": node.text,
                "paths": node.paths,
                "created_at": iso_time(node.created_at),
                "agentix": dumps.dump(workspace.store, node.id),
            }
        )


def markdown(workspace: Workspace) -> Generator[str, None, None]:
    """One section for each node in use. Its text is fenced, so that it stays text."""
    current = (node for node in _all(workspace) if node.state is not State.OBSOLETE)
    for kind, group in groupby(map(visibility.withheld, current), lambda node: node.kind):
        for number, node in enumerate(group):
            heading = "" if number else f"# {kind.replace('_', ' ').capitalize()}\n\n"
            facts = f"{node.state}, {iso_time(node.created_at)[:10]}, seen {node.occurrences}x"
            body = "\n".join([node.text, *(f"Path: {path}" for path in node.paths)])
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
            yield f"{heading}## {node.id} ({facts})\n\n{fence}text\n{body}\n{fence}\n"


def write(path: str, entries: Iterable[str]) -> int:
    """Gives their number. Only an earlier export is replaced."""
    if not os.path.isdir(folder := os.path.dirname(path)):
        raise BadInput(f"There is no folder {folder}. Make it first.")
    if os.path.lexists(path) and not _is_export(path):
        raise BadInput(f"{path} exists and is no export. Name a new file.")
    parts = [f"{entry}\n".encode() for entry in entries]
    files.replace(os.path.realpath(path), b"".join(parts), mode=0o666)
    return len(parts)


def _is_export(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return re.match(_OPENING, file.read(200)) is not None


def _all(workspace: Workspace) -> Iterator[Node]:
    with workspace.store.reading():
        ids = [
            id
            for (id,) in workspace.store.rows("SELECT id FROM node ORDER BY kind, created_at, id")
        ]
        for start in range(0, len(ids), _NODES_AT_A_TIME):
            yield from nodes.load(workspace, ids[start : start + _NODES_AT_A_TIME])
