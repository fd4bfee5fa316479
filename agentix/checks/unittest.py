"""The output of Python's unittest."""

import re

from agentix.checks import signature
from agentix.checks.result import Failure, Result, Scope, judge

_RAN = re.compile(r"Ran (\d+) tests? in \d")
_OUTCOME = re.compile(r"(OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$")
_HEADING = re.compile(r"(?:FAIL|ERROR): (\S+) \(([\w.]+)\)")
_FRAME = re.compile(r'  File "(.+)", line (\d+)')
_NOT_IMPORTED = "unittest.loader._FailedTest."


def read(lines: list[str], arguments: tuple[str, ...], exit_code: int | None) -> Result | None:
    failures = _failures(lines)
    totals = _totals(lines)
    if totals is None:
        verdict = judge(passed=None, bad=len(failures), exit_code=exit_code)
        return Result("unittest", verdict, failures=failures) if failures else None
    ran, counts = totals
    failed = counts.get("failures", 0) + counts.get("unexpected successes", 0)
    errors, skipped = counts.get("errors", 0), counts.get("skipped", 0)
    bad = failed + errors
    # Each failing subtest is counted as a failure, but its test ran once.
    passed = ran - (len({f.test for f in failures}) or bad) - skipped
    passed = max(passed - counts.get("expected failures", 0), 0)
    stopped = bool(bad) and any(flag in arguments for flag in ("-f", "--failfast"))
    imported = not any(failure.test.startswith(_NOT_IMPORTED) for failure in failures)
    complete = imported and not stopped and len(failures) >= bad and bool(bad or not exit_code)
    verdict = judge(passed=passed, bad=bad, exit_code=exit_code)
    scope = _scope(arguments)
    return Result("unittest", verdict, passed, failed, errors, skipped, failures, complete, scope)


def _totals(lines: list[str]) -> tuple[int, dict[str, int]] | None:
    for number in reversed(range(len(lines) - 2)):
        if (ran := _RAN.match(lines[number])) and (outcome := _OUTCOME.match(lines[number + 2])):
            counts = re.findall(r"([a-z][a-z ]*)=(\d+)", outcome[2] or "")
            return int(ran[1]), {word: int(count) for word, count in counts}
    return None


def _failures(lines: list[str]) -> tuple[Failure, ...]:
    starts = [
        number
        for number, line in enumerate(lines[1:], 1)
        if lines[number - 1].startswith("=====") and _HEADING.match(line)
    ]
    return tuple(
        _failure(lines[start:end])
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=False)
    )


def _failure(report: list[str]) -> Failure:
    [(method, test)] = _HEADING.findall(report[0])[:1]
    error, place, in_traceback = "", "", False
    for line in report[1:]:
        if frame := _FRAME.match(line):
            place, in_traceback = f"{frame[1]}:{frame[2]}", True
        elif in_traceback and line and not line.startswith(" "):
            error, in_traceback = line, False
    return signature.failure(test if test.endswith(method) else f"{test}.{method}", error, place)


def _scope(arguments: tuple[str, ...]) -> Scope:
    if "discover" in arguments[:1] or "-k" in arguments:
        return Scope(filters=tuple(word for word in arguments if word not in ("discover", "-v")))
    names = (word for word in arguments if not word.startswith("-"))
    return Scope(tuple(name.removesuffix(".py").replace("/", ".") for name in names))
