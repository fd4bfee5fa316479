"""The blast radius of a change to a file or a symbol, and how risky that makes it."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from agentix.code import file_roles, languages, web
from agentix.code.graph import GapKind, Graph, Target, family
from agentix.code.index import CodeIndex
from agentix.code.references import How, References
from agentix.code.web import reach
from agentix.workspace import Workspace

# Counted in files that are not tests.
_HIGH_USERS = 10
_MEDIUM_USERS = 3
_MEDIUM_REACH = 10
_MAX_FOLLOWED = 25  # Symbols whose callers are looked up. Beyond them, files stand in.
_MAX_GAPS = 5


class Risk(StrEnum):
    LOW = "LOW"
    MEDIUM = "MEDIUM"
    HIGH = "HIGH"
    UNKNOWN = "UNKNOWN"


class Item(NamedTuple):
    target: str
    distance: int
    reason: str
    is_test: bool


class Impact(NamedTuple):
    target: str
    risk: Risk
    at_least: Risk  # What the known part of the graph shows. Never UNKNOWN.
    reasons: list[str]
    items: list[Item]
    total: int
    files: int  # That depend on it, tests apart.
    test_files: int


def impact(workspace: Workspace, target: str, *, limit: int = 50) -> Impact:
    with CodeIndex(workspace) as index:
        graph = Graph(index)
        return impact_in(graph, graph.target(target), limit=limit)


def impact_in(graph: Graph, target: Target, *, limit: int) -> Impact:
    """For a caller with several targets, as loading the graph takes most of the time."""
    reached = graph.dependants(target.path)
    styled = [
        Item(place, distance, reason, place.partition("::")[0] in graph.pure_tests)
        for place, distance, reason in reach.users(graph, target)
    ]
    places = {item.target for item in styled}
    uses = [*styled, *(item for item in _uses(graph, target) if item.target not in places)]
    named = {item.target.partition("::")[0] for item in uses}
    items = [*uses, *(item for item in _importers(graph, reached) if item.target not in named)]
    tests = graph.tests & reached.keys()
    direct = (*styled, *(use for use in uses if use.distance == 1))
    users = len(
        {use.target.partition("::")[0] for use in direct if not use.is_test} - {target.path}
    )
    files = len((reached.keys() | named) - graph.pure_tests - {target.path})
    untested = not tests and not file_roles.is_document(target.path)
    known = Risk.LOW
    if users >= _HIGH_USERS:
        known = Risk.HIGH
    elif users >= _MEDIUM_USERS or files >= _MEDIUM_REACH or untested:
        known = Risk.MEDIUM
    gaps = _gaps(graph, target.path)
    reasons = [
        f"files that use it, tests apart: {users}; that depend on it at any distance: {files}",
        *(["no test imports it"] if untested else []),
        *gaps[:_MAX_GAPS],
        *([f"and {len(gaps) - _MAX_GAPS} more gaps in the graph"] if len(gaps) > _MAX_GAPS else []),
    ]
    risk = Risk.UNKNOWN if gaps else known
    return Impact(str(target), risk, known, reasons, items[:limit], len(items), files, len(tests))


def _uses(graph: Graph, target: Target) -> Iterator[Item]:
    references = References(graph)
    queue, seen = [(target, 1)], {str(target)}
    for used, distance in queue:
        for user, how in references.consumers(used):
            if str(user) in seen or (distance > 1 and how is How.MAY_CALL):
                continue
            seen.add(str(user))
            is_test = graph.is_test(user)
            yield Item(str(user), distance, f"{how} {used}", is_test)
            if user.symbol and not is_test and len(queue) < _MAX_FOLLOWED:
                queue.append((user, distance + 1))


def _importers(graph: Graph, reached: dict[str, str]) -> Iterator[Item]:
    distances = {"": -1}
    for path, step in reached.items():
        distances[path] = distances[step] + 1
        if step:
            nearer = distances[step]
            written = [
                e.target for e in graph.edges(path) if e.line and distances.get(e.target) == nearer
            ]
            reason = f"imports {written[0]}" if written else f"is loaded together with {step}"
            yield Item(path, distances[path], reason, path in graph.pure_tests)


def _gaps(graph: Graph, path: str) -> list[str]:
    """Why something that the graph does not show may depend on this file."""
    if file_roles.is_configuration(path):
        return [f"{path} is configuration, whose effects imports do not show"]
    if not languages.name_of(path):
        if path.endswith(web.STYLES):
            return [f"{path} may also style markup that a script makes, which is not followed"]
        traced = path in graph.importers or file_roles.is_document(path)
        return [] if traced else [f"{path} is not in a language that is parsed"]
    gaps = [gap for gap in graph.gaps if family(gap.path) == family(path)]
    gaps.sort(key=lambda gap: (gap.path != path, gap.kind is not GapKind.COMPUTED))
    users = (why for user, why in graph.framework_users.items() if family(user) == family(path))
    return [*islice(users, 1), *(gap.reason for gap in gaps)]
