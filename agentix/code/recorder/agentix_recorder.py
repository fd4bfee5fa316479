"""A pytest plugin that notes which functions each test file runs.

It runs in the user's Python, where agentix is not installed, so it imports nothing of ours and
keeps to Python 3.8.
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
        self._codes: dict[int, tuple[CodeType, bool] | None] = {}
        self._foreign: list[CodeType] = []
        self._files: dict[str, str] = {}
        self._ran: dict[str, set[int]] = defaultdict(set)
        self._read: dict[str, set[str]] = defaultdict(set)
        self._collected: dict[str, set[str]] = defaultdict(set)
        self._finished: dict[str, set[str]] = defaultdict(set)
        self._unseen: set[str] = set()  # Test files that ran code where we could not look.
        self._test = SHARED
        self._sharing: list[object] = []
        self._hook = self._make_hook()
        self._kind = "profile"

    def start(self) -> None:
        sys.addaudithook(self._audit)
        self._install(self._hook)

    def pytest_sessionstart(self) -> None:
        """The trace hook is cheaper, as calls into C skip it. Coverage would have it by now."""
        if sys.gettrace() is None:
            self._install(None)
            self._kind = "trace"
            self._install(self._hook)

    def _install(self, hook: Any) -> None:
        for module in (threading, sys):
            getattr(module, f"set{self._kind}")(hook)

    def _make_hook(self) -> Any:
        codes, ran, sharing = self._codes, self._ran, self._sharing
        identity = object.__hash__  # As good as `id`, which would call the audit hook each time.

        def hook(frame: FrameType, event: str, _argument: object) -> Any:
            if event != "call":
                if sharing and event == "return" and frame in sharing:
                    sharing.remove(frame)
                return None
            key = identity(frame.f_code)
            if key not in codes:
                codes[key] = self._judge(frame.f_code)
            known = codes[key]
            if known is None:
                return None
            ran[self._test].add(key)
            if known[1]:
                sharing.append(frame)
            if sharing:
                ran[SHARED].add(key)
            if known[1]:
                frame.f_trace_lines = self._kind != "trace"
                return hook  # To hear of this frame's return.
            return None

        return hook

    def _judge(self, code: CodeType) -> tuple[CodeType, bool] | None:
        """The code and whether it runs once, or None if it is of no interest."""
        name = code.co_filename
        if name not in self._files:
            self._files[name] = (
                "" if "site-packages" in name or name[:1] == "<" else self._relative(name)
            )
        if code.co_name == "<module>" and not name.startswith("<"):
            return code, True
        if self._files[name]:
            return code, _is_cached(code)
        self._foreign.append(code)
        return None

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
        # A debugger or a profiler took the hook, or the stack overflowed inside it.
        if getattr(sys, f"get{self._kind}")() is not self._hook:
            self._unseen.add(self._test)
            self._sharing.clear()
            self._install(self._hook)
        self._test = SHARED

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Iterator[None]:
        if fixturedef.scope in ("session", "package"):
            self._sharing.append(fixturedef)
        yield
        if fixturedef in self._sharing:
            self._sharing.remove(fixturedef)

    def pytest_unconfigure(self, config: pytest.Config) -> None:
        self._install(None)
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
        for code, _ in filter(None, map(self._codes.get, list(keys))):
            if path := self._files[code.co_filename]:
                lines[path].append(_line_inside(code))
        return lines

    def _relative(self, path: str) -> str:
        full = os.path.realpath(path)
        return full[len(self._root) :].replace(os.sep, "/") if full.startswith(self._root) else ""


def _is_cached(code: CodeType) -> bool:
    """By a decorator, or by hand: it stores something in its module or its class."""
    lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 : _line_inside(code)]
    source = "".join(lines)
    stored = re.findall(r"(?<![\w.])(\w+)(?:\[.*\] *=[^=]|\.setdefault\()", source)
    return bool(
        re.search(r"@[\w.]*(?:cache|cached|memoize)\b", source.partition("def ")[0])
        or re.search(r"(?m)^\s*global \w|\bcls\.\w+(?:\[.*\])? *=[^=]", source)
        or set(stored).intersection(code.co_names).difference(code.co_varnames, code.co_cellvars)
    )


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
