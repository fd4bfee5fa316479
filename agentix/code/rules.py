"""Checking imports against the layers and bans in `agentix.toml`."""

from collections.abc import Iterator
from typing import NamedTuple

from agentix.checks.result import Verdict
from agentix.code.graph import Graph, matching
from agentix.code.index import CodeIndex
from agentix.errors import BadInput
from agentix.workspace import Workspace


class Violation(NamedTuple):
    source: str
    line: int
    target: str
    rule: str


class Rules(NamedTuple):
    verdict: Verdict
    items: list[Violation]
    total: int
    unchecked: list[str]  # Why some imports of the ruled files could not be judged.
    total_unchecked: int


class _Ban(NamedTuple):
    sources: set[str]
    targets: set[str]
    rule: str


def check(workspace: Workspace, *, limit: int) -> Rules:
    with CodeIndex(workspace) as index:
        graph = Graph(index)
    bans = list(_bans(graph))
    found = sorted(
        Violation(source, edge.line, edge.target, ban.rule)
        for ban in bans
        for source in ban.sources
        for edge in graph.edges(source)
        if edge.line and edge.target in ban.targets
    )
    unchecked = [gap.reason for gap in graph.gaps if any(gap.path in ban.sources for ban in bans)]
    clean = Verdict.UNVERIFIED if unchecked else Verdict.PASS if bans else Verdict.SKIP
    return Rules(
        Verdict.FAIL if found else clean,
        found[:limit],
        len(found),
        unchecked[:limit],
        len(unchecked),
    )


def _bans(graph: Graph) -> Iterator[_Ban]:
    settings = graph.index.workspace.settings.code
    above: dict[str, set[str]] = {}
    for layer in settings.layers:
        own = _files(graph, layer, "layers").difference(*above.values())
        for name, paths in above.items():
            yield _Ban(own, paths, f"{layer} lies below {name}")
        above[layer] = own
    for ban in settings.forbid:
        targets = _files(graph, ban.target, "forbid")
        rule = ban.reason or f"{ban.source} may not import {ban.target}"
        yield _Ban(_files(graph, ban.source, "forbid") - targets, targets, rule)


def _files(graph: Graph, glob: str, setting: str) -> set[str]:
    """A mistyped glob would make its rule pass for ever."""
    if not (paths := matching([glob], graph.files)):
        raise BadInput(f"agentix.toml: [code] {setting} has {glob!r}, which matches no file.")
    return paths
