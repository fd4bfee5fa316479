"""The hunks of a stored diff, and whether a file shows them made or undone."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from itertools import takewhile
from typing import NamedTuple

from agentix.checks.signature import digest

_SLACK = 4  # How far off a neighbour may be, as other lines come between.
_DISTINCTIVE = 20  # Characters that identify a line which has lost its neighbours.


class Fix(IntEnum):
    """How a remembered change stands in the files, the likeliest to help first."""

    UNDONE = 0  # The code that it replaced is back.
    UNKNOWN = 1
    REWRITTEN = 2  # Other code stands in its place, so it cannot be applied.
    IN_PLACE = 3


class Hunk(NamedTuple):
    path: str
    lines: tuple[str, ...]  # Each starts with " ", "-" or "+".
    line: int = 0  # Where it began in the file, if that is known.

    def side(self, signs: str) -> list[str]:
        return [line[1:].rstrip() for line in self.lines if line[0] in signs and line[1:].strip()]

    @property
    def marks(self) -> set[str]:
        """A digest for each line that it adds or removes, wherever in the file that is."""
        changed = (f"{self.path}\0{sign}{line}" for sign in "-+" for line in self.side(sign))
        return {digest(text) for text in changed}


def of_text(text: str) -> list[Hunk]:
    """From a node's text, where each file's diff follows a line `--- path`."""
    found: list[tuple[str, list[str], int]] = []
    path, lines = "", text.split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if line.startswith("--- ") and following.startswith(("@@", "(")):
            path = line[4:]
        elif line.startswith("@@") and path:
            number = line.removeprefix("@@ line ").removesuffix(" @@")
            found.append((path, [], int(number) if number.isdecimal() and len(number) < 9 else 0))
        elif line.startswith((" ", "-", "+")) and path and found:
            found[-1][1].append(line)
        elif line:  # The text was cut here, so what follows belongs to no known file.
            path = ""
    return [Hunk(path, tuple(lines), number) for path, lines, number in found]


def marks(hunks: Iterable[Hunk]) -> set[str]:
    return {mark for hunk in hunks for mark in hunk.marks}


def standing(hunks: list[Hunk], read: Callable[[str], str | None]) -> Fix:
    """The first file is the one that mattered most, so its word counts where it has one."""
    states = [(hunk, _standing(hunk, read(hunk.path))) for hunk in hunks]
    leading = {state for hunk, state in states if hunk.path == hunks[0].path}
    if Fix.UNDONE in leading or any(s is Fix.UNDONE and hunk.side("-") for hunk, s in states):
        return Fix.UNDONE
    return min(leading, default=Fix.UNKNOWN)


def _standing(hunk: Hunk, text: str | None) -> Fix:
    """A line such as `return None` is in many places, so the one with the right neighbours wins."""
    if text is None:
        return Fix.UNKNOWN
    numbered = {n: line.rstrip() for n, line in enumerate(text.split("\n"), 1) if line.strip()}
    lines = list(numbered.values())
    old, new = hunk.side("-"), hunk.side("+")
    (had, old_at), (has, new_at) = (_fit(hunk, block, lines) for block in (old, new))
    if not (old and new):  # Lines were only added, or only removed: they are there or they are not.
        present, absent = (Fix.UNDONE, Fix.IN_PLACE) if old else (Fix.IN_PLACE, Fix.UNDONE)
        if had or has:
            return present
        return absent if _closes_up(hunk, lines) else _as_fragment(hunk, "\n".join(lines))
    if had != has:
        return Fix.UNDONE if had > has else Fix.IN_PLACE
    if not had:
        fix = _as_fragment(hunk, "\n".join(lines))
        return Fix.REWRITTEN if fix is Fix.UNKNOWN and _is_rewritten(hunk, lines) else fix
    if len(old) != len(new) and set(old_at) & set(new_at):  # The longer one explains both.
        return Fix.UNDONE if len(old) > len(new) else Fix.IN_PLACE
    if not hunk.line:
        return Fix.UNKNOWN
    # Twin functions: the one that was fixed is the one nearer to where the fix was made.
    numbers = list(numbered)
    to_old, to_new = (min(abs(numbers[n] - hunk.line) for n in at) for at in (old_at, new_at))
    return Fix.UNDONE if to_old < to_new else Fix.IN_PLACE


def _neighbours(hunk: Hunk) -> tuple[set[str], set[str]]:
    """The unchanged lines above the change, and below it."""
    above, below = (
        {line[1:].rstrip() for line in takewhile(lambda x: x[0] == " ", order) if line.strip()}
        for order in (hunk.lines, reversed(hunk.lines))
    )
    return above, below


def _fit(hunk: Hunk, block: list[str], lines: list[str]) -> tuple[int, list[int]]:
    """A score and its places: 0 if the lines are not there, else 1, and 1 for each neighbour."""
    above, below = _neighbours(hunk)
    span = len(hunk.lines) + _SLACK
    fits: dict[int, int] = {}
    for start in (n for n, line in enumerate(lines) if block and line == block[0]):
        rest = iter(enumerate(lines[start : start + span], start))
        places = [next((n for n, line in rest if line == wanted), -1) for wanted in block]
        if -1 not in places:
            before, after = lines[max(start - _SLACK, 0) : start], lines[places[-1] + 1 :][:_SLACK]
            fits[start] = len(above.intersection(before)) + len(below.intersection(after))
    alone = len(fits) == 1 and len("".join(block).strip()) >= _DISTINCTIVE
    best = max(fits.values(), default=0)
    found = best or alone or (fits and not (above or below))
    return 1 + best if found else 0, [start for start, fit in fits.items() if fit == best]


def _closes_up(hunk: Hunk, lines: list[str]) -> bool:
    """The neighbours stand together, with no other code where the changed lines would be."""
    around = "\n".join(hunk.side(" "))
    remarks = ("#", "//")
    code = (x for x in lines if x in around or not x.lstrip().startswith(remarks))
    return bool(around) and f"\n{around}\n" in "\n{}\n".format("\n".join(code))


def _is_rewritten(hunk: Hunk, lines: list[str]) -> bool:
    """Its neighbours are there, and the old code is not among them, however it is laid out."""
    around, span = hunk.side(" "), len(hunk.lines) + _SLACK
    places = [lines[max(n - span, 0) : n + span] for n, x in enumerate(lines) if [x] == around[:1]]
    codes = ["".join("".join(place).split()) for place in places if set(around) <= set(place)]
    old = ["".join(line.split()) for line in hunk.side("-")]
    return bool(codes) and not any(all(line in code for line in old) for code in codes)


def _as_fragment(hunk: Hunk, text: str) -> Fix:
    """Without snapshots, a hunk holds an edit's own text, which may be a part of a line."""
    old, new = ("\n".join(hunk.side(f" {sign}")) for sign in "-+")
    had, has = (bool(part) and part in text for part in (old, new))
    if had and has and (old in new) != (new in old):  # The longer one explains both.
        return Fix.IN_PLACE if old in new else Fix.UNDONE
    return Fix.UNKNOWN if had == has else Fix.UNDONE if had else Fix.IN_PLACE
