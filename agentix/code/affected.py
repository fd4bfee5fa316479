"""Which tests a change can break. The import closure is the safe set; a recording narrows it."""

import os
import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agentix.code import changes, discovery, file_roles, languages, links
from agentix.code.changes import Change
from agentix.code.graph import Graph, family
from agentix.code.index import CodeIndex
from agentix.code.layout import Layout
from agentix.code.recording import Traces
from agentix.errors import BadInput, Status
from agentix.workspace import Workspace

_MAX_REASONS = 20


class Affected(NamedTuple):
    tests: list[str]
    total: int
    of: int  # Test files in the project.
    command: str  # For a shell at the worktree's root. Empty if there is nothing to run.
    commands: list[list[str]]  # The same, one list of arguments for each runner.
    widened: list[str]  # Why there are more tests than the imports or the recording alone give.
    narrowed: bool  # A recording left some out.
    everything: bool  # The change cannot be traced, so run the project's whole suite.
    rest: str = ""  # After a limit, the command that lists all tests and how to run them.

    @property
    def status(self) -> Status:
        return Status.OK if self.total or self.everything else Status.NO_RESULTS


def affected(
    workspace: Workspace, targets: Sequence[str] = (), *, since: str | None = None
) -> Affected:
    """Targets are `PATH` or `PATH::name` from the worktree's root. A path may have been deleted."""
    if since is not None:
        targets = [*targets, *changes.paths_since(workspace.project.root, since)]
    root = workspace.project.root
    with CodeIndex(workspace) as index:
        named = [t for t in targets if "::" not in t and not os.path.lexists(os.path.join(root, t))]
        graph = Graph(index, named)
        return select(graph, changes.of_targets(graph, targets, since or "HEAD"))


def asked(
    workspace: Workspace, targets: Sequence[str], *, since: str | None, limit: int | None
) -> Affected:
    """For targets that someone typed, where a mistake must not read as "no tests to run"."""
    if not targets and since is None:
        since = "HEAD"
    root = workspace.project.root
    for path in (target.partition("::")[0] for target in targets):
        there = os.path.lexists(os.path.join(root, path))
        if os.path.isabs(path) or not (there or changes.was_tracked(root, path)):
            raise BadInput(f"There is no file {path} in {root}, and git knows of none.")
    result = affected(workspace, targets, since=since)
    if limit is None or result.total <= limit:
        return result
    # The command names every test, so it is as long as the list.
    whole = ["agentix", "code", "affected", *targets, *(["--since", since] if since else [])]
    return result._replace(
        tests=result.tests[:limit], command="", commands=[], rest=shlex.join(whole)
    )


def dependencies(workspace: Workspace, tests: Iterable[str]) -> dict[str, set[str]]:
    """For each test file, the other files that it imports, directly or not, or was seen to use."""
    with CodeIndex(workspace) as index:
        graph = Graph(index)
        traces = Traces(graph).by_test
        return {
            test: graph.dependencies(test, *(traces[test].own if test in traces else ())).keys()
            - {test}
            for test in tests
        }


def select(graph: Graph, changed: Iterable[Change]) -> Affected:
    layout = links.layout_of(graph.index)
    selection = _Selection(graph, layout)
    for change in changed:
        selection.add(change)
    tests = sorted(graph.tests if selection.everything else selection.tests)
    by_family = defaultdict(list)
    for test in tests:
        by_family[family(test)].append(test)
    commands = [
        command
        for paths in by_family.values()
        if (language := languages.of(paths[0]))
        for command in language.commands(layout, [f"./{p}" if p[0] in "-@" else p for p in paths])
    ]
    reasons = list(selection.reasons)
    if len(reasons) > _MAX_REASONS:
        reasons[_MAX_REASONS:] = [f"and {len(reasons) - _MAX_REASONS} more reasons"]
    return Affected(
        tests,
        len(tests),
        len(graph.tests),
        " && ".join(map(shlex.join, commands)),
        commands,
        reasons,
        not selection.spared <= set(tests),
        selection.everything,
    )


