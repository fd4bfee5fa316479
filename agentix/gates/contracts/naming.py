"""From the name that a runner prints to the test that a file declares."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Generic, TypeVar

from agentix.gates.testcases import Named

Test = TypeVar("Test", bound=Named)

# The case of a parametrised test: `[1-2]`, `(int)[1]`, Go's `/case`, unittest's ` (n=1)`.
_CASE = r"(?s)(?<=\w)(?:\[.*|\(.*| [(\[].*)$|(?<=^Test)(\w*)/.*"
# In a JavaScript title: `${a + b}`, and the `%i` and `$a` of `test.each`.
_HOLE = r"\$\{[^}]*\}+|%[sdifjop#]|\$[a-z][\w.]*"


class Names(Generic[Test]):
    def __init__(self, tests: Iterable[Test]) -> None:
        self._by_path: dict[str, list[Test]] = defaultdict(list)
        # By a test's own name, and then by a word that is always printed with it, if there is one.
        self._by_leaf: dict[str, dict[str, list[Test]]] = {}
        # Those whose title is computed, by a word of their group, each with its titles as a glob.
        self._tables: dict[str, list[tuple[Test, set[str], str]]] = defaultdict(list)
        for test in tests:
            path, *groups, leaf = test.id.split("::")
            if len(fixed := re.split(_HOLE, leaf)) > 1:
                around = re.findall(r"\w+", re.sub(_HOLE, " ", " ".join(groups)))
                pattern = "*".join(["", *map(glob.escape, fixed)])
                self._tables["".join(around[-1:])].append((test, set(around), pattern))
            self._by_path[path].append(test)
            module = _module_words(path)[-1:] if path.endswith(".py") else ()
            self._by_leaf.setdefault(leaf, {}).setdefault("".join(module), []).append(test)
        self._longest = max(map(len, self._by_leaf), default=0)

    def find(self, printed: str, file: str = "") -> list[Test]:
        """The tests that the name fits best: one, unless it is too short to tell them apart."""
        return (
            self._find(printed, file)
            or self._from_a_table(printed, file)
            or self._find(re.sub(_CASE, r"\1", printed), file)
        )

    def in_file(self, printed: str) -> list[Test]:
        """The tests of a file or a module that did not load."""
        name = printed.removeprefix("unittest.loader._FailedTest.")
        return [t for path, tests in self._by_path.items() if _is_file(path, name) for t in tests]

    def _from_a_table(self, name: str, file: str) -> list[Test]:
        words, scored = set(re.findall(r"\w+", name) if self._tables else ()), defaultdict(list)
        for test, around, pattern in (
            each for w in ("", *words) for each in self._tables.get(w, ())
        ):
            path = test.id.partition("::")[0]
            placed = os.path.basename(path) in f"{file} {name}"
            # A title that is all holes fits any name, so the output must say where it stands.
            told = placed or (not file and " > " not in name and (around or pattern.strip("* ")))
            if told and around <= words and fnmatchcase(name, pattern):
                scored[len(around), len(pattern)].append(test)
        return scored[max(scored)] if scored else []

    def _find(self, name: str, file: str) -> list[Test]:
        words = set(re.findall(r"\w+", f"{file} {name}"))
        starts = (found.end() for found in re.finditer(r"^|\W", name))
        for start in (each for each in starts if len(name) - each <= self._longest):
            if not (by_module := self._by_leaf.get(name[start:])):
                continue
            scored = defaultdict(list)
            for test in (each for word in ("", *words) for each in by_module.get(word, ())):
                path, *groups, _ = test.id.split("::")
                stem, ending = os.path.splitext(path)
                # Python's runners always name the module, and Jest names the file of a failure.
                if (ending == ".py" or file.endswith(ending)) and not words.issuperset(
                    _module_words(path)
                ):
                    continue
                around = re.findall(r"\w+", " ".join((stem, *groups)))
                fits = sum(word in words for word in around)
                scored[fits, fits - len(around)].append(test)
            if scored:
                return scored[max(scored)]
        return []


@lru_cache(maxsize=4096)
def _module_words(path: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", os.path.splitext(os.path.basename(path))[0]))


def _is_file(path: str, name: str) -> bool:
    module = path.removesuffix(".py").replace("/", ".")
    return name.endswith(f"/{path}") or name in (path, module) or module.endswith(f".{name}")
