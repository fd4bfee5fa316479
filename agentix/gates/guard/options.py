"""Telling a command's options from its operands."""

from collections.abc import Sequence
from typing import NamedTuple

_SHORTEST_ABBREVIATION = len("--ha")


class Options(NamedTuple):
    given: list[tuple[str, str]]  # Each option with its value, or with "".
    operands: list[str]
    separator: int | None  # How many operands stand before `--`.

    def has(self, names: str) -> bool:
        return bool(self.values(names))

    def values(self, names: str) -> list[str]:
        """Git and GNU programs accept the start of a long option, so this does too."""
        wanted = names.split()
        return [
            value
            for name, value in self.given
            if name in wanted
            or (len(name) >= _SHORTEST_ABBREVIATION and any(w.startswith(name) for w in wanted))
        ]

    def value(self, names: str) -> str:
        return "".join(self.values(names)[-1:])


def parse(words: Sequence[str], valued: str = "", *, leading: bool = False) -> Options:
    """`valued` names the options that take a value. With `leading`, an operand ends the options."""
    takes_value = valued.split()
    given: list[tuple[str, str]] = []
    operands: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            return Options(given, [*operands, *rest], len(operands))
        if word == "-" or not word.startswith("-"):
            operands += [word, *rest] if leading else [word]
        elif word.startswith("--") or word in takes_value:
            name, equals, value = word.partition("=")
            given.append((name, next(rest, "") if name in takes_value and not equals else value))
        else:
            for position, letter in enumerate(word[1:], 2):
                if f"-{letter}" in takes_value:
                    given.append((f"-{letter}", word[position:] or next(rest, "")))
                    break
                given.append((f"-{letter}", ""))
    return Options(given, operands, None)
