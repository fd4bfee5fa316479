"""A pytest plugin that notes which functions each test file runs.

It runs in the user's Python, where agentix is not installed, so it imports nothing of ours and
keeps to Python 3.8. It takes the profile hook, and leaves the trace hook to coverage and debuggers.
"""

from __future__ import annotations

import dis
import hashlib
import inspect
import json
import linecache
import os
import re
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any

import pytest

SHARED = ""  # Stands for every test file: what runs once, and whose result all may then use.
_STARTS_A_PROCESS = frozenset(
    "subprocess.Popen os.system os.fork os.forkpty os.exec os.posix_spawn os.spawn".split()
)


class Recorder:
    def __init__(self, root: str, folder: str) -> None:
        self._root, self._folder = root + os.sep, folder
        # By id, as hashing a code object is slow. Keeping the object keeps its id its own.
        self._codes: dict[int, tuple[CodeType, bool]] = {}
        self._ran: dict[str, set[int]] = defaultdict(set)
        self._read: dict[str, set[str]] = defaultdict(set)
        self._collected: dict[str, set[str]] = defaultdict(set)
        self._finished: dict[str, set[str]] = defaultdict(set)
        self._unseen: set[str] = set()  # Test files that ran code where we could not look.
        self._test = SHARED
        self._sharing: list[object] = []
        self._profile = self._profiler()

    def start(self) -> None:
        sys.addaudithook(self._audit)
        threading.setprofile(self._profile)
        sys.setprofile(self._profile)

    def _profiler(self) -> Any:
        codes, ran, sharing = self._codes, self._ran, self._sharing

        def profile(frame: FrameType, event: str, _argument: object) -> None:
            if event == "call":
                key = id(frame.f_code)
                if key not in codes:
                    codes[key] = frame.f_code, self._runs_once(frame.f_code)
                if codes[key][1]:
                    sharing.append(frame)
                ran[self._test].add(key)
                if sharing:
                    ran[SHARED].add(key)
            elif sharing and event == "return" and frame in sharing:
                sharing.remove(frame)

        return profile

    def _runs_once(self, code: CodeType) -> bool:
        """A module's own code, or a function of the project whose results are cached."""
        if code.co_name == "<module>":
            return not code.co_filename.startswith("<")
        if not code.co_filename.startswith(self._root):
            return False
        lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :][:5]
        decorators = "".join(lines).partition("def ")[0]
        return bool(re.search(r"@[\w.]*(?:cache|cached|memoize)\b", decorators))

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], (str, os.PathLike)):
            path = os.fspath(arguments[0])
            if isinstance(path, str) and not path.endswith((".py", ".pyc")):
                self._read[SHARED if self._sharing else self._test].add(path)
        elif event in _STARTS_A_PROCESS and self._test:
            self._unseen.add(self._test)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._collected[str(item.path)].add(_name(item))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Iterator[None]:
        self._test = str(item.path)
        yield
        self._finished[self._test].add(_name(item))
        if sys.getprofile() is not self._profile:  # A profiler took over, or the stack overflowed.
            self._unseen.add(self._test)
            self._sharing.clear()
            sys.setprofile(self._profile)
        self._test = SHARED

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Iterator[None]:
        if fixturedef.scope in ("session", "package"):
            self._sharing.append(fixturedef)
        yield
        if fixturedef in self._sharing:
            self._sharing.remove(fixturedef)

    def pytest_unconfigure(self, config: pytest.Config) -> None:
        sys.setprofile(None)
        threading.setprofile(None)
        # These choose tests before collection, so a file's other tests are never seen.
        narrowed = any("::" in each for each in config.args) or config.getoption("lf", False)
        result = {
            test: {
                "ran": self._places(self._ran[test]),
                "read": sorted(filter(None, map(self._relative, list(self._read[test])))),
                "collected": ["unknown"] if narrowed else sorted(self._collected[test]),
                "finished": sorted(self._finished[test]),
                "unseen": test in self._unseen,
            }
            for test in (SHARED, *self._collected)
        }
        with open(os.path.join(self._folder, f"{os.getpid()}.json"), "w") as file:
            json.dump(
                {
                    test and self._relative(test): each
                    for test, each in result.items()
                    if not test or self._relative(test)
                },
                file,
            )

    def _places(self, keys: set[int]) -> dict[str, list[int]]:
        lines = defaultdict(list)
        for code in (self._codes[key][0] for key in list(keys)):
            lines[code.co_filename].append(_line_inside(code))
        return {path: each for name, each in lines.items() if (path := self._relative(name))}

    def _relative(self, path: str) -> str:
        full = os.path.realpath(path)
        return full[len(self._root) :].replace(os.sep, "/") if full.startswith(self._root) else ""


def _line_inside(code: CodeType) -> int:
    """A function's first line is its decorator's, so take its last. 0 for a module or a class."""
    if not code.co_flags & inspect.CO_OPTIMIZED:
        return 0
    return max([line or 0 for _, line in dis.findlinestarts(code)] + [code.co_firstlineno])


def _name(item: pytest.Item) -> str:
    """A test's parameters can hold secrets."""
    return hashlib.sha256(item.nodeid.encode(errors="replace")).hexdigest()[:12]


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    """The earliest hook, which comes before any conftest is imported."""
    folder = os.environ.get("AGENTIX_RECORD_FOLDER")
    if folder and sys.getprofile() is None:
        recorder = Recorder(os.environ["AGENTIX_RECORD_ROOT"], folder)
        pluginmanager.register(recorder)
        recorder.start()
