"""Vitest's terminal output."""

# ruff: noqa: RUF001
import re

from agentix.checks import arguments as options
from agentix.checks import reports, signature
from agentix.checks.result import Failure, Result, counted, uncounted

_HEADING = re.compile(r" FAIL  (?:\|[^|]+\| )?(.+?)(?: \[ .+ \])?$|⎯⎯")
_TOTAL = re.compile(r" +(Test Files|Tests|Errors|Duration)  (.*)")
_MARKED = re.compile(r" ([✓↓]) (?:\|[^|]+\| )?(\S+ > .+?)(?: \d+ms)?$")
_FILTERS = "-t --testNamePattern --changed --exclude --project --shard --dir related"
_VALUES = "-t --testNamePattern -c --config --reporter --project --exclude --dir --root --bail"


def read(lines: list[str], arguments: tuple[str, ...], exit_code: int | None) -> Result | None:
    failures = _failures(lines)
    totals = [found for line in lines if (found := _TOTAL.match(line))]
    if not {"Test Files", "Tests", "Duration"} <= {row[1] for row in totals}:
        return uncounted("vitest", failures)
    files, tests, unhandled = (
        reports.tally(row[2] for row in totals if row[1] == name)
        for name in ("Test Files", "Tests", "Errors")
    )
    # A file that did not load shows in no count of tests.
    errors = sum(" > " not in f.test for f in failures) or (
        0 if tests["failed"] else files["failed"]
    )
    counts = (
        tests["passed"],
        tests["failed"],
        errors + unhandled.total(),
        tests["skipped"] + tests["todo"],
    )
    planned = re.findall(r"\((\d+)\)", " ".join(row[2] for row in totals if row[1] == "Tests"))
    stopped = tests.total() < sum(map(int, planned))
    marks = [found for line in lines if (found := _MARKED.match(line))]
    asked = arguments[1:] if arguments[:1] == ("run",) else arguments
    return counted("vitest", counts, failures, exit_code, stopped=stopped)._replace(
        scope=options.scope(asked, filters=_FILTERS, values=_VALUES),
        passing=tuple(mark[2] for mark in marks if mark[1] == "✓"),
        skipping=tuple(mark[2] for mark in marks if mark[1] == "↓"),
    )


def _failures(lines: list[str]) -> tuple[Failure, ...]:
    failures: list[Failure] = []
    names = []  # Tests that failed with the same error share one report.
    for heading, body in reports.sections(lines, _HEADING):
        names += [heading[1]] if heading[1] else []
        if body:
            error, place = reports.until(body, "❯ "), reports.js_place(body)
            failures += [signature.failure(name, error, place, lines=12) for name in names]
            names = []
    return (*failures, *(signature.failure(name, "", "") for name in names))
