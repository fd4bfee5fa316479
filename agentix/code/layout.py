"""The files of a worktree, as import resolution sees them.

Every question is noted, so a new or removed file resolves again only the imports that asked
something whose answer it changes.
"""

import json
import os
import re
import tomllib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from posixpath import normpath
from typing import Any, TypeVar

from agentix import files

T = TypeVar("T")

_FEW_QUESTIONS = 64
_STRING = r'("(?:[^"\\]|\\.)*")'


class Layout:
    def __init__(self, root: str, paths: Iterable[str]) -> None:
        self.asked: set[str] = set()
        self.root = root
        self._paths = set(paths)
        self._sorted = sorted(self._paths)
        self._memory: dict[Hashable, tuple[Any, set[str]]] = {}
        self._children: dict[str, list[str]] = defaultdict(list)
        self._named: dict[str, list[str]] = defaultdict(list)
        for path in self._sorted:
            folder, _, name = path.rpartition("/")
            self._children[folder].append(path)
            self._named[name].append(path)
        self._folders = {each for folder in self._children for each in upwards(folder)}
        for folder in sorted(self._folders):
            self._named[folder.rpartition("/")[2] + "/"].append(folder)

    def has(self, path: str) -> bool:
        self.asked.add(path)
        return path in self._paths

    def first(self, paths: Iterable[str]) -> str | None:
        return next(filter(self.has, paths), None)

    def has_folder(self, folder: str) -> bool:
        self.asked.add(f"{folder}/")
        return folder in self._folders

    def children(self, folder: str) -> list[str]:
        """The files directly in a folder."""
        self.asked.add(f"{folder}/*")
        return self._children.get(folder, [])

    def below(self, folder: str) -> list[str]:
        self.asked.add(f"{folder}/**")
        start, end = (bisect_left(self._sorted, folder + after) for after in "/0")  # Neighbours.
        return self._sorted[start:end] if folder else self._sorted

    def named(self, name: str) -> list[str]:
        """The files of this name anywhere, or the folders if it ends with a slash."""
        self.asked.add(f"**/{name}")
        return self._named.get(name, [])

    def nearest(self, folder: str, *names: str) -> str | None:
        return self.first(join(each, name) for each in upwards(folder) for name in names)

    def text(self, manifest: str) -> str:
        """Not redacted, so it may only ever be used to choose among paths."""
        readable = self.has(manifest) and os.access(os.path.join(self.root, manifest), os.R_OK)
        content = files.read(os.path.join(self.root, manifest)) if readable else None
        return (content or b"").decode("utf-8-sig", errors="replace")

    def setting(self, manifest: str, *keys: str, default: T) -> T:
        """A value of a TOML or JSON file, if it is there and has the default's type."""
        value = self.once(_document, manifest)
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, type(default)) else default

    def once(self, function: Callable[..., T], *arguments: Hashable) -> T:
        """`function(self, *arguments)`, computed once. Its questions count for every caller."""
        key = (function, arguments)
        if (known := self._memory.get(key)) is None:
            outer, self.asked = self.asked, set()
            known = self._memory[key] = function(self, *arguments), _fewest(self.asked)
            self.asked = outer
        value: T
        value, asked = known
        self.asked |= asked
        return value

    def forget(self) -> None:
        self._memory.clear()

    def answered_differently(self, changed: set[str]) -> set[str]:
        """The questions whose answers the arrival or removal of these files can have changed."""
        questions = set()
        steady = {
            e
            for f, paths in self._children.items()
            if not changed.issuperset(paths)
            for e in upwards(f)
        }
        for path in changed:
            folder = parent(path)
            questions |= {path, f"{folder}/*", everywhere(path)}
            for each in upwards(folder):
                questions.add(f"{each}/**")
                if each not in steady:
                    questions |= {f"{each}/", f"**/{each.rpartition('/')[2]}/"}
        return questions


def _fewest(questions: set[str]) -> set[str]:
    """One about every file of a name covers those about each, such as a monorepo's manifests."""
    if len(questions) < _FEW_QUESTIONS:
        return questions
    return {q for q in questions if (wide := everywhere(q)) == q or wide not in questions}


def everywhere(path: str) -> str:
    """The question that `named` puts about files of this one's name."""
    return f"**/{path.rpartition('/')[2]}"


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def upwards(folder: str) -> Iterator[str]:
    """The folder and those around it, ending with the root, which is the empty string."""
    while folder:
        yield folder
        folder = parent(folder)
    yield ""


def join(*parts: str) -> str:
    path = "/".join(filter(None, parts))
    if "./" in path or path.endswith((".", "/")):
        path = normpath(path)
    return "" if path == "." else path


def _document(layout: Layout, manifest: str) -> Any:
    source = layout.text(manifest)
    try:
        if manifest.endswith(".toml"):
            return tomllib.loads(source)
        for extra in (r"//[^\n]*|/\*.*?\*/", r",(?=\s*[}\]])"):  # tsconfig allows both.
            source = re.sub(f"{_STRING}|{extra}", lambda found: found[1] or "", source, flags=re.S)
        return json.loads(source)
    except (ValueError, RecursionError):
        return {}  # The imports that needed it are then reported as unresolved.
