"""Pieces of output that several runners print alike."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

_JS_FRAME = r"(?:file://)?([^\s(]+\.\w+):(\d+):\d+\)?(?: \{)?$"


def sections(
    lines: list[str], heading: re.Pattern[str]
) -> Iterator[tuple[re.Match[str], list[str]]]:
    """Each heading, with the lines from there to the next."""
    starts = [(n, found) for n, line in enumerate(lines) if (found := heading.match(line))]
    ends = [n for n, _ in starts[1:]] + [len(lines)]
    for (start, found), end in zip(starts, ends, strict=False):
        yield found, lines[start + 1 : end]


def tally(lines: Iterable[str]) -> Counter[str]:
    """The sums of the counts in lines such as "2 failed, 3 passed"."""
    counts: Counter[str] = Counter()
    for line in lines:
        for number, word in re.findall(r"(\d{1,9}) ([a-z]+)", line):
            counts[word] += int(number)
    return counts


def marks(lines: Iterable[str], row: re.Pattern[str], joint: str) -> Iterator[tuple[str, str]]:
    """Each test's full name and its mark, where tests stand indented under their groups.

    `row` captures the indentation, the mark, which a group lacks, and the title.
    """
    groups: list[str] = []
    for found in filter(None, map(row.match, lines)):
        groups[len(found[1]) // 2 - 1 :] = [found[3]]
        if found[2]:
            yield joint.join(groups), found[2]


def until(lines: list[str], end: str) -> str:
    """The text before the first line that matches, without indentation and blank lines."""
    kept: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if re.match(end, line) or len(kept) == 40:
            break
        kept.append(line)
    return "\n".join(kept)


def js_place(lines: list[str]) -> str:
    """The innermost frame of a JavaScript stack that is the project's own."""
    for line in lines:
        own = "node_modules" not in line and "node:" not in line
        if own and (frame := re.search(_JS_FRAME, line[-300:])):
            return f"{frame[1]}:{frame[2]}"
    return ""


def python_error(lines: list[str]) -> tuple[str, str]:
    """The last exception of a Python traceback, and the place where it was raised."""
    error, place, in_traceback = "", "", False
    for line in lines:
        if frame := re.match(r'  File "(.+)", line (\d+)', line):
            place, in_traceback = f"{frame[1]}:{frame[2]}", True
        elif in_traceback and line and not line.startswith(" "):
            error, in_traceback = line, False
    return error, place
