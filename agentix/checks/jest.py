"""Jest's terminal output."""

# ruff: noqa: RUF001
import re

from agentix.checks import arguments as options
from agentix.checks import reports, signature
from agentix.checks.result import Failure, Result, counted, uncounted

_HEADING = re.compile(r" ?(?:FAIL|PASS) +(?:\S+ +)??(\S+\.\w+)(?: \(.*\))?$|  ● (.+)|Test Suites: ")
_MARKED = re.compile(r"( +)(?:([✓✕○✎√×]) (?:skipped |todo )?)?(.+?)(?: \(\d+(?:\.\d+)? m?s\))?$")
_NOT_LOADED = "Test suite failed to run"
_FILTERS = (
    "-t --testNamePattern --testPath -o --onlyChanged -f --onlyFailures --changedSince "
    "--findRelatedTests --lastCommit --shard --selectProjects"
)
_VALUES = "-t --testNamePattern -c --config -w --maxWorkers --reporters --rootDir --testTimeout"


def read(lines: list[str], arguments: tuple[str, ...], exit_code: int | None) -> Result | None:
    failures = _failures(lines)
    suites = reports.tally(line for line in lines if line.startswith("Test Suites: "))
    tests = reports.tally(line for line in lines if line.startswith("Tests: "))
    if not (suites and tests):
        return uncounted("jest", failures)
    # A suite that did not load shows in no count of tests.
    errors = sum(f.test == f.file for f in failures) or (0 if tests["failed"] else suites["failed"])
    counts = tests["passed"], tests["failed"], errors, tests["skipped"] + tests["todo"]
    stopped = suites["failed"] + suites["passed"] + suites["skipped"] < suites["total"]
    result = counted("jest", counts, failures, exit_code, stopped=stopped)
    listings = (body for heading, body in reports.sections(lines, _HEADING) if heading[1])
    marks = [mark for each in listings for mark in reports.marks(each, _MARKED, " › ")]  # --verbose
    return result._replace(
        complete=result.complete and len({f.file for f in failures}) >= suites["failed"],
        scope=options.scope(arguments, filters=_FILTERS, values=_VALUES),
        passing=tuple(name for name, mark in marks if mark in "✓√"),
        skipping=tuple(name for name, mark in marks if mark in "○✎"),
    )


def _failures(lines: list[str]) -> tuple[Failure, ...]:
    found: dict[tuple[str, str], Failure] = {}  # A long run repeats its failures at the end.
    file = ""
    for heading, body in reports.sections(lines, _HEADING):
        file = heading[1] or file
        if (title := heading[2]) and title != "Console" and (file or title != _NOT_LOADED):
            test = file if title == _NOT_LOADED else title
            error = reports.until(body, r"(?:> )?\d+ \||at \S")
            failure = signature.failure(test, error, reports.js_place(body), lines=12, file=file)
            found.setdefault((file, test), failure)
    return tuple(found.values())
