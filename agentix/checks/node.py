"""The output of `node --test`, from its TAP and spec reporters."""

# ruff: noqa: RUF001
import re
from collections import Counter

from agentix.checks import arguments as options
from agentix.checks import reports, signature
from agentix.checks.result import Failure, Result, Verdict, counted

_TOTAL = re.compile(r"[#ℹ] (tests|pass|fail|cancelled|skipped|todo) (\d+)$")
_TAP = re.compile(r" *(not ok|ok) \d+ - (.*?)( # (?:SKIP|TODO).*)?$")
_SPEC = re.compile(r" *([✔✖﹣]) (.+?) \([\d.]+ms\)( # .*)?$")
_FILE = re.compile(r"\S+\.[cm]?[jt]s$")
_END_OF_REPORT = r" +(?:code: 'ERR_ASSERTION'|operator: '.+',?$|at .*\(node:internal/test_runner/)"
_FILTERS = "--test-name-pattern --test-skip-pattern --test-only --test-shard"
_VALUES = (
    "--test-name-pattern --test-skip-pattern --test-reporter --test-reporter-destination "
    "--import --require -r --loader"
)


def read(lines: list[str], arguments: tuple[str, ...], exit_code: int | None) -> Result | None:
    tap = list(reports.sections(lines, _TAP))
    failures = _tap_failures(lines, tap) if tap else _spec_failures(lines)
    totals: Counter[str] = Counter()
    for total in filter(None, map(_TOTAL.match, lines)):
        totals[total[1]] += int(total[2])
    scope = options.scope(arguments, filters=_FILTERS, values=_VALUES)
    if not {"pass", "fail", "cancelled"} <= set(totals):
        # The spec reporter ends with its reports, so `tail` leaves the end of one and no totals.
        reported = any(re.match(_END_OF_REPORT, line) for line in lines[-12:])
        failed = Result("node", Verdict.FAIL, failures=failures, scope=scope)
        return failed if failures or reported else None
    if tap:
        marks = [row for row, body in tap if "type: 'suite'" not in map(str.strip, body[:4])]
    else:
        suites = {line.strip()[2:] for line in lines if line.lstrip().startswith("▶ ")}
        marks = [row for row in map(_SPEC.match, lines) if row and row[2] not in suites]
    passing = [row[2] for row in marks if row[1] in ("ok", "✔") and not row[3]]
    # A file without tests is counted as one test that passed.
    passed = totals["pass"] - sum(bool(_FILE.match(name)) for name in passing)
    counts = passed, totals["fail"], totals["cancelled"], totals["skipped"] + totals["todo"]
    result = counted("node", counts, failures, exit_code)
    # A test is counted as failed for its subtests too, so the count cannot tell if all are named.
    listed = "TAP version 13" in lines or "✖ failing tests:" in lines
    return result._replace(
        complete=result.complete or (listed and bool(failures)),
        scope=scope,
        passing=tuple(name for name in passing if not _FILE.match(name)),
        skipping=tuple(dict.fromkeys(row[2] for row in marks if row[3])),
    )


def _tap_failures(
    lines: list[str], rows: list[tuple[re.Match[str], list[str]]]
) -> tuple[Failure, ...]:
    failures = []
    for row, body in rows:
        fields = [line.strip() for line in body]
        if row[1] == "ok" or row[3] or "failureType: 'subtestsFailed'" in fields:
            continue
        start = next((n for n, field in enumerate(fields) if field.startswith("error: ")), None)
        error = ""
        if start is not None:
            error = fields[start].removeprefix("error: ")
            block = reports.until(body[start + 1 :], r"(?:code|name|stack): |\.\.\.$")
            error = block if error == "|-" else error[1:-1]
        location = re.search(r"(?m)^location: '(.+):(\d+):\d+'", "\n".join(fields[:5]))
        place = reports.js_place(fields) or (f"{location[1]}:{location[2]}" if location else "")
        name = row[2].replace("\\#", "#").replace("\\\\", "\\")
        failures.append(_failure(name, error, place, location[1] if location else "", lines))
    return tuple(failures)


def _spec_failures(lines: list[str]) -> tuple[Failure, ...]:
    """From the list at the end, which leaves out the suites."""
    failures = []
    for heading, body in reports.sections(lines, re.compile(r"test at (.+):(\d+):\d+$")):
        if body and (row := _SPEC.match(body[0])) and not row[3]:
            error = reports.until(body[1:], r"at \S")
            # The TAP reporter gives the message without its type.
            error = re.sub(r"^\w*Error(?: \[\w+\])?: ", "", error).strip("'")
            place = reports.js_place(body) or f"{heading[1]}:{heading[2]}"
            failures.append(_failure(row[2], error, place, heading[1], lines))
    return tuple(failures)


def _failure(test: str, error: str, place: str, file: str, lines: list[str]) -> Failure:
    if error == "test failed":  # The file crashed, and printed why before its own line.
        end = next((n for n, line in enumerate(lines) if test in line and line[:1] in "n✖"), 0)
        thrown = (re.match(r"(?:# )?(\w*Error\b.*)", line) for line in reversed(lines[:end]))
        error = next((found[1] for found in thrown if found), "")
    return signature.failure(test, error, place, lines=12, file=file)
