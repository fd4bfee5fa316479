"""Recording which functions each pytest file runs, and telling whether that still holds."""

import json
import os
import re
import shlex
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cache
from typing import Any, NamedTuple

from agentix import files
from agentix.code import file_roles
from agentix.code.canonical import digest
from agentix.code.graph import Graph
from agentix.code.index import CodeIndex
from agentix.code.symbols import CALLABLE, Symbol
from agentix.store.cache import open_cache
from agentix.store.connection import Store
from agentix.workspace import Workspace

_SCHEMA = "CREATE TABLE trace (test TEXT PRIMARY KEY, own, shared, unseen, fingerprint)"
_SHARED = ""
_PLUGIN = os.path.join(os.path.dirname(__file__), "recorder")

# By file, the outermost functions that ran. A file that was only loaded or read has none.
Ran = dict[str, list[str]]


class Trace(NamedTuple):
    own: Ran
    shared: Ran  # Ran once for all test files: on import, in a session's fixture or for a cache.
    unseen: bool  # It also ran code out of sight, such as in another process.
    fingerprint: str


class Recorded(NamedTuple):
    tests: int  # Test files whose recording was stored.
    problem: str = ""


class Recording:
    """Add `arguments` and `environment` to a pytest run, and call `save` when it has ended."""

    arguments = ("-p", "agentix_recorder")

    def __init__(self, workspace: Workspace, folder: str, environment: Mapping[str, str]) -> None:
        self._workspace, self._folder = workspace, folder
        self.environment = {
            "PYTHONPATH": os.pathsep.join(filter(None, [environment.get("PYTHONPATH"), _PLUGIN])),
            "AGENTIX_RECORD_FOLDER": folder,
            "AGENTIX_RECORD_ROOT": workspace.project.root,
        }
        with CodeIndex(workspace) as index:
            self._before = _sources(Graph(index))

    def reaching(self, command: str) -> str:
        """The command, with the plugin on any `PYTHONPATH` that it sets for itself."""
        first = shlex.quote(_PLUGIN + os.pathsep)
        return re.sub(r"(?<!\S)PYTHONPATH=", lambda found: found[0] + first, command)

    def save(self) -> Recorded:
        """Store the test files that ran in full. Recordings of other files are kept."""
        try:
            parts = [
                json.loads(files.read(os.path.join(self._folder, name)) or b"")
                for name in files.names(self._folder)
            ]
        except ValueError:
            return Recorded(0, "pytest was stopped while it wrote its recording")
        if not parts:
            return Recorded(0, "no pytest run ended with the recorder loaded")
        with CodeIndex(self._workspace) as index:
            graph = Graph(index)
            if _sources(graph) != self._before:
                return Recorded(0, "source files changed during the run")
            rows = list(_rows(Traces(graph), parts))
        with closing(_open(self._workspace)) as store, store.transaction():
            store.run_many("REPLACE INTO trace VALUES (?,?,?,?,?)", rows)
        return Recorded(len(rows), "" if rows else "no test file ran all of its tests")


@contextmanager
def record(
    workspace: Workspace, environment: Mapping[str, str] = os.environ
) -> Iterator[Recording]:
    with tempfile.TemporaryDirectory(prefix="agentix-record-") as folder:
        yield Recording(workspace, folder, environment)


class Traces:
    """The stored recordings, judged against the code as it is now."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.symbols = cache(graph.index.stored_symbols)
        self._hashes = cache(self._hashes_of)
        self._setup = sorted(
            f[:2] for f in graph.files.values() if file_roles.is_configuration(f.path)
        )
        with closing(_open(graph.index.workspace)) as store:
            rows = store.rows("SELECT * FROM trace")
        loads = cache(json.loads)  # The test files of one run have the same shared part.
        self.by_test = {
            test: Trace(loads(own), loads(shared), bool(unseen), fingerprint)
            for test, own, shared, unseen, fingerprint in rows
            if test in graph.files
        }

    def holds(self, test: str) -> bool:
        """A test takes the same path as long as nothing that it ran, loaded or read has changed."""
        trace = self.by_test[test]
        return trace.fingerprint == self.fingerprint(test, trace.own, trace.shared)

    def fingerprint(self, test: str, own: Ran, shared: Ran) -> str:
        known = self.graph.files
        loaded = self.graph.dependencies(test, *own)
        parts: list[object] = [self._setup, known[test].hash]
        for path in sorted(loaded):
            names = sorted({*own.get(path, ()), *shared.get(path, ())})
            hashes = [self._hashes(path).get(name) for name in names]
            parts.append((path, known[path].frame if path in known else None, hashes))
        return digest(repr(parts))

    def _hashes_of(self, path: str) -> dict[str, list[str]]:
        return function_hashes(self.symbols(path))


def outermost_functions(symbols: Iterable[Symbol]) -> Iterator[Symbol]:
    end = 0
    for symbol in symbols:
        if symbol.kind in CALLABLE and symbol.end_line > end:
            end = symbol.end_line
            yield symbol


def function_hashes(symbols: Iterable[Symbol]) -> dict[str, list[str]]:
    """A name can have several, such as a property's getter and setter."""
    hashes = defaultdict(list)
    for symbol in outermost_functions(symbols):
        hashes[symbol.name].append(symbol.hash)
    return dict(hashes)


def _rows(traces: Traces, parts: list[dict[str, Any]]) -> Iterator[tuple[Any, ...]]:
    """Under xdist, each process writes a part, and a file's tests may be spread over them."""
    by_test = defaultdict(list)
    for part in parts:
        for test, seen in part.items():
            by_test[test].append(seen)
    shared = _ran(traces, by_test.pop(_SHARED))
    for test, seen in by_test.items():
        collected, finished = (
            {n for each in seen for n in each[key]} for key in ("collected", "finished")
        )
        if collected <= finished and test in traces.graph.files:
            own, unseen = _ran(traces, seen), any(each["unseen"] for each in seen)
            yield (
                test,
                json.dumps(own),
                json.dumps(shared),
                unseen,
                traces.fingerprint(test, own, shared),
            )


def _ran(traces: Traces, seen: list[dict[str, Any]]) -> Ran:
    lines: dict[str, set[int]] = defaultdict(set)
    for each in seen:
        for path, numbers in (*each["ran"].items(), *((path, ()) for path in each["read"])):
            lines[path].update(numbers)
    return {
        path: sorted(
            {
                function.name
                for function in outermost_functions(traces.symbols(path))
                if not numbers.isdisjoint(range(function.start_line, function.end_line + 1))
            }
        )
        for path, numbers in sorted(lines.items())
        if path in traces.graph.files
    }


def _sources(graph: Graph) -> list[Any]:
    """With line numbers, which are what the recorder reports."""
    python = "WHERE path LIKE '%.py' ORDER BY 1, 2"
    rows = graph.index.cache.rows
    return [
        rows(f"SELECT path, hash FROM file {python}"),
        rows(f"SELECT path, start_line, end_line FROM symbol {python}"),
    ]


def _open(workspace: Workspace) -> Store:
    return open_cache(workspace.project.cache("recordings.db"), _SCHEMA)
