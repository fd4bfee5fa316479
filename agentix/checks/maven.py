"""Maven's output: Surefire's reports and the compiler's errors."""

import re

from agentix.checks import reports, signature
from agentix.checks.result import Failure, Result, Scope, Verdict, counted, diagnosed, uncounted

_TOTALS = re.compile(
    r"(?:\[\w+\] )?Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)"
    r"(?:, Flakes: \d+)?$"
)
_REPORT = re.compile(r"\[ERROR\] (?!Tests run)(.+?) +(?:-- )?Time elapsed: .*<<< \w+!|\[[A-Z]+\]")
_BRIEF = re.compile(r"\[ERROR\]   (\w+\.[\w$]+)(?::\d+)?\S* ")
_DIAGNOSTIC = re.compile(r"\[ERROR\] (\S.*\.java):\[(\d+),\d+\] (.+)")
_FRAME = re.compile(
    r"\tat (?!org\.junit|org\.opentest4j|org\.assertj|java\.)\S+\((\w+\.java:\d+)\)"
)
_FILTERS = ("-Dtest", "-Dgroups", "-DexcludedGroups", "-pl", "--projects", "-rf", "-P", "-f")


def read(lines: list[str], arguments: tuple[str, ...], exit_code: int | None) -> Result | None:
    narrowed = any(word.startswith(_FILTERS) for word in arguments)
    scope = Scope(filters=arguments if narrowed else ())
    if errors := _compiler_errors(lines):
        result = diagnosed("maven", errors, None, exit_code)
    elif totals := [found.groups() for found in map(_TOTALS.match, lines) if found]:
        ran, failed, erred, skipped = (
            sum(map(int, column)) for column in zip(*totals, strict=True)
        )
        counts = ran - failed - erred - skipped, failed, erred, skipped
        # A module that fails keeps the later ones from running.
        gave_up = any("BUILD FAILURE" in x or x.startswith("[ERROR] Failed to") for x in lines)
        left_out = any(line.endswith(" SKIPPED") for line in lines)
        stopped = left_out or (gave_up and not failed + erred)
        result = counted("maven", counts, _failures(lines), exit_code, stopped=stopped)
    else:
        result = uncounted("maven", _failures(lines))
    if result is None and any("BUILD FAILURE" in line for line in lines):
        result = Result("maven", Verdict.FAIL)
    return result and result._replace(scope=scope)


def _failures(lines: list[str]) -> tuple[Failure, ...]:
    failures = {}
    for heading, body in reports.sections(lines, _REPORT):
        if name := heading[1]:
            place = next((frame[1] for frame in map(_FRAME.match, body) if frame), "")
            failures[name] = signature.failure(name, reports.until(body, "at "), place, lines=6)
    # The list at the end abbreviates names and errors, and is all that `tail` leaves.
    briefs = [] if failures else [found[1] for found in map(_BRIEF.match, lines) if found]
    return (*failures.values(), *(signature.failure(name, "", "") for name in briefs))


def _compiler_errors(lines: list[str]) -> tuple[Failure, ...]:
    found = {}  # Each is printed twice.
    for heading, body in reports.sections(lines, _DIAGNOSTIC):
        path, place = heading[1], f"{heading[1]}:{heading[2]}"
        detail = [line.removeprefix("[ERROR]").strip() for line in body[:1] if "symbol:" in line]
        found[heading[0]] = signature.failure(path, " ".join([heading[3], *detail]), place)
    return tuple(found.values())
