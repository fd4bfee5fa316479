"""Test files that a project keeps out of its pytest run. Named outright, they would run."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatch

from agentix.gates.detection import Folder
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
    if check.runner != "pytest" or not tests:
        return False
    settings = Folder(project.root, check.folder).text(*PYTEST_SETTINGS)
    text = f"{check.command}\n{settings.decode(errors='replace')}"
    wanted = [] if check.targets else _listed(text, "testpaths")
    unwanted = re.findall(rf"--ignore(?:-glob)?[=\s,\"']+({_WORD})", text)
    unwanted += [each for name in _listed(text, "norecursedirs") for each in (name, f"*/{name}")]
    paths = check.from_folder(tests)
    return any(_under(path, unwanted) or (wanted and not _under(path, wanted)) for path in paths)


def _listed(text: str, key: str) -> list[str]:
    """The words of a TOML array, or of an INI value with its indented lines."""
    values = re.findall(rf"(?m)^\s*{key}\s*=[ \t]*(\[[^\]]*|.*(?:\n[ \t]+.*)*)", text)
    return re.findall(_WORD, " ".join(values))


def _under(path: str, globs: list[str]) -> bool:
    places = map(os.path.normpath, globs)
    return any(each == "." or fnmatch(f"{path}/", f"{each}/*") for each in places)
