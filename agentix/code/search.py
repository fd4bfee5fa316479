"""Finding symbols: by name, and by how central they are."""

from collections import Counter, defaultdict
from typing import NamedTuple

from agentix.code import file_roles, languages
from agentix.code.graph import Graph, is_under
from agentix.code.index import SYMBOL_COLUMNS, CodeIndex
from agentix.code.references import References
from agentix.code.symbols import Symbol
from agentix.errors import BadInput
from agentix.results import Page
from agentix.workspace import Workspace

_DAMPING = 0.85
_ROUNDS = 15
_TEST_WEIGHT = 0.1  # Tests show what is public, but they outnumber the code that they test.
_MOST_VOTERS = 1500  # Only the highest ranked files have their uses followed, as that is slow.
_CROWDING = 0.7  # Each further symbol of a file counts this much less, so that many files appear.


class Found(NamedTuple):
    target: str
    path: str
    name: str
    kind: str
    start_line: int
    end_line: int
    signature: str
    doc: str


def symbols(workspace: Workspace, path: str, *, limit: int) -> Page[Symbol]:
    with CodeIndex(workspace) as index:
        found = index.symbols(path)
    return Page(found[:limit], len(found))


def find(workspace: Workspace, query: str, *, kind: str | None = None, limit: int) -> Page[Found]:
    """Symbols whose qualified name holds every word. Whole names come first, and tests last."""
    if not (words := query.encode(errors="replace").decode().replace("::", ".").split()[:20]):
        raise BadInput("Give a name, or part of one, to find.")
    # SQLite folds the case of ASCII letters only, so both sides go through it.
    where = " AND ".join(["instr(lower(name), lower(?))"] * len(words))
    sql = f"SELECT path, {SYMBOL_COLUMNS} FROM symbol WHERE {where} AND kind = coalesce(?, kind)"
    with CodeIndex(workspace) as index:
        index.sweep()
        rows = index.cache.rows(sql, *words, kind)
    tests = {
        path
        for path in {row[0] for row in rows}
        if languages.is_test_file(path) or file_roles.is_among_tests(path)
    }
    found = [Found(f"{row[0]}::{row[1]}", *row[:5], *row[6:]) for row in rows]
    wanted = words[-1].lower()

    def rank(each: Found) -> tuple[object, ...]:
        whole = f".{each.name}".lower().endswith(f".{wanted}")
        own = wanted in each.name.rpartition(".")[2].lower()
        exact = each.name.endswith(words[-1])
        return not whole, each.path in tests, not own, not exact, len(each.name), each.target

    return Page(sorted(found, key=rank)[:limit], len(found))


def central(graph: Graph, under: str) -> list[tuple[str, Symbol]]:
    """With their paths, the most used first. A file passes its rank on to the symbols it names."""
    tests = graph.pure_tests | set(filter(file_roles.is_among_tests, graph.imports))
    ranks, references = _page_ranks(graph, tests), References(graph)
    scores: dict[str, float] = defaultdict(float)
    paths = [path for path in sorted(ranks) if is_under(path, under)]
    near = graph.dependants(*paths)
    votes = {path: ranks[path] ** 0.5 * (_TEST_WEIGHT if path in tests else 1) for path in near}
    for path, vote in sorted(Counter(votes).most_common(_MOST_VOTERS)):
        for target in set(map(str, references.imported(path))):
            scores[target] += vote
    scored = []
    for path in [path for path in paths if path not in tests] or paths:
        own = {
            s.name: s
            for s in graph.index.stored_symbols(path)
            if "." not in s.name or f"{path}::{s.name}" in scores
        }
        sizes = {
            name: scores.get(f"{path}::{name}", 0)
            + ranks[path] * (s.end_line - s.start_line + 1) ** 0.5 / 100
            for name, s in own.items()
        }
        for place, (name, score) in enumerate(Counter(sizes).most_common()):
            scored.append((score * _CROWDING ** min(place, 20), path, own[name]))
    return [(path, symbol) for _, path, symbol in sorted(scored, key=lambda each: -each[0])]


def _page_ranks(graph: Graph, tests: set[str]) -> dict[str, float]:
    start = {
        path: (_TEST_WEIGHT if path in tests else 1) / len(graph.imports) for path in graph.imports
    }
    written = {
        path: [e.target for e in graph.edges(path) if e.line and e.target in start]
        for path in start
    }
    ranks = start
    for _ in range(_ROUNDS):
        following = {path: (1 - _DAMPING) * weight for path, weight in start.items()}
        for path, targets in written.items():
            for target in targets:
                following[target] += _DAMPING * ranks[path] / len(targets)
        ranks = following
    return ranks
