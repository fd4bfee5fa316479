"""Logs: repeats are grouped, and each error keeps the lines around it."""

import re
from collections import defaultdict

from agentix.recall.shapes.lines import clip, share

_TIME = r"\d{4}[-/]\d\d[-/]\d\d|\d\d:\d\d:\d\d"
_LEVEL = r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|FATAL|CRITICAL)\b"
_ENTRY = re.compile(
    rf"""[^,]{{0,45}}?(?:{_TIME})(?![\dT:.Z+-]*,\D)|[^,]{{0,45}}?{_LEVEL}|.*\blevel"?[=:]"""
    r"|\s*(?:Compiling|Downloading|Downloaded|Collecting|Installing|Building|Requirement|npm) "
)
_ERROR = re.compile(
    r"\b(?:error|err|fatal|critical|severe|panic(?:ked)?|traceback|fail(?:ed|ure)?|denied|refused"
    r"|killed|segmentation fault|out of memory|timed out)\b|(?:error|exception)\b[:(]|\" 5\d\d "
)
# A line that says so itself goes before one that only has an alarming word.
SEVERE = re.compile(
    r"\b(?:ERROR|FATAL|CRITICAL|SEVERE)\b|^Traceback|^panic:|(?:^|: )error\b|"
    r"""level"?[=:] ?"?(?:error|fatal|critical)"""
)
_VARYING = re.compile(r"\d[\da-fA-F-]*")
_STAMP = re.compile(rf"(?:{_TIME})[\d.,]*")
_CONTINUED = re.compile(r"\s|Traceback|Caused by|[\w.]+(?:Error|Exception)\b")

_ERRORS, _VARIANTS, _ROUTINE = 60, 3, 30
_AROUND, _TRACE = 2, 40


def shrink(lines: list[str]) -> str | None:
    if share(_ENTRY, lines) < 0.3:
        return None
    groups: dict[str, list[int]] = defaultdict(list)
    for number, line in enumerate(lines):
        if line.strip():
            groups[_VARYING.sub("0", line[:1000])].append(number)
    errors: list[list[int]] = []
    routine: list[list[int]] = []
    for group in groups.values():
        first = lines[group[0]][:1000]
        (errors if SEVERE.search(first) or _ERROR.search(first.lower()) else routine).append(group)
    errors.sort(key=lambda group: (not SEVERE.search(lines[group[0]][:1000]), len(group)))
    # Warnings, then the commonest lines, which tell what went on, then the rarest.
    routine.sort(key=lambda group: ("warn" not in lines[group[0]][:200].lower(), -len(group)))
    if len(routine) > _ROUTINE:
        routine = routine[: _ROUTINE * 2 // 3] + routine[-_ROUTINE // 3 :]
    listed = errors[:_ERRORS] + routine
    alarming = {number for group in errors[:_ERRORS] for number in _variants(lines, group)}
    kept = {group[0] for group in listed} | alarming | set(range(len(lines))[-3:])
    for group in errors[:_ERRORS]:
        kept.update(_context(lines, group[0]))
    repeats = {g[0]: f"  [{len(g):,} like this, to line {g[-1] + 1}]" for g in listed if len(g) > 1}
    told = [f"Log of {len(lines):,} lines in {len(groups):,} patterns, by line number:"]
    told += [
        f"{n + 1}: {clip(lines[n], 1000 if n in alarming else 240)}{repeats.get(n, '')}"
        for n in sorted(kept)
    ]
    if unlisted := sum(group[0] not in kept for group in groups.values()):
        among = sum(group[0] not in kept for group in errors)
        told.append(f"[{unlisted:,} patterns left out, {among:,} of them errors]")
    return "\n".join(told)


def _variants(lines: list[str], group: list[int]) -> list[int]:
    """Errors that differ in a number, such as a status, are not the same error."""
    alike: dict[str, list[int]] = defaultdict(list)
    for number in group:
        alike[_STAMP.sub("", lines[number])].append(number)
    return [group[0], *(each[0] for each in sorted(alike.values(), key=len)[:_VARIANTS])]


def _context(lines: list[str], number: int) -> list[int]:
    """The neighbours, and both ends of a stack trace that follows."""
    end = number + 1
    while end < min(len(lines), number + 2000) and _CONTINUED.match(lines[end]):
        end += 1
    span = range(max(number - _AROUND, 0), min(end + _AROUND, len(lines)))
    return [*span[: _TRACE // 2], *span[-_TRACE // 2 :]]
