"""Tests that a project keeps out of a run without the output saying so."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatch

from agentix import git
from agentix.gates.detection import JAVASCRIPT, Folder
from agentix.gates.plan import Check
from agentix.project import Project

PYTEST_SETTINGS = (
    "pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
)
_WORD = r"[^\s,\"'\[\]]+"


def may_leave_out(project: Project, check: Check, tests: Sequence[str]) -> bool:
    """Whether pytest's settings exclude one of these files. Named outright, it would run."""
    if check.runner != "pytest" or not tests:
        return False
    settings = Folder(project.root, check.folder).text(*PYTEST_SETTINGS)
    text = f"{check.command}\n{settings.decode(errors='replace')}"
    wanted = [] if check.targets else _listed(text, "testpaths")
    unwanted = re.findall(rf"--ignore(?:-glob)?[=\s,\"']+({_WORD})", text)
    unwanted += [each for name in _listed(text, "norecursedirs") for each in (name, f"*/{name}")]
    paths = check.from_folder(tests)
    return any(_under(path, unwanted) or (wanted and not _under(path, wanted)) for path in paths)


def focused(project: Project) -> list[str]:
    """The files with a `.only`, for which Mocha drops every other test of the run."""
    only = r"^[[:space:]]*(describe|context|suite|it|specify|test)\.only\("
    asking = ("grep", "-lzIE", "--untracked", only, "--", *(f"*{each}" for each in JAVASCRIPT))
    paths = git.records(git.run(project.root, *asking, accept=(0, 1)))
    return [path for path in paths if "fixtures/" not in path]


def _listed(text: str, key: str) -> list[str]:
    """The words of a TOML array, or of an INI value with its indented lines."""
    values = re.findall(rf"(?m)^\s*{key}\s*=[ \t]*(\[[^\]]*|.*(?:\n[ \t]+.*)*)", text)
    return re.findall(_WORD, " ".join(values))


def _under(path: str, globs: list[str]) -> bool:
    places = map(os.path.normpath, globs)
    return any(each == "." or fnmatch(f"{path}/", f"{each}/*") for each in places)
