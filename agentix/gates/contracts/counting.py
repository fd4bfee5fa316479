"""What a run of tests adds to contracts. It reads the files as the run's snapshot has them."""

import hashlib
import os
from collections.abc import Iterable, Mapping

from agentix import files, git
from agentix.activity import Snapshot
from agentix.capture import snapshot as snapshots
from agentix.checks.commands import Sort
from agentix.checks.result import within
from agentix.gates import kinds, selection, testcases
from agentix.gates.change import text_of
from agentix.gates.contracts.book import Book, Ended, Row, Sighting, Tally
from agentix.gates.contracts.naming import Names
from agentix.gates.plan import ENDINGS
from agentix.gates.runs import Run
from agentix.gates.testcases import Declared
from agentix.workspace import Workspace

_FEW_RUNS = 5


def counts(run: Run) -> bool:
    listed = run.snapshot is not None and snapshots.UNLISTED not in run.snapshot.changed
    known = run.result.sort is Sort.TEST and run.result.runner in ENDINGS
    return known and listed and not run.doubt


def catch_up(workspace: Workspace, book: Book, runs: Iterable[Run]) -> list[Tally]:
    """Apply runs to a book in memory. Gives their tallies, for a caller that will store them."""
    counted = list(filter(counts, runs))
    counter, tallies = _Counter(workspace, backlog=len(counted) > _FEW_RUNS), []
    for run in counted:
        try:
            tallies.append(counter.tally(run, book.rows))
        except git.GitError:
            continue  # Its commit is gone, so nothing tells which tests it had.
        book.apply(tallies[-1])
    return tallies


def in_scope(run: Run, id: str) -> bool:
    targets = run.selected or run.result.scope.targets
    dotted = id.replace(".py::", ".").replace("::", ".").replace("/", ".")
    folder = run.result.scope.folder
    if not id.partition("::")[0].endswith(ENDINGS.get(run.result.runner, ())):
        return False
    if folder:
        return any(
            within(id, os.path.join(folder, target).rstrip("/")) for target in targets or ("",)
        )
    return not targets or any(within(id, target) or within(dotted, target) for target in targets)


def _is_partial(run: Run) -> bool:
    """Whether it may have run only some cases of a test. A script's own name is no such filter."""
    targets, filters, _ = run.result.scope
    picks = any(word.startswith("-") or word == "deselected" for word in filters)
    return not run.check and (picks or any("[" in target for target in targets))


class _Counter:
    """For a few runs in a row, which mostly share their files."""

    def __init__(self, workspace: Workspace, *, backlog: bool) -> None:
        self._workspace, self._backlog = workspace, backlog
        self._trees: dict[str, dict[str, str]] = {"": {}}
        self._declared: dict[tuple[str, str], tuple[Declared, ...]] = {}
        self._depends: dict[str, list[str]] = {}

    def tally(self, run: Run, rows: Mapping[str, Row]) -> Tally:
        assert run.snapshot
        blobs = self._blobs(run.snapshot)
        endings = ENDINGS[run.result.runner]
        paths = [p for p in blobs if p.endswith(endings) and testcases.may_hold_tests(p)]
        targets = run.selected or run.result.scope.targets
        if targets and run.result.runner == "pytest" and not run.result.scope.folder:
            paths = [p for p in paths if any(within(p, t) or within(t, p) for t in targets)]
        tests = [test for test in self._tests(paths, blobs) if in_scope(run, test.id)]
        ended = _outcomes(run, tests)
        versions = self._versions({test.path for test in tests if test.id in ended}, blobs)
        sightings = [
            Sighting(test.id, test.sketch, ended[test.id], versions[test.path])
            for test in tests
            if test.id in ended
        ]
        arrived = [test for test in tests if test.id not in rows]
        moves = self._moves(arrived, rows, blobs)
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
        return {id: test.id for id, test in testcases.successors(gone, arrived).items()}

    def _blobs(self, snapshot: Snapshot) -> dict[str, str]:
        if snapshot.head not in self._trees:
            root = self._workspace.project.root
            self._trees[snapshot.head] = dict(snapshots.tree(root, snapshot.head))
        blobs = self._trees[snapshot.head] | {file.path: file.blob for file in snapshot.changed}
        return {path: blob for path, blob in blobs.items() if blob}

    def _tests(self, paths: Iterable[str], blobs: dict[str, str]) -> list[Declared]:
        wanted = [(path, blobs[path]) for path in sorted(paths)]
        if new := [entry for entry in wanted if entry not in self._declared]:
            contents = git.read_blobs(self._workspace.project.root, {blob for _, blob in new})
            for path, blob in new:
                source = (
                    text_of(contents[blob]) if blob in contents else self._uncommitted(path, blob)
                )
                self._declared[path, blob] = testcases.declared(path, source)
        return [test for entry in wanted for test in self._declared[entry]]

    def _uncommitted(self, path: str, blob: str) -> str:
        content = files.read(os.path.join(self._workspace.project.root, path)) or b""
        if snapshots.blob_id(content, "sha256" if len(blob) == 64 else "sha1") == blob:
            return text_of(content)
        kept = self._workspace.store.value("SELECT text FROM blob WHERE id = ?", blob)
        return text_of(content) if kept is None else str(kept)

    def _versions(self, paths: set[str], blobs: dict[str, str]) -> dict[str, str]:
        """For each test file, a digest of the product's code that it depends on."""
        if unknown := paths - self._depends.keys():
            if self._backlog:  # Each question loads the graph, so ask about every test at once.
                unknown |= set(filter(testcases.may_hold_tests, blobs)) - self._depends.keys()
            self._depends |= selection.dependencies(self._workspace, sorted(unknown))
        sources = {path: blobs[path] for path in sorted(blobs) if kinds.is_source(path)}
        versions = {}
        for path in paths:
            # A test that imports nothing of the project may run any of it as a program.
            used = [p for p in self._depends[path] if p in sources] or sources
            text = " ".join(sources[each] for each in used)
            versions[path] = hashlib.sha256(text.encode()).hexdigest()[:8]
        return versions


def _outcomes(run: Run, tests: list[Declared]) -> dict[str, Ended | None]:
    result, names = run.result, Names(tests)
    ended: dict[str, Ended | None] = {}
    partial = _is_partial(run)
    for outcome, printed in ((Ended.SKIPPED, result.skipping), (Ended.PASSED, result.passing)):
        for name in () if partial else printed:
            fitting = names.find(name)
            # A name that two tests share tells about both only if nothing went wrong anywhere.
            if len(fitting) == 1 or not (result.failures or result.skipped):
                ended |= dict.fromkeys((test.id for test in fitting), outcome)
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
