"""Files in which a runner's settings make it find tests, whatever those files are called."""

import os
import re

from agentix import files, git
from agentix.gates.plan import Check
from agentix.project import Project

_PYTEST = r"(?:^|/)(?:\.?pytest\.(?:ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini)$"
_JEST = r"(?:^|/)(?:package\.json|jest\.config\.\w+)$"
_VITEST = r"(?:^|/)vite(?:st)?\.[\w.]+$"
_CALL = r"^[[:space:]]*(describe|it|test)(\.[a-z]+)*\("
_JAVASCRIPT = ("*.[jt]s", "*.[jt]sx", "*.[cm][jt]s")
# For each runner: its files of settings, a setting, and how and where a test then shows.
_WAYS = {
    "pytest": (
        (_PYTEST, "python_files", r"^[[:space:]]*(async )?def test", ("*.py",)),
        (_PYTEST, "--doctest-", r"^[[:space:]]*>>> ", ()),
    ),
    "jest": ((_JEST, "testMatch|testRegex", _CALL, _JAVASCRIPT),),
    "vitest": ((_VITEST, r"\binclude", _CALL, _JAVASCRIPT),),
}


def holding_tests(project: Project, check: Check) -> set[str]:
    """Empty where the runner goes by the usual names alone."""
    if check.runner not in _WAYS:
        return set()
    paths, found = git.listed_files(project.root), set()
    for settings, setting, mark, where in _WAYS[check.runner]:
        named = filter(re.compile(settings).search, paths)
        texts = (files.read(os.path.join(project.root, path)) or b"" for path in named)
        if re.search(setting.encode(), b"\n".join((check.command.encode(), *texts))):
            asking = ("grep", "-lzIE", "--untracked", "-e", mark, "--", *where)
            found.update(git.records(git.run(project.root, *asking, accept=(0, 1))))
    return found
