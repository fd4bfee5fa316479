"""The output of cargo: its tests, and the compiler's errors."""

import re

from agentix.checks import reports, signature
from agentix.checks.result import Failure, Result, Scope, Verdict, counted, diagnosed, uncounted

_MARKED = re.compile(r"test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)\b")
_REPORT = re.compile(r"---- (.+) stdout ----$|failures:$")
_PANIC = re.compile(r"thread '.*' (?:\(\d+\) )?panicked at (.+:\d+):\d+:$")
_ERROR = re.compile(r"error(\[E\d+\])?: (.+)")
_QUIET = frozenset("-q --quiet --no-fail-fast --offline --locked -- --nocapture -v".split())


def read(lines: list[str], arguments: tuple[str, ...], exit_code: int | None) -> Result | None:
    scope = Scope(filters=tuple(word for word in arguments if word not in _QUIET))
    totals = [line for line in lines if line.startswith("test result: ")]
    if not totals and (errors := _compiler_errors(lines)):
        broken = diagnosed("cargo", errors, None, exit_code)
        return broken and broken._replace(scope=scope)
    marks = [found for line in lines if (found := _MARKED.match(line))]
    failures = _failures(lines, [mark[1] for mark in marks if mark[2] == "FAILED"])
    if not totals:
        return uncounted("cargo", failures)
    sums = reports.tally(totals)
    gave_up = any(re.match(r"error: (?:(?:doc)?test failed|\d+ targets? failed)", x) for x in lines)
    started = sum(bool(re.match(r"running \d+ tests?$", line)) for line in lines)
    # Without --no-fail-fast, the targets after the first failing one never run.
    stopped = started > len(totals) or (gave_up and "--no-fail-fast" not in arguments)
    counts = sums["passed"], sums["failed"], 0, sums["ignored"]
    result = counted("cargo", counts, failures, exit_code, stopped=stopped)
    if gave_up and not sums["failed"]:
        result = Result("cargo", Verdict.FAIL, failures=failures)
    return result._replace(
        scope=scope,
        passing=tuple(mark[1] for mark in marks if mark[2] == "ok"),
        skipping=tuple(mark[1] for mark in marks if mark[2] == "ignored"),
    )


def panic(lines: list[str]) -> tuple[str, str]:
    """The message and the place of the first panic."""
    for heading, body in reports.sections(lines, _PANIC):
        return reports.until(body, "note: |stack backtrace:"), heading[1]
    return "", ""


def _failures(lines: list[str], names: list[str]) -> tuple[Failure, ...]:
    errors = dict.fromkeys(names, ("", ""))
    for heading, body in reports.sections(lines, _REPORT):
        if heading[1]:
            error, place = panic(body)
            errors[heading[1]] = error or reports.until(body, "note: run"), place
        elif body and body[0].startswith("    "):
            for name in reports.until(body, "test result: ").splitlines():
                errors.setdefault(name, ("", ""))
    return tuple(signature.failure(name, *told, lines=4) for name, told in errors.items())


def _compiler_errors(lines: list[str]) -> tuple[Failure, ...]:
    found = {}
    for heading, body in reports.sections(lines, _ERROR):
        if body and (where := re.match(r" *--> (.+?):(\d+):\d+", body[0])):
            place = f"{where[1]}:{where[2]}"
            found[place, heading[2]] = signature.failure(where[1], heading[0], place)
    return tuple(found.values())
