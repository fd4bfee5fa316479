"""Python's test runners: in which folder they start, what they leave out, and their commands."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatch

from agentix.code.folders import Folder
from agentix.code.layout import Layout, parent

MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "pytest.ini", "manage.py")
SETTINGS = ("pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
_WORD = r"[^\s,\"'\[\]]+"


def runner(folder: Folder) -> list[str]:
    import shutil  # Hooks load this module to parse Python, and look for no tool.

    pytest, python = folder.tool("pytest"), folder.tool("python") or "python3"
    named = folder.has("pytest.ini") or "pytest" in folder.text(*SETTINGS)
    if folder.has("manage.py") and not named:
        return [python, "manage.py", "test"]
    if not pytest:
        return [python, "-m", "pytest" if named else "unittest"]
    places = {os.path.dirname(t if "/" in t else shutil.which(t) or "") for t in (pytest, python)}
    # As a module where both are of one environment, so that the project's root is on the path.
    return [python, "-m", "pytest"] if len(places) == 1 else [pytest]


def covers(outer: Folder, inner: Folder, place: str) -> bool:
    configured = re.search(r"(?m)^\[(?:tool[.:])?pytest", inner.text(*SETTINGS))
    own = configured or inner.has("pytest.ini", "manage.py")
    return outer.has(*MANIFESTS) and not own and are_searched(outer, [place])


def are_searched(folder: Folder, paths: Iterable[str]) -> bool:
    """Whether a pytest that is given no paths comes by all of these."""
    wanted = _listed(folder.text(*SETTINGS), "testpaths")
    return not wanted or all(_under(folder.inside(path), wanted) for path in paths)


def any_ignored(folder: Folder, command: str, paths: Iterable[str]) -> bool:
    text = f"{command}\n{folder.text(*SETTINGS)}"
    unwanted = re.findall(rf"--ignore(?:-glob)?[=\s,\"']+({_WORD})", text)
    unwanted += [each for name in _listed(text, "norecursedirs") for each in (name, f"*/{name}")]
    return any(_under(folder.inside(path), unwanted) for path in paths)


def commands(layout: Layout, tests: list[str]) -> list[list[str]]:
    top, projects = Folder(layout.root), defaultdict(list)
    homes = {each: top.at(each).owner(MANIFESTS, covers).path for each in set(map(parent, tests))}
    for test in tests:
        projects[homes[parent(test)]].append(test)
    found = []
    for home in map(top.at, sorted(projects)):
        paths = projects[home.path]
        command, names = runner(home), list(map(home.inside, paths))
        if "manage.py" in command:  # It takes modules, and refuses files.
            names = [name.removesuffix(".py").replace("/", ".") for name in names]
        elif "unittest" in command:  # The caller's shell may have a pytest that ours lacks.
            command = ["pytest"]
        found.append([*(["env", "-C", home.path] if home.path else []), *command, *names])
    return found


def _listed(text: str, key: str) -> list[str]:
    """The words of a TOML array, or of an INI value with its indented lines."""
    values = re.findall(rf"(?m)^\s*{key}\s*=[ \t]*(\[[^\]]*|.*(?:\n[ \t]+.*)*)", text)
    return re.findall(_WORD, " ".join(values))


def _under(path: str, globs: list[str]) -> bool:
    places = map(os.path.normpath, globs)
    return any(each == "." or fnmatch(f"{path}/", f"{each}/*") for each in places)
