"""Which file depends on which, and where that is not known."""

import json
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from agentix.code import languages, links
from agentix.code.index import CodeIndex
from agentix.code.languages.contract import Language, Mode
from agentix.code.reading import Reading
from agentix.code.symbols import Symbol
from agentix.errors import BadInput

_FOREIGN = (".vue", ".svelte", ".astro", ".mdx", ".pyx")  # Code that is imported, but not parsed.


class File(NamedTuple):
    path: str
    hash: str
    frame: str
    reading: str
    has_tests: bool


class Edge(NamedTuple):
    source: str
    target: str
    line: int  # 0 where no statement asks for it.
    mode: str


class GapKind(StrEnum):
    UNRESOLVED = "unresolved"
    COMPUTED = "computed"
    PARTIAL = "partial"
    UNREAD = "unread"
    FOREIGN = "foreign"


class Gap(NamedTuple):
    """A reason why a file may depend on more than its edges show."""

    path: str
    line: int
    kind: GapKind
    module: str = ""

    @property
    def reason(self) -> str:
        return {
            GapKind.UNRESOLVED: f"{self.path}:{self.line} imports {self.module}, which is missing",
            GapKind.COMPUTED: f"{self.path}:{self.line} imports a name that is made at run time",
            GapKind.PARTIAL: f"{self.path} has syntax that could not be parsed",
            GapKind.UNREAD: f"{self.path} is private, binary or too large to parse",
            GapKind.FOREIGN: f"{self.path}:{self.line} imports {self.module}, which is not parsed",
        }[self.kind]


class Target(NamedTuple):
    path: str
    symbol: Symbol | None = None

    def __str__(self) -> str:
        return f"{self.path}::{self.symbol.name}" if self.symbol else self.path


class Graph:
    """The worktree as it is when this is made. Those `named` that are gone keep their importers."""

    def __init__(self, index: CodeIndex, named: Iterable[str] = ()) -> None:
        index.sweep()
        self.index = index
        with index.cache.transaction():  # No other process may unlink a file in between.
            links.catch_up(index)
            rows = index.cache.rows("SELECT path, hash, frame, reading, has_tests FROM file")
            linked = index.cache.rows("SELECT path, edges, gaps FROM link")
        self.files = {row[0]: File(*row) for row in rows}
        if deleted := set(filter(str.isprintable, named)) - self.files.keys():
            linked += [each[:3] for each in links.as_if_present(index, deleted)]
        self._edges = {path: json.loads(edges) for path, edges, _ in linked}
        self._gaps = {path: gaps for path, _, gaps in linked if gaps != "[]"}
        self.imports = {path: [edge[0] for edge in each] for path, each in self._edges.items()}

    @cached_property
    def importers(self) -> dict[str, list[str]]:
        importers = defaultdict(list)
        for source in sorted(self.imports):
            for target in self.imports[source]:
                importers[target].append(source)
        return dict(importers)

    @cached_property
    def tests(self) -> set[str]:
        return self.pure_tests | {path for path, file in self.files.items() if file.has_tests}

    @cached_property
    def pure_tests(self) -> set[str]:
        """Without source files that also hold their own tests, as Rust's do."""
        also = matching(self.index.workspace.settings.code.tests, self.imports)
        return also | set(filter(languages.is_test_file, self.imports))

    @cached_property
    def gaps(self) -> list[Gap]:
        gaps = [
            Gap(
                path,
                line,
                GapKind.COMPUTED if mode == Mode.COMPUTED else GapKind.UNRESOLVED,
                module,
            )
            for path, stored in self._gaps.items()
            for line, module, mode in json.loads(stored)
        ]
        for file in self.files.values():
            if file.reading != Reading.WHOLE and file.path in self.imports:
                gaps.append(Gap(file.path, 0, GapKind(file.reading)))
        for path in (path for path in self.files if path.endswith(_FOREIGN)):
            edges = (e for source in self.importers.get(path, ()) for e in self.edges(source))
            gaps += [
                Gap(e.source, e.line, GapKind.FOREIGN, path) for e in edges if e.target == path
            ]
        return sorted(gaps)

    @cached_property
    def framework_users(self) -> dict[str, str]:
        """Files through which a framework can load any other, each with a sentence that says so."""
        found = self._importing(lambda language: language.frameworks)
        return {path: f"{path} uses {name}, which loads code by name" for path, name in found}

    @cached_property
    def process_starters(self) -> list[str]:
        return [path for path, _ in self._importing(lambda language: language.process_starters)]

    def _importing(self, modules: Callable[[Language], Iterable[str]]) -> list[tuple[str, str]]:
        samples = {languages.name_of(path): path for path in self.imports}.values()
        names = {name for each in map(languages.of, samples) if each for name in modules(each)}
        sql = "SELECT path FROM usage WHERE instr(imports, ?)"
        rows = self.index.cache.rows
        return sorted((path, name) for name in names for (path,) in rows(sql, f'["{name}'))

    def is_test(self, target: Target) -> bool:
        """Also a symbol in the `tests` module of a source file."""
        inline = target.symbol and target.symbol.name.startswith(("tests.", "test."))
        return target.path in (self.tests if inline else self.pure_tests)

    def edges(self, source: str) -> list[Edge]:
        return [Edge(source, *edge) for edge in self._edges.get(source, ())]

    def dependencies(self, *paths: str) -> dict[str, str]:
        """These files and all that they import, each with the file that leads to it."""
        return _reach(self.imports, paths)

    def dependants(self, *paths: str, without: Container[str] = ()) -> dict[str, str]:
        """These files and all that import them, the nearest first, each with the next step back."""
        return _reach(self.importers, paths, without)

    def require(self, place: str) -> None:
        if place != "." and not any(is_under(path, place) for path in self.files):
            raise BadInput(f"The index has no file or folder {place}.")

    def target(self, given: str) -> Target:
        """`PATH`, `PATH::qualified.name`, or the end of that name where only one symbol has it."""
        path, _, name = given.partition("::")
        if path not in self.files:
            raise BadInput(
                f"The index has no file {path}. To search by name, use `agentix code find`."
            )
        if not name:
            return Target(path)
        symbols = self.index.stored_symbols(path)
        found = [s for s in symbols if s.name == name] or [
            s for s in symbols if s.name.endswith(f".{name}")
        ]
        if len(names := {symbol.name for symbol in found}) != 1:
            problem = f"several symbols that end in {name}" if names else f"no symbol {name}"
            raise BadInput(f"{path} has {problem}. See `agentix code symbols {path}`.")
        return Target(path, found[-1])


def is_under(path: str, place: str) -> bool:
    return place in (".", path) or path.startswith(f"{place}/")


def family(path: str) -> str:
    return language.family if (language := languages.of(path)) else ""


def matching(globs: list[str], paths: Iterable[str]) -> set[str]:
    """Globs are read as in .gitignore."""
    if not globs:
        return set()
    from pathspec import GitIgnoreSpec

    return set(filter(GitIgnoreSpec.from_lines(globs).match_file, paths))


def _reach(
    neighbours: Mapping[str, list[str]], starts: Iterable[str], without: Container[str] = ()
) -> dict[str, str]:
    reached = dict.fromkeys(starts, "")
    queue = list(reached)
    for path in queue:
        for other in neighbours.get(path, ()):
            if other not in reached and other not in without:
                reached[other] = path
                queue.append(other)
    return reached
