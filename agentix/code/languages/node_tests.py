"""JavaScript's test runners: which files they run, what they load first, and their commands."""

import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import relpath

from agentix.code import languages
from agentix.code.languages import node_resolution
from agentix.code.layout import Layout, join, parent, upwards

_RUNNERS = {"vitest": ["vitest", "run"], "jest": ["jest", "--runTestsByPath"], "mocha": ["mocha"]}
_SET_UP = r"(?:^|/)(?:(?:vite|vitest|jest)\.(?:config|setup)|setupTests|\.mocharc)\.[cm]?[jt]sx?$"
# Without these a test would run in another setting than under the project's own script.
_LOADING_FLAG = r"(?<!\S)(--require|--import|--loader|--config|--file|-r)[ =]([\w@.][\w@./-]*)"


def is_test(path: str) -> bool:
    if path.endswith(".d.ts") or re.search(
        r"(?:^|/)_*(?:fixtures?|helpers?|support|mocks)_*/", path
    ):
        return bool(re.search(r"\.(?:test|spec)\.\w+$", path))
    return bool(re.search(r"[._-](?:test|spec)\.\w+$|(?:^|/)(?:__tests__/|test/|test\.\w+$)", path))


def implied(layout: Layout, path: str) -> Iterator[str]:
    """A runner loads its configuration and set-up files before each test."""
    for folder in upwards(parent(path)) if is_test(path) else ():
        yield from layout.once(_set_up, folder)


def _set_up(layout: Layout, folder: str) -> list[str]:
    manifest, beside = join(folder, "package.json"), layout.children(folder)
    named = [value for _, value in re.findall(_LOADING_FLAG, _script(layout, folder))]
    settings = [str(layout.setting(manifest, key, default={"": ""})) for key in ("jest", "mocha")]
    settings += [layout.text(path) for path in beside if re.search(r"\.mocharc\.[jy]\w\w+$", path)]
    named += re.findall(r"[\w.-]*[./][\w./-]*\w", " ".join(settings).replace("<rootDir>", "."))
    found = (node_resolution.file_at(layout, join(folder, name)) for name in named)
    return [
        *(path for path in beside if re.search(_SET_UP, path)),
        *(path for path in found if path and languages.name_of(path)),
    ]


def commands(layout: Layout, tests: list[str]) -> list[list[str]]:
    groups = defaultdict(list)
    for test in tests:
        groups[layout.once(_runner, parent(test))].append(test)
    found = []
    for (folder, runner), paths in groups.items():
        # Without --no, npx would download a runner that is not installed.
        command = ["npx", "--no", "--", *_RUNNERS[runner]] if runner else ["node", "--test"]
        own = re.search(rf"\b{runner or 'node'}\b[^;&|]*", _script(layout, folder))
        flags = [word for flag in re.findall(_LOADING_FLAG, own[0] if own else "") for word in flag]
        inside = ["env", "-C", folder] if folder else []
        found.append([*inside, *command, *flags, *(relpath(path, folder or ".") for path in paths)])
    return found


def _runner(layout: Layout, folder: str) -> tuple[str, str]:
    """The nearest package that names a test runner, and which."""
    for each in upwards(folder):
        installed = layout.setting(join(each, "package.json"), "devDependencies", default={"": ""})
        for name in (*re.findall(r"\w+", _script(layout, each)), *installed):
            if name in _RUNNERS:
                return each, name
    return "", ""


def _script(layout: Layout, folder: str) -> str:
    return layout.setting(join(folder, "package.json"), "scripts", "test", default="")
