"""What a runner's settings make it load, where no import and no file's name shows it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agentix import git
from agentix.code.folders import Folder
from agentix.code.graph import Graph
from agentix.code.languages.node_resolution import file_at
from agentix.code.layout import Layout, join, parent


class _Way(NamedTuple):
    family: str
    settings: str  # Matches the paths of the files that may hold the setting.
    setting: str
    mark: str  # How a test then shows, for `git grep -E`.
    where: tuple[str, ...]


_PYTEST = r"(?:^|/)(?:\.?pytest\.(?:ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini)$"
_JEST = r"(?:^|/)(?:package\.json|jest\.config\.\w+)$"
_VITEST = r"(?:^|/)vite(?:st)?\.[\w.]+$"
_PROMPT = r"^[[:space:]]*>>> "
_CALL = r"^[[:space:]]*(describe|it|test)(\.[a-z]+)*\(|import\.meta\.vitest"
_SCRIPTS = ("*.[jt]s", "*.[jt]sx", "*.[cm][jt]s")
_WRITTEN_PATH = r"""["'`](?:<rootDir>)?/?([\w./-]*\w)["'`](?!\s*:)"""
_WAYS = (
    _Way("python", _PYTEST, "python_files", r"^[[:space:]]*(async )?def test", ("*.py",)),
    _Way("python", _PYTEST, "--doctest-modules", _PROMPT, ("*.py",)),
    _Way("python", _PYTEST, "--doctest-glob", _PROMPT, (":!*.py",)),
    _Way("javascript", _JEST, "testMatch|testRegex", _CALL, _SCRIPTS),
    _Way("javascript", _VITEST, r"\binclude", _CALL, _SCRIPTS),
)


def stray_tests(graph: Graph) -> dict[str, str]:
    """Each such file, with the family of the code that it may test."""
    top, candidates = Folder(graph.index.root), _may_hold_settings(graph)
    found: dict[str, str] = {}
    command = graph.index.workspace.settings.checks.test or ""
    for way in _WAYS:
        named = filter(re.compile(way.settings).search, candidates)
        if re.search(way.setting, f"{command}\n{top.text(*named)}"):
            asking = ("grep", "-lzIE", "--untracked", "-e", way.mark, "--", *way.where)
            holding = git.records(git.run(top.root, *asking, accept=(0, 1)))
            found |= {path: way.family for path in holding if path not in graph.tests}
    return found


def alias_targets(graph: Graph, layout: Layout) -> dict[str, str]:
    """The files that a runner puts in place of a name, each with the settings that say so.

    That name may also lead elsewhere, as to a package, and then leaves no gap.
    """
    found, top = {}, Folder(layout.root)
    for config in filter(re.compile(f"{_JEST}|{_VITEST}").search, _may_hold_settings(graph)):
        tables = _tables(top.text(config, *graph.imports.get(config, ())))
        for written in re.findall(_WRITTEN_PATH, "\n".join(tables)):
            base = join(parent(config), written)
            target = None if base.endswith("src") else file_at(layout, base)  # `@` is all source.
            if target and target in graph.imports:
                found[target] = config
    return found


def _may_hold_settings(graph: Graph) -> list[str]:
    """A first sieve, as patterns are slow over all files of a large project."""
    endings = (".ini", ".toml", ".cfg", "package.json")
    return [
        path for path in graph.files if path.endswith(endings) or "jest." in path or "vite" in path
    ]


def _tables(settings: str) -> Iterator[str]:
    """The text between the brackets of each."""
    for start in re.finditer(r"""(?:alias\w*|moduleNameMapper)["']?\s*[:=]\s*[{\[]""", settings):
        depth = 1
        for bracket in re.compile(r"[][{}]").finditer(settings, start.end()):
            depth += 1 if bracket[0] in "[{" else -1
            if not depth:
                yield settings[start.end() : bracket.start()]
                break
