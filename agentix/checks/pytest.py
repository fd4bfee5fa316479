"""pytest's terminal output."""

import re
from collections import Counter

from agentix.checks import arguments as options
from agentix.checks import signature
from agentix.checks.result import Failure, Result, counted, uncounted

_TOTALS = re.compile(
    r"(?:=+ )?(no tests ran|\d+ (?:passed|failed|skipped|deselected|x\w+|errors?|warnings?)"
    r"(?:, \d+ \w+(?: passed| failed)?)*)(?: in \d[\d.]*(?:s| seconds)\b|(?: =+)?$)"
)
_PROGRESS = r"([.FEsxX]+) +\[ ?(\d+)%\]$"
_HEADING = re.compile(r"_+ (?:ERROR (?:at \w+ of|collecting) )?(\S.*) _+$")
_NAMED = re.compile(
    r"(?:FAILED|ERROR|SUBFAILED[(\[].*?[)\]]) "
    r"([^\s\[]+\.\w+(?:::[^\s\[]+)?(?:\[.*?\])?)(?: - (.*))?$"
)
_PLACE = re.compile(r"(\S+\.py:\d+):")
_ID = r"([^\s\[]+::[^\s\[]+(?:\[.*\])?)"
_MARKED = rf"{_ID} (PASSED|SKIPPED|XFAIL)\b"
_LISTED = rf"(?:\[gw\d+\] (?:\[ *\d+%\] )?)?(PASSED|SKIPPED|XFAIL) {_ID}"
_FILTERS = "-k -m --deselect --ignore --lf --last-failed --sw --stepwise"
_VALUES = (
    "-k -m -n -p -c -o -W -r --deselect --ignore --tb --maxfail --rootdir --junitxml --cov "
    "--cov-report --timeout --durations --color --basetemp"
)


def read(lines: list[str], arguments: tuple[str, ...], exit_code: int | None) -> Result | None:
    counts = _totals(lines)
    if counts is None:
        counts = _dots(lines)
    failures = _failures(lines, _named(lines))
    reported = any(re.match("=+ (?:FAILURES|ERRORS) =", line) for line in lines)
    # Totals that deny the reports above them were printed by a test.
    if counts is None or (reported and {"failed", "error", "errors"}.isdisjoint(counts)):
        result = uncounted("pytest", failures)
    else:
        errors = counts.get("error", 0) + counts.get("errors", 0)
        totals = counts.get("passed", 0), counts.get("failed", 0), errors, counts.get("skipped", 0)
        stopped = any(line.startswith("!!!") for line in lines[-5:])
        result = counted("pytest", totals, failures, exit_code, stopped=stopped)
    marks = _marks(lines)
    return result and result._replace(
        scope=options.scope(arguments, filters=_FILTERS, values=_VALUES),
        passing=tuple(test for test, mark in marks.items() if mark == "PASSED"),
        skipping=tuple(test for test, mark in marks.items() if mark != "PASSED"),
    )


def _marks(lines: list[str]) -> dict[str, str]:
    """The outcomes that -v prints as it goes, and -rA at the end."""
    marks = {}
    for line in lines:
        if "::" not in line or not ("PASSED" in line or "SKIPPED" in line or "XFAIL" in line):
            continue
        if row := re.match(_MARKED, line):
            marks[row[1]] = row[2]
        elif row := re.match(_LISTED, line):
            marks[row[2]] = row[1]
    return marks


def _totals(lines: list[str]) -> dict[str, int] | None:
    """The count lines of every run in the output, leaving out any that a test printed."""
    counts: Counter[str] | None = None
    captured = False
    for line in lines:
        if totals := _TOTALS.match(line):
            if not captured or line is lines[-1] or " failed" in line:
                counts = counts or Counter()
                counts.update({w: int(n) for n, w in re.findall(r"(?:^|, )(\d+) (\w+)", totals[1])})
        elif line.startswith(("---", "===")):
            captured = " Captured " in line or (captured and "short test summary" not in line)
    return counts


