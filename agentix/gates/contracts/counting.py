"""What a run of tests adds to contracts. It reads the files as the run's snapshot has them."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple

from agentix import files, git
from agentix.activity import Snapshot
from agentix.capture import snapshot as snapshots
from agentix.checks.commands import Sort
from agentix.checks.result import DESELECTED
from agentix.gates import change, kinds, selection, testcases
from agentix.gates.change import text_of
from agentix.gates.contracts import declarations
from agentix.gates.contracts.book import Book, Ended, Row, Sighting, Tally
from agentix.gates.contracts.naming import Names
from agentix.gates.contracts.renames import successors
from agentix.gates.plan import ENDINGS
from agentix.gates.runs import Run
from agentix.gates.testcases import Declared
from agentix.workspace import Workspace

_FEW_RUNS = 5


def counts(run: Run) -> bool:
    known = run.result.sort is Sort.TEST and run.result.runner in ENDINGS
    return known and run.snapshot is not None and not run.doubt


def catch_up(workspace: Workspace, book: Book, runs: Iterable[Run]) -> list[Tally]:
    """Apply runs to a book in memory. Gives their tallies, for a caller that will store them."""
    counted = list(filter(counts, runs))
    counter, tallies = _Counter(workspace, backlog=len(counted) > _FEW_RUNS), []
    for run in counted:
        with suppress(git.GitError):  # Its commit is gone, so nothing tells which tests it had.
            if tally := counter.tally(run, book.rows):
                tallies.append(tally)
                book.apply(tally)
    return tallies


def scope_of(run: Run) -> Callable[[str], bool]:
    """Whether the run was asked for the test with some id."""
    given, _, folder = run.result.scope
    placed = (os.path.join(folder, each).rstrip("/") for each in given or [""])
    targets = set(run.selected or (placed if folder else given))
    endings = ENDINGS.get(run.result.runner, ())

    def holds(id: str) -> bool:
        if not id.partition("::")[0].endswith(endings):
            return False
        if not targets or not targets.isdisjoint(_holders(id)):
            return True
        dotted = id.replace(".py::", ".").replace("::", ".").replace("/", ".")
        return not folder and not targets.isdisjoint(_holders(dotted))

    return holds


def _holders(id: str) -> list[str]:
    """Every target that a test or a file is `within`."""
    return [id[: found.start()] for found in re.finditer(r"[/:.\[]| > |$", id)]


def _is_partial(run: Run) -> bool:
    """Whether it may have run only some cases of a test. A script's own name is no such filter."""
    targets, filters, _ = run.result.scope
    picks = any(word.startswith("-") or word == DESELECTED for word in filters)
    return not run.check and (picks or any("[" in target for target in targets))


class _Files(NamedTuple):
    """The blob of each file that matters here."""

    tests: dict[str, str]
    sources: dict[str, str]

    def updated(self, blobs: Iterable[tuple[str, str]]) -> "_Files":
        new = _Files(dict(self.tests), dict(self.sources))
        for path, blob in blobs:
            for part, belongs in zip(new, (testcases.may_hold_tests, kinds.is_source), strict=True):
                if not blob:
                    part.pop(path, None)
                elif belongs(path):
                    part[path] = blob
        return new


