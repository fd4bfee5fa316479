"""Tests that a project keeps out of a run without the output saying so."""

from collections.abc import Sequence

from agentix import git
from agentix.checks.paths import is_test
from agentix.code.folders import Folder
from agentix.code.languages.python_tests import any_ignored, are_searched
from agentix.gates.detection import JAVASCRIPT
from agentix.gates.plan import Check
from agentix.project import Project

_ONLY = r"(^[[:space:]]*|describe|context|suite|it|specify|test)\.only[[:space:]]*\("
_COMMENT = r"^[[:space:]]*(//|/?\*)"


def may_leave_out(project: Project, check: Check, tests: Sequence[str]) -> bool:
    """Whether pytest's settings exclude one of these files. Named outright, it would run."""
    if check.runner != "pytest" or not tests:
        return False
    folder = Folder(project.root, check.folder)
    reached = bool(check.targets) or are_searched(folder, tests)
    return not reached or any_ignored(folder, check.command, tests)


def focused(project: Project) -> list[str]:
    """The files with a `.only`, for which Mocha drops every other test of the run."""
    asking = ("grep", "-lzIE", "--untracked", "-e", _ONLY, "--and", "--not", "-e", _COMMENT, "--")
    found = git.run(project.root, *asking, *(f"*{each}" for each in JAVASCRIPT), accept=(0, 1))
    return [path for path in git.records(found) if is_test(path) and "fixtures/" not in path]