def _dots(lines: list[str]) -> dict[str, int] | None:
    """With -qq, the progress marks are the only count."""
    rows = [found for line in lines if (found := re.match(_PROGRESS, line))]
    if not rows or rows[-1][2] != "100":
        return None
    marks = "".join(row[1] for row in rows)
    if int(rows[0][2]) > 100 * len(rows[0][1]) // len(marks) or (
        len(rows) == 1 and lines[0] != rows[0][0]
    ):
        return None  # The first rows are missing.
    words = {"passed": ".", "failed": "F", "errors": "E", "skipped": "s"}
    return {word: marks.count(mark) for word, mark in words.items()}


def _named(lines: list[str]) -> list[tuple[str, str]]:
    """The summary's tests, each with the start of its error. Subtests share their test's name."""
    listed = (line for line in lines if line.startswith(("FAILED ", "ERROR ", "SUBFAILED")))
    return [(row[1], row[2] or "") for line in listed if (row := _NAMED.match(line[:2000]))]


def _named_in_passing(lines: list[str]) -> list[tuple[str, str]]:
    """The failing tests as -v prints them while it runs."""
    rows = (re.match(rf"{_ID} (?:FAILED|ERROR)\b", line) for line in lines if "::" in line)
    return [(row[1], "") for row in rows if row]


def _with_stray_error(lines: list[str], named: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """A filter such as grep drops a report's heading. If one test failed, the error is its own."""
    if len(named) != 1 or named[0][1]:
        return named
    [(error, _)] = _reports(["_ stray _", *lines]).get("stray", [("", "")])
    # After `tail`, the first line may be from the middle of an error.
    whole = re.match(r"[\w.]+(?:Error|Exception)\b", error) or (
        error.startswith("assert ") and not lines[0].startswith("E ")
    )
    return [(named[0][0], error)] if whole else named


def _failures(lines: list[str], named: list[tuple[str, str]]) -> tuple[Failure, ...]:
    reports = _reports(lines)
    if not reports:
        named = _with_stray_error(lines, named or _named_in_passing(lines))
    failures = []
    for test, brief in named:
        path, _, name = test.partition("::")
        same_name = reports.get(name.replace("::", ".") or path)
        error, place = same_name.pop(0) if same_name else ("", "")
        failure = signature.failure(test, _message(error) or brief, place)
        # The summary line is shortened to the terminal's width.
        failures.append(failure._replace(cut=failure.cut or (not error and brief.endswith("..."))))
    if not named:  # The summary was cut off or switched off.
        for name, same_name in reports.items():
            error, place = same_name[0]
            function, bracket, parameters = name.partition("[")
            inner = f"{place.partition(':')[0]}::{function.replace('.', '::')}{bracket}{parameters}"
            test = name if name.endswith(".py") else inner
            failures.append(signature.failure(test, _message(error), place))
    return tuple(failures)


def _without_subtest(heading: str) -> str:
    name, _, subtest = heading.partition(" ")
    return name if "[" not in name and subtest.startswith(("(", "[")) else heading


def _message(error: str) -> str:
    """A syntax error quotes its source first."""
    return error.rpartition("\n")[2] if error.startswith('File "') else error


def _reports(lines: list[str]) -> dict[str, list[tuple[str, str]]]:
    """The last error and its place in each test's report, by the report's heading."""
    reports: dict[str, list[tuple[str, str]]] = {}
    current: list[tuple[str, str]] | None = None
    previous = ""
    for line in lines:
        if line.startswith("_") and (heading := _HEADING.match(line)) and heading[1].strip("_ "):
            current = reports.setdefault(_without_subtest(heading[1]), [])
            current.append(("", ""))
        elif line.startswith(("-----", "=====")):
            current = None
        elif current and line.startswith("E "):
            error, place = current[-1]
            so_far = f"{error}\n" if previous.startswith("E") else ""
            current[-1] = (f"{so_far}{line[1:].strip()}"[:2000], place)
        elif current and (where := _PLACE.match(line)):
            current[-1] = (current[-1][0], where[1])
        previous = line
    return {name: found for name, found in reports.items() if any(error for error, _ in found)}