class _Counter:
    """For a few runs in a row, which mostly share their files."""

    def __init__(self, workspace: Workspace, *, backlog: bool) -> None:
        self._workspace, self._backlog = workspace, backlog
        self._trees: dict[str, _Files] = {"": _Files({}, {})}
        self._declared: dict[tuple[str, str], list[Declared]] = {}
        self._depends: dict[str, list[str]] = {}

    def tally(self, run: Run, rows: Mapping[str, Row]) -> Tally | None:
        assert run.snapshot
        if (tree := self._files(run.snapshot)) is None:
            return None
        paths = [path for path in tree.tests if path.endswith(ENDINGS[run.result.runner])]
        targets = run.selected or run.result.scope.targets
        if targets and run.result.runner == "pytest" and not run.result.scope.folder:
            named = {target.partition("::")[0] for target in targets}
            paths = [path for path in paths if not named.isdisjoint(_holders(path))]
        in_scope = scope_of(run)
        tests = [test for test in self._tests(paths, tree.tests) if in_scope(test.id)]
        ended = _outcomes(run, tests)
        seen = [test for test in tests if test.id in ended]
        versions = self._versions({test.path for test in seen}, tree)
        sightings = [Sighting(t.id, t.sketch, ended[t.id], versions[t.path]) for t in seen]
        moves = self._moves([test for test in tests if test.id not in rows], rows, tree.tests)
        return Tally(run.at, run.subject, run.snapshot.branch, run.is_whole, sightings, moves)

    def _moves(
        self, arrived: list[Declared], rows: Mapping[str, Row], blobs: dict[str, str]
    ) -> dict[str, str]:
        if not arrived:
            return {}
        present = {
            t.id for t in self._tests({row.path for row in rows.values()} & set(blobs), blobs)
        }
        gone = [row for id, row in rows.items() if id not in present]
        return {id: test.id for id, test in successors(gone, arrived).items()}

    def _files(self, snapshot: Snapshot) -> _Files | None:
        """A snapshot that lists only some of its changes is known while the files are still so."""
        changed = [file[:2] for file in snapshot.changed]
        if snapshots.UNLISTED in snapshot.changed:
            if self._present[:2] != snapshot[:2]:
                return None
            changed = []
            for file in change.working(self._workspace.project):
                blob = "" if file.new is None else _blob_id(file.new, snapshot.head)
                changed += [(file.old_path, ""), (file.path, blob)]
            changed.sort(key=lambda each: bool(each[1]))  # A new file may stand where one left.
        if snapshot.head not in self._trees:
            committed = snapshots.tree(self._workspace.project.root, snapshot.head)
            self._trees[snapshot.head] = self._trees[""].updated(committed)
        return self._trees[snapshot.head].updated(changed)

    @cached_property
    def _present(self) -> Snapshot:
        return snapshots.take(self._workspace.project)

    def _tests(self, paths: Iterable[str], blobs: dict[str, str]) -> list[Declared]:
        wanted = [(path, blobs[path]) for path in sorted(paths)]
        if new := dict(entry for entry in wanted if entry not in self._declared):
            contents = git.read_blobs(self._workspace.project.root, set(new.values()))
            sources = (
                (
                    path,
                    text_of(contents[blob]) if blob in contents else self._uncommitted(path, blob),
                )
                for path, blob in new.items()
            )
            self._declared |= {entry: [] for entry in new.items()}
            for test in declarations.of(self._workspace, sources):
                self._declared[test.path, new[test.path]].append(test)
        return [test for entry in wanted for test in self._declared[entry]]

    def _uncommitted(self, path: str, blob: str) -> str:
        content = files.read(os.path.join(self._workspace.project.root, path)) or b""
        if _blob_id(content, blob) == blob:
            return text_of(content)
        kept = self._workspace.store.value("SELECT text FROM blob WHERE id = ?", blob)
        return text_of(content) if kept is None else str(kept)

    def _versions(self, paths: set[str], tree: _Files) -> dict[str, str]:
        """For each test file, a digest of the product's code that it depends on."""
        if unknown := paths - self._depends.keys():
            if self._backlog:  # Each question loads the graph, so ask about every test at once.
                unknown |= tree.tests.keys() - self._depends.keys()
            self._depends |= selection.dependencies(self._workspace, sorted(unknown))
        sources = tree.sources

        @cache
        def version(*used: str) -> str:
            # A test that imports nothing of the project may run any of it as a program.
            text = " ".join(sources[each] for each in used or sorted(sources))
            return hashlib.sha256(text.encode()).hexdigest()[:8]

        return {path: version(*filter(sources.get, self._depends[path])) for path in paths}


def _blob_id(content: bytes, like: str) -> str:
    return snapshots.blob_id(content, "sha256" if len(like) == 64 else "sha1")


def _outcomes(run: Run, tests: list[Declared]) -> dict[str, Ended | None]:
    result, names = run.result, Names(tests)
    ended: dict[str, Ended | None] = {}
    partial = _is_partial(run)
    if not partial:
        skipped = [names.find(name) for name in result.skipping]
        ended |= {fitting[0].id: Ended.SKIPPED for fitting in skipped if len(fitting) == 1}
        # A name that two tests share tells about both only if each mishap of the run has a name.
        clear = result.complete and len(result.skipping) >= (result.skipped or 0)
        unsure = {test.id for fitting in skipped for test in fitting}
        for fitting in map(names.find, result.passing):
            if len(fitting) == 1 or (clear and unsure.isdisjoint(test.id for test in fitting)):
                ended |= dict.fromkeys((test.id for test in fitting), Ended.PASSED)
    placed = True
    for failure in result.failures:
        failing = names.find(failure.test, failure.file) or names.in_file(failure.test)
        ended |= dict.fromkeys((test.id for test in failing), Ended.FAILED)
        placed = placed and bool(failing)
    if result.complete and placed and not partial:
        ended |= _unnamed(run, [test for test in tests if test.id not in ended], ended)
    return ended


def _unnamed(
    run: Run, rest: list[Declared], ended: Mapping[str, Ended | None]
) -> dict[str, Ended | None]:
    """What the totals say about the tests that the output does not name."""
    result = run.result
    if len(result.passing) >= (result.passed or 0):
        sure = run.check and result.runner == "pytest" and not result.scope.filters
        return {test.id: Ended.MISSING for test in rest if sure}
    running = [test for test in rest if not test.skipped]
    if (result.passed or 0) < len(running) + sum(e is Ended.PASSED for e in ended.values()):
        return {}
    explained = (result.skipped or 0) <= len(result.skipping) + len(rest) - len(running)
    return {test.id: Ended.PASSED if explained else None for test in running}
