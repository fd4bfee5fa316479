"""Tests that a runner's settings make it find in files that are not known as test files."""

import os
import re
from typing import NamedTuple

from agentix import files, git
from agentix.code.graph import Graph


class _Way(NamedTuple):
    family: str
    settings: str  # Matches the paths of the files that may hold the setting.
    setting: bytes
    mark: str  # How a test then shows, for `git grep -E`.
    where: tuple[str, ...]


_PYTEST = r"(?:^|/)(?:\.?pytest\.(?:ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini)$"
_JEST = r"(?:^|/)(?:package\.json|jest\.config\.\w+)$"
_VITEST = r"(?:^|/)vite(?:st)?\.[\w.]+$"
_PROMPT = r"^[[:space:]]*>>> "
_CALL = r"^[[:space:]]*(describe|it|test)(\.[a-z]+)*\(|import\.meta\.vitest"
_SCRIPTS = ("*.[jt]s", "*.[jt]sx", "*.[cm][jt]s")
_WAYS = (
    _Way("python", _PYTEST, b"python_files", r"^[[:space:]]*(async )?def test", ("*.py",)),
    _Way("python", _PYTEST, b"--doctest-modules", _PROMPT, ("*.py",)),
    _Way("python", _PYTEST, b"--doctest-glob", _PROMPT, (":!*.py",)),
    _Way("javascript", _JEST, b"testMatch|testRegex", _CALL, _SCRIPTS),
    _Way("javascript", _VITEST, rb"\binclude", _CALL, _SCRIPTS),
)


def stray_tests(graph: Graph) -> dict[str, str]:
    """Each such file, with the family of the code that it may test."""
    root = graph.index.root
    found: dict[str, str] = {}
    command = (graph.index.workspace.settings.checks.test or "").encode()
    for way in _WAYS:
        named = filter(re.compile(way.settings).search, graph.files)
        texts = (files.read(os.path.join(root, path)) or b"" for path in named)
        if re.search(way.setting, b"\n".join((command, *texts))):
            asking = ("grep", "-lzIE", "--untracked", "-e", way.mark, "--", *way.where)
            holding = git.records(git.run(root, *asking, accept=(0, 1)))
            found |= {path: way.family for path in holding if path not in graph.tests}
    return found
