"""The output of Python's unittest."""

import re
from collections import Counter

from agentix.checks import reports, signature
from agentix.checks.result import Failure, Result, Scope, judge, uncounted

_RAN = re.compile(r"Ran (\d+) tests? in \d")
_OUTCOME = re.compile(r"(OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$")
_HEADING = re.compile(r"(?:FAIL|ERROR): (\S+) \(([\w.]+)\)")
_MARKED = re.compile(r"(?m)^(\w+) \(([\w.]+)\)(?:\n(?!\w+ \().*)? \.\.\. (ok|skipped|expected f)")
_NOT_IMPORTED = "unittest.loader._FailedTest."


def read(lines: list[str], arguments: tuple[str, ...], exit_code: int | None) -> Result | None:
    failures = _failures(lines)
    totals = _totals(lines)
    if totals is None:
        return uncounted("unittest", failures)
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
    marks = _MARKED.findall("\n".join(lines))
    result = Result("unittest", verdict, passed, failed, errors, skipped, failures, complete)
    return result._replace(
        scope=_scope(arguments),
        passing=tuple(_name(method, test) for method, test, mark in marks if mark == "ok"),
        skipping=tuple(_name(method, test) for method, test, mark in marks if mark != "ok"),
    )


def _totals(lines: list[str]) -> tuple[int, Counter[str]] | None:
    """Summed over every run in the output."""
    runs, counts = [], Counter[str]()
    for line, last in zip(lines, lines[2:], strict=False):
        if (ran := _RAN.match(line)) and (outcome := _OUTCOME.match(last)):
            runs.append(int(ran[1]))
            told = re.findall(r"([a-z][a-z ]*)=(\d+)", outcome[2] or "")
            counts.update({word: int(count) for word, count in told})
    return (sum(runs), counts) if runs else None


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
    return signature.failure(_name(method, test), *reports.python_error(report[1:]))


def _name(method: str, test: str) -> str:
    """Before Python 3.11, the brackets held only the class."""
    return test if test.endswith(method) else f"{test}.{method}"


def _scope(arguments: tuple[str, ...]) -> Scope:
    if "discover" in arguments[:1] or "-k" in arguments:
        return Scope(filters=tuple(word for word in arguments if word not in ("discover", "-v")))
    names = (word for word in arguments if not word.startswith("-"))
    return Scope(tuple(name.removesuffix(".py").replace("/", ".") for name in names))
