"""The file graph as a result: grouped, with its cycles, and drawn."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from agentix.code import languages
from agentix.code.graph import Gap, Graph, is_under
from agentix.code.index import CodeIndex
from agentix.code.languages.contract import Mode
from agentix.errors import Status
from agentix.workspace import Workspace


class Node(NamedTuple):
    path: str  # A folder ends with a slash.
    language: str  # Empty for a folder.
    files: int
    test_files: int


class Arrow(NamedTuple):
    source: str
    target: str
    imports: int  # Pairs of files.
    in_cycle: bool


class FileGraph(NamedTuple):
    items: list[Node]  # The most connected first.
    total: int
    edges: list[Arrow]  # Between the items.
    total_edges: int
    cycles: list[list[str]]  # Sets of nodes that all import each other when they are loaded.
    total_cycles: int
    gaps: list[Gap]
    total_gaps: int

    @property
    def status(self) -> Status:
        return Status.OK if self.total else Status.NO_RESULTS


def file_graph(
    workspace: Workspace, under: str = ".", *, depth: int | None = None, limit: int
) -> FileGraph:
    """The files in a folder, or one file with its neighbours. `depth` joins files by folder."""
    with CodeIndex(workspace) as index:
        graph = Graph(index)
    graph.require(under)
    paths = {path for path in graph.imports if is_under(path, under)}
    if under in graph.files:
        paths |= {under, *graph.imports.get(under, ()), *graph.importers.get(under, ())}
    levels = (
        None
        if depth is None
        else depth + (0 if under in (".", *graph.files) else under.count("/") + 1)
    )
    group = {path: _group(path, levels) for path in sorted(paths)}
    counts: Counter[tuple[str, str]] = Counter()
    eager: dict[str, list[str]] = {name: [] for name in group.values()}
    for edge in (edge for path in group for edge in graph.edges(path) if edge.line):
        if edge.target in group and (source := group[edge.source]) != group[edge.target]:
            counts[source, group[edge.target]] += 1
            eager[source] += [group[edge.target]] if edge.mode == Mode.STATIC else []
    cycles = sorted(_cycles(eager), key=lambda cycle: (-len(cycle), cycle))
    cycle_of = {name: number for number, cycle in enumerate(cycles) for name in cycle}
    degrees = Counter(name for pair in counts for name in pair)
    sizes, tests = Counter(group.values()), Counter(group[path] for path in paths & graph.tests)
    shown = dict.fromkeys(sorted(sizes, key=lambda name: (-degrees[name], name))[:limit])
    gaps = [gap for gap in graph.gaps if gap.path in paths]
    return FileGraph(
        [Node(name, languages.name_of(name), sizes[name], tests[name]) for name in shown],
        len(sizes),
        [
            Arrow(source, target, count, cycle_of.get(source, -1) == cycle_of.get(target))
            for (source, target), count in sorted(counts.items())
            if source in shown and target in shown
        ],
        len(counts),
        cycles[:limit],
        len(cycles),
        gaps[:limit],
        len(gaps),
    )


def as_dot(graph: FileGraph) -> str:
    def quoted(name: str) -> str:
        return json.dumps(name, ensure_ascii=False)

    lines = [f"  {quoted(node.path)};" for node in graph.items]
    for source, target, _, in_cycle in graph.edges:
        lines.append(f"  {quoted(source)} -> {quoted(target)}{' [color=red]' * in_cycle};")
    return "\n".join(["digraph imports {", *lines, *_left_out(graph, "//"), "}"])


def as_mermaid(graph: FileGraph) -> str:
    ids = {node.path: f"n{number}" for number, node in enumerate(graph.items)}
    entities = {ord(character): f"#{ord(character)};" for character in '"#<>&`'}
    lines = [f'  {id}["{name.translate(entities)}"]' for name, id in ids.items()]
    for source, target, _, in_cycle in graph.edges:
        lines.append(f"  {ids[source]} {'==>|cycle|' if in_cycle else '-->'} {ids[target]}")
    return "\n".join(["flowchart LR", *lines, *_left_out(graph, "%%")])


def _left_out(graph: FileGraph, comment: str) -> list[str]:
    note = f"  {comment} {len(graph.items)} of {graph.total} nodes. Raise --limit for more."
    return [note] if len(graph.items) < graph.total else []


def _group(path: str, levels: int | None) -> str:
    parts = path.split("/")
    return path if levels is None or len(parts) <= levels else "/".join(parts[:levels]) + "/"


def _cycles(successors: Mapping[str, Sequence[str]]) -> Iterator[list[str]]:
    """Kosaraju's strongly connected components, without recursion, as chains can be long."""
    predecessors: dict[str, list[str]] = {name: [] for name in successors}
    for name, targets in successors.items():
        for target in targets:
            predecessors[target].append(name)
    seen: set[str] = set()
    finished = [name for start in successors for name in _depth_first(successors, start, seen)]
    seen.clear()
    for start in reversed(finished):
        if len(component := sorted(_depth_first(predecessors, start, seen))) > 1:
            yield component


def _depth_first(
    neighbours: Mapping[str, Sequence[str]], start: str, seen: set[str]
) -> Iterator[str]:
    """Each node not yet seen, after all that it leads to."""
    stack = [] if start in seen else [(start, iter(neighbours[start]))]
    seen.add(start)
    while stack:
        if (name := next((n for n in stack[-1][1] if n not in seen), None)) is None:
            yield stack.pop()[0]
        else:
            seen.add(name)
            stack.append((name, iter(neighbours[name])))
