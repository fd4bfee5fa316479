"""A folder's code and knowledge as one graph, laid out on a ring so that no label hides another."""

import math
from collections import Counter
from typing import NamedTuple

from agentix.code import structure
from agentix.memory import nodes
from agentix.results import Page
from agentix.workspace import Workspace

_PLACES, _NODES = 40, 12
_CANDIDATES = 3000
_RADIUS = 250


class Point(NamedTuple):
    id: str  # A path, which for a folder ends with a slash, or a node's id.
    sort: str  # "folder", "file", or the node's state.
    label: str
    weight: int  # Files, or occurrences.
    angle: float = 0
    x: float = 0
    y: float = 0


class Link(NamedTuple):
    source: str
    target: str
    sort: str  # "import", "cycle" or "about".
    weight: int


class Atlas(NamedTuple):
    under: str
    items: list[Point]
    total: int
    links: list[Link]


def atlas(workspace: Workspace, under: str, *, code: bool, knowledge: bool) -> Atlas:
    places, links, total = dict[str, Point](), list[Link](), 0
    if code:
        graph = structure.file_graph(workspace, under, depth=1, limit=_PLACES)
        while graph.total == 1 and graph.items[0].path.endswith("/"):  # One point says nothing.
            under = graph.items[0].path[:-1]
            graph = structure.file_graph(workspace, under, depth=1, limit=_PLACES)
        places = {each.path: _place(each.path, under, each.files) for each in graph.items}
        links = [
            Link(a, b, "cycle" if cycle else "import", count) for a, b, count, cycle in graph.edges
        ]
        total = graph.total - len(places)
    known = []
    if knowledge:
        page = _knowledge(workspace, under)
        total += page.total - len(page.items)
        for node in page.items:
            homes = Counter(_home(path, under, places) for path in node.paths)
            places |= {home: _place(home, under, 1) for home in homes if home not in places}
            links += [Link(node.id, home, "about", count) for home, count in homes.items()]
            known.append(
                (min(homes, default=""), Point(node.id, node.state, node.title, node.occurrences))
            )
    points = [*sorted(places.values()), *(point for _, point in sorted(known))]
    return Atlas(
        under,
        [_placed(p, n / len(points)) for n, p in enumerate(points)],
        total + len(points),
        links,
    )


def _knowledge(workspace: Workspace, under: str) -> Page[nodes.Node]:
    """The best of the nodes about a place, or of the first few thousand where there are more."""
    # "0" follows "/", so the range holds what is in the folder.
    inside = "1 = 1" if under == "." else "path = ? OR (path > ? AND path < ?)"
    values = () if under == "." else (under, f"{under}/", f"{under}0")
    some = f"id IN (SELECT node_id FROM anchor WHERE {inside} LIMIT {_CANDIDATES})"
    return nodes.in_use(workspace, some, *values, limit=_NODES)


def _place(path: str, under: str, files: int) -> Point:
    return Point(
        path, "folder" if path.endswith("/") else "file", path.removeprefix(f"{under}/"), files
    )


def _home(path: str, under: str, places: dict[str, Point]) -> str:
    """The place on the ring that holds a file."""
    if held := [p for p in places if p == path or (p.endswith("/") and path.startswith(p))]:
        return max(held, key=len)
    prefix = f"{under}/" if path.startswith(f"{under}/") else ""
    first, slash, _ = path.removeprefix(prefix).partition("/")
    return prefix + first + slash


def _placed(point: Point, share: float) -> Point:
    angle = 360 * share - 90 + 8
    x, y = (round(_RADIUS * part(math.radians(angle)), 1) for part in (math.cos, math.sin))
    return point._replace(angle=round(angle, 1), x=x, y=y)
