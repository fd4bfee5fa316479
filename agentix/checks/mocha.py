"""Mocha's terminal output, from the reporters that end with its totals."""

import re
from collections.abc import Iterator
from itertools import takewhile

from agentix.checks import arguments as options
from agentix.checks import reports, signature
from agentix.checks.result import Failure, Result, counted, uncounted

_TOTAL = re.compile(r"  \d+ (?:passing \(\d+\w+\)|pending|failing)$")
_HEADING = re.compile(r"  \d+\) (.+)")
_ROW = re.compile(r"((?:  )+)(?:([✔✓√-]|\d+\)) )?(.+?)(?: \(\d+ms\))?$")
_NOT_LOADED = re.compile(r" Exception during run: (.*)")
_FILTERS = "-g --grep -f --fgrep -i --invert --ignore --exclude"
_VALUES = (
    "-g --grep -f --fgrep --ignore --exclude -r --require --import -R --reporter -O -t --timeout "
    "-s --slow -u --ui -j --jobs --config --extension --file --retries"
)


def read(lines: list[str], arguments: tuple[str, ...], exit_code: int | None) -> Result | None:
    scope = options.scope(arguments, filters=_FILTERS, values=_VALUES)
    parts = list(reports.sections(lines, _TOTAL))
    totals = reports.tally(total[0] for total, _ in parts)
    reported = (body for total, body in parts if total[0].endswith("failing"))
    failures = tuple(_failure(*each) for b in reported for each in reports.sections(b, _HEADING))
    if "passing" not in totals:
        result = uncounted("mocha", failures or tuple(_not_loaded(lines)))
        return result and result._replace(scope=scope)
    listing = takewhile(lambda line: not _TOTAL.match(line), lines)
    marks = list(reports.marks(listing, _ROW, " > "))
    # A failed hook ends its group, and `--bail`, which a settings file may hold, ends the run.
    bailed = len(failures) == 1 and (not marks or marks[-1][1].endswith(")"))
    stopped = bailed or any(re.search(r'" hook(?::| for | in |$)', each.test) for each in failures)
    counts = totals["passing"], totals["failing"], 0, totals["pending"]
    return counted("mocha", counts, failures, exit_code, stopped=stopped)._replace(
        scope=scope,
        passing=tuple(name for name, mark in marks if mark in "✔✓√"),
        skipping=tuple(name for name, mark in marks if mark == "-"),
    )


def _failure(heading: re.Match[str], body: list[str]) -> Failure:
    """Its groups and its name take a line each, and the last of those ends in a colon."""
    rows = [heading[1], *body]
    last = len(list(takewhile(lambda row: not row.endswith(":"), rows)))
    test = " > ".join(row.strip() for row in rows[: last + 1]).removesuffix(":")
    report = rows[last + 1 :]
    caller = reports.js_place([row for row in report if "at Context." in row])
    error = reports.until(report, r"at \S|\+ expected - actual")
    place = reports.js_place(report)
    return signature.failure(test, error, place, lines=12, file=caller.rpartition(":")[0])


def _not_loaded(lines: list[str]) -> Iterator[Failure]:
    for heading, body in reports.sections(lines, _NOT_LOADED):
        rows = [heading[1], *body]
        error = next((row for row in rows if re.match(r"\w*Error\b", row)), heading[1])
        place = heading[1] if re.fullmatch(r"\S+:\d+", heading[1]) else reports.js_place(body)
        yield signature.failure(place.rpartition(":")[0] or "mocha", error, place, lines=12)
