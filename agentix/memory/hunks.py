"""The hunks of a stored diff, and whether a file shows them made or undone."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import NamedTuple

from agentix.checks.signature import digest


class Fix(IntEnum):
    """How a remembered change stands in the files, the likeliest to help first."""

    UNDONE = 0  # The code that it replaced is back.
    UNKNOWN = 1
    IN_PLACE = 2


class Hunk(NamedTuple):
    path: str
    lines: tuple[str, ...]  # Each starts with " ", "-" or "+".

    def side(self, signs: str) -> list[str]:
        return [line[1:].rstrip() for line in self.lines if line[0] in signs and line[1:].strip()]

    @property
    def marks(self) -> set[str]:
        """A digest for each line that it adds or removes, wherever in the file that is."""
        changed = (f"{self.path}\0{sign}{line}" for sign in "-+" for line in self.side(sign))
        return {digest(text) for text in changed}


def of_text(text: str) -> list[Hunk]:
    """From a node's text, where each file's diff follows a line `--- path`."""
    found: list[tuple[str, list[str]]] = []
    path, lines = "", text.split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if line.startswith("--- ") and following.startswith(("@@", "(")):
            path = line[4:]
        elif line.startswith("@@") and path:
            found.append((path, []))
        elif line.startswith((" ", "-", "+")) and path and found:
            found[-1][1].append(line)
        elif line:  # The text was cut here, so what follows belongs to no known file.
            path = ""
    return [Hunk(path, tuple(lines)) for path, lines in found]


def marks(hunks: Iterable[Hunk]) -> set[str]:
    return {mark for hunk in hunks for mark in hunk.marks}


def standing(hunks: list[Hunk], read: Callable[[str], str | None]) -> Fix:
    """The first file is the one that mattered most, so its word counts where it has one."""
    states = [(hunk, _standing(hunk, read(hunk.path))) for hunk in hunks]
    leading = {state for hunk, state in states if hunk.path == hunks[0].path}
    if Fix.UNDONE in leading or any(s is Fix.UNDONE and hunk.side("-") for hunk, s in states):
        return Fix.UNDONE
    return Fix.IN_PLACE if leading == {Fix.IN_PLACE} else Fix.UNKNOWN


def _standing(hunk: Hunk, text: str | None) -> Fix:
    if text is None:
        return Fix.UNKNOWN
    lines = [line.rstrip() for line in text.split("\n") if line.strip()]
    whole = "\n{}\n".format("\n".join(lines))
    # With the lines around it first, then without. An edit's text may be part of a line.
    for context, edge in ((" ", "\n"), ("", "\n"), (" ", "")):
        old, new = ("\n".join(hunk.side(context + sign)) for sign in "-+")
        had, has = (bool(part) and f"{edge}{part}{edge}" in whole for part in (old, new))
        if had and has and (old in new) != (new in old):  # The longer one explains both.
            return Fix.IN_PLACE if old in new else Fix.UNDONE
        if had != has:
            return Fix.UNDONE if had else Fix.IN_PLACE
    return Fix.UNKNOWN