class _Selection:
    def __init__(self, graph: Graph, layout: Layout) -> None:
        self.tests: set[str] = set()
        self.spared: set[str] = set()
        self.reasons: dict[str, None] = {}
        self.everything = False
        self._graph, self._traces = graph, Traces(graph)
        self._strays = discovery.stray_tests(graph)
        self._aliased = discovery.alias_targets(graph, layout)
        self._settled: set[str] = set()  # Every test that imports one of these is selected.
        self._holds: dict[str, bool] = {}
        self._doubts: dict[str, dict[str, str]] = {}

    def add(self, change: Change) -> None:
        graph, path = self._graph, change.path
        is_code = bool(languages.name_of(path))
        if not path.isprintable():
            return self._widen_fully(f"{path!r} has a name that the index does not take")
        if file_roles.is_configuration(path):
            return self._widen_fully(f"{path} is configuration")
        if not (is_code or path in graph.importers or file_roles.is_document(path)):
            return self._widen_fully(f"{path} is not traced by imports, so any test may read it")
        for stray, tested in self._strays.items():
            if stray == path or (is_code and tested == family(path)):
                return self._widen_fully(f"{stray} holds tests, but is not known as a test file")
        return None if self.everything else self._trace(change, is_code)

    def _trace(self, change: Change, is_code: bool) -> None:
        graph, path = self._graph, change.path
        users = [test for test, trace in self._traces.by_test.items() if path in trace.own]
        dependants = graph.dependants(path, without=self._settled).keys()
        if target := min(dependants & self._aliased.keys(), default=""):
            self._widen_fully(f"{self._aliased[target]} makes {target} stand for a name")
        if not self._traces.by_test:
            self._settled |= dependants
        importing = graph.tests & dependants
        kin = family(path) or family(graph.importers.get(path, [""])[0])
        doubted = self._doubted(kin) if kin else {}
        for test in sorted({*importing, *doubted, *users} - self.tests):
            reached = test in importing or test in users
            needed, reason = self._judge(test, change) if is_code and test != path else (True, "")
            if not needed:
                self.spared.add(test)
                continue
            self.tests.add(test)
            if reason := reason if reached else doubted[test]:
                self.reasons[reason] = None

    def _judge(self, test: str, change: Change) -> tuple[bool, str]:
        """Whether a test that may depend on the change must run, and why if it was not seen to."""
        if not (trace := self._traces.by_test.get(test)):
            recorded = self._traces.by_test and family(test) == "python"
            return True, f"{test} has no recording" if recorded else ""
        if not change.functions:
            return True, f"{change.path} {change.why_whole}"
        if change.functions.intersection(trace.own.get(change.path, ())):
            return True, ""
        if shared := change.functions.intersection(trace.shared.get(change.path, ())):
            return True, f"{change.path}::{min(shared)} runs once for all tests, as on import"
        if trace.unseen:
            return True, f"{test} runs code where the recording cannot see it"
        if test not in self._holds:
            self._holds[test] = self._traces.holds(test)
        return not self._holds[test], f"the recording of {test} is stale"

    def _doubted(self, wanted: str) -> dict[str, str]:
        """The tests that may reach any file of a family, each with the reason."""
        if wanted not in self._doubts:
            graph = self._graph
            causes = {**graph.framework_users, **{g.path: g.reason for g in reversed(graph.gaps)}}
            causes = {path: cause for path, cause in causes.items() if family(path) == wanted}
            starters = [  # A process can run code of any language.
                path
                for path in graph.process_starters
                if path in graph.tests or file_roles.is_among_tests(path)
            ]
            starters += [test for test, trace in self._traces.by_test.items() if trace.unseen]
            causes |= {path: f"{path} starts other processes" for path in starters}
            for path, step in graph.dependants(*causes).items():
                causes[path] = causes[step] if step else causes[path]
            self._doubts[wanted] = {test: causes[test] for test in graph.tests & causes.keys()}
        return self._doubts[wanted]

    def _widen_fully(self, reason: str) -> None:
        self.everything = True
        self.reasons = {reason: None, **self.reasons}
