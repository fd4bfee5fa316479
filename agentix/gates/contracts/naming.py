"""From the name that a runner prints to the test that a file declares."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

from agentix.gates.testcases import Named

Test = TypeVar("Test", bound=Named)

# The case of a parametrised test: `[1-2]`, `(int)[1]`, Go's `/case`, unittest's ` (n=1)`.
_CASE = r"(?s)(?<=\w)(?:\[.*|\(.*| [(\[].*)$|(?<=^Test)(\w*)/.*"


class Names(Generic[Test]):
    def __init__(self, tests: Iterable[Test]) -> None:
        self._tests = list(tests)
        self._by_last_word: dict[str, list[Test]] = defaultdict(list)
        for test in self._tests:
            self._by_last_word[_last_word(test.id)].append(test)

    def find(self, printed: str, file: str = "") -> list[Test]:
        """The tests that the name fits best: one, unless it is too short to tell them apart."""
        return self._find(printed, file) or self._find(re.sub(_CASE, r"\1", printed), file)

    def in_file(self, printed: str) -> list[Test]:
        """The tests of a file or a module that did not load."""
        name = printed.removeprefix("unittest.loader._FailedTest.")
        return [test for test in self._tests if _is_file(test.id.partition("::")[0], name)]

    def _find(self, name: str, file: str) -> list[Test]:
        words = set(re.findall(r"\w+", f"{file} {name}"))
        scored = defaultdict(list)
        for test in self._by_last_word.get(_last_word(name), ()):
            path, *groups, leaf = test.id.split("::")
            before = name.removesuffix(leaf)
            if before == name or re.search(r"\w$", before):
                continue
            stem, ending = os.path.splitext(path)
            # Python's runners always name the module, and Jest names the file of a failure.
            if (ending == ".py" or file.endswith(ending)) and not words.issuperset(
                re.findall(r"\w+", os.path.basename(stem))
            ):
                continue
            around = re.findall(r"\w+", " ".join((stem, *groups)))
            fits = sum(word in words for word in around)
            scored[len(leaf), fits, fits - len(around)].append(test)
        return scored[max(scored)] if scored else []


def _last_word(name: str) -> str:
    return ["", *re.findall(r"\w+", name[-100:])][-1]


def _is_file(path: str, name: str) -> bool:
    module = path.removesuffix(".py").replace("/", ".")
    return name.endswith(f"/{path}") or name in (path, module) or module.endswith(f".{name}")
