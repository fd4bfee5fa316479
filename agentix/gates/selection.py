"""Which test files must run again, given what has changed since some starting point."""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from agentix import git
from agentix.activity import Snapshot
from agentix.capture.snapshot import UNLISTED, is_by_product
from agentix.checks.result import Failure, Verdict
from agentix.errors import BadInput
from agentix.gates import change
from agentix.gates.runs import Run
from agentix.project import Project
from agentix.workspace import Workspace


class Changed(NamedTuple):
    base: str  # A commit.
    compared: tuple[str, ...] = ()  # They were as `base` has them, so single functions may count.
    whole: tuple[str, ...] = ()  # Paths that count entirely, and `PATH::symbol`.


def asked(workspace: Workspace, targets: Sequence[str], since: str | None) -> Changed | None:
    """The scope that a caller has named, if any. Uncommitted work is always part of it."""
    if not targets and since is None:
        return None
    project = workspace.project
    base = change.commit_id(project, since or "HEAD")
    differing = [
        path
        for file in change.working(project, since or "HEAD")
        for path in {file.old_path, file.path}
    ]
    require_known(workspace, targets, differing)
    return Changed(base, tuple(differing), tuple(targets))


def require_known(
    workspace: Workspace, targets: Sequence[str], deleted: Sequence[str] = ()
) -> None:
    root = workspace.project.root
    for path in (target.partition("::")[0] for target in targets):
        if os.path.isabs(path) or not (
            path in deleted or os.path.lexists(os.path.join(root, path))
        ):
            raise BadInput(f"There is no file or folder {path} in {root}.")


def between(project: Project, then: Snapshot, now: Snapshot) -> Changed | None:
    """None where that cannot be told."""
    if UNLISTED in (*then.changed, *now.changed) or bool(then.head) != bool(now.head):
        return None
    before = {file.path: file.base for file in now.changed}
    after = {file.path: file.base for file in then.changed}
    if then.head != now.head:
        asking = "diff-tree -r -z --no-renames --no-abbrev".split()
        try:
            records = git.records(git.run(project.root, *asking, then.head, now.head))
        except git.GitError:
            return None  # The earlier commit has been pruned.
        for about, path in zip(records[::2], records[1::2], strict=True):
            before[path], after[path] = (id if id.strip("0") else "" for id in about.split()[2:4])
    dirty = {file.path: file.blob for file in then.changed}
    before |= dirty
    after |= {file.path: file.blob for file in now.changed}
    paths = [
        path for path in sorted(before) if before[path] != after[path] and not is_by_product(path)
    ]
    compared = tuple(path for path in paths if path not in dirty)
    return Changed(then.head, compared, tuple(path for path in paths if path in dirty))


def tests_for(
    workspace: Workspace, changed: Changed, earlier: Iterable[Run] = ()
) -> set[str] | None:
    """Those that the change may affect, and those that failed in `earlier`. None means all."""
    from agentix.code import affected, changes
    from agentix.code.graph import Graph
    from agentix.code.index import CodeIndex

    root = workspace.project.root
    named = [path for path in (*changed.compared, *changed.whole) if "::" not in path]
    with CodeIndex(workspace) as index:
        graph = Graph(index, [p for p in named if not os.path.lexists(os.path.join(root, p))])
        compared = changes.of_targets(graph, changed.compared, changed.base)
        selected = affected.select(
            graph, [*compared, *changes.of_targets(graph, changed.whole, "")]
        )
        red = [run.result for run in earlier if run.result.verdict is Verdict.FAIL]
        by_name = {each: _by_name(graph.tests, each) for each in {r.scope.folder for r in red}}
        failing = {_file_of(each, by_name[r.scope.folder]) for r in red for each in r.failures}
    unplaced = "" in failing or not all(
        r.failures and len(r.failures) >= (r.failed or 0) for r in red
    )
    return None if selected.everything or unplaced else {*selected.tests, *failing}


def dependencies(workspace: Workspace, tests: Sequence[str]) -> dict[str, list[str]]:
    """Empty for a file that the working tree no longer has."""
    from agentix.code import affected

    root = workspace.project.root
    present = [path for path in tests if os.path.isfile(os.path.join(root, path))]
    found = affected.dependencies(workspace, present)
    return {path: sorted(found.get(path, ())) for path in tests}


def _by_name(tests: Iterable[str], folder: str) -> dict[str, str]:
    """Test files as a runner that started in `folder` may call them."""
    start = os.path.join(folder, "")
    inside = {path.removeprefix(start): path for path in tests if path.startswith(start)}
    return inside | {name.removesuffix(".py").replace("/", "."): p for name, p in inside.items()}


def _file_of(failure: Failure, by_name: dict[str, str]) -> str:
    """A runner names the test file by the end of a path, or by the start of a dotted name."""
    paths = (failure.file, failure.test.partition("::")[0].partition(" > ")[0])
    ends = (path[cut.end() :] for path in paths for cut in re.finditer("^|/", path))
    starts = (failure.test[: cut.start()] for cut in re.finditer(r"\.|$", failure.test))
    return next(filter(None, map(by_name.get, chain(ends, starts))), "")
