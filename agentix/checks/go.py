"""The output of `go test`, plain, verbose or JSON, and the errors of `go build` and `go vet`."""

import json
import re
from collections import defaultdict

from agentix.checks import arguments as options
from agentix.checks import reports, signature
from agentix.checks.result import Failure, Result, Scope, judge

_MARKED = re.compile(
    r" *(?:--- (PASS|FAIL|SKIP):|=== (?:RUN|CONT|NAME) +) (\S+)|(?:FAIL|PASS|ok)\b"
)
_PACKAGE = re.compile(r"(ok  |FAIL)\t(\S+)(.*)")
_DIAGNOSTIC = re.compile(r"(?:vet: )?(?:\./)?(\S+\.go):(\d+):\d+: (.+)")
_LOGGED = re.compile(r"(\S+\.go:\d+): ?")
_VALUES = "-run -skip -count -timeout -tags -p -parallel -coverprofile -bench -o"


def read(lines: list[str], arguments: tuple[str, ...], exit_code: int | None) -> Result | None:
    lines = [text for line in lines for text in _plain(line)]
    packages = [found for line in lines if (found := _PACKAGE.match(line))]
    marks, said = _tests(lines)
    parents = _parents([name for _, name in marks])
    names = {
        wanted: [name for mark, name in marks if mark == wanted and name not in parents]
        for wanted in ("PASS", "FAIL", "SKIP")
    }
    alone = parents - _parents(names["FAIL"])  # A parent can fail by itself.
    names["FAIL"] += [name for mark, name in marks if mark == "FAIL" and name in alone]
    errors = [
        signature.failure(found[1], found[3], f"{found[1]}:{found[2]}")
        for found in map(_DIAGNOSTIC.match, lines)
        if found and (not packages or any("failed]" in row[3] for row in packages))
    ]
    failures = (*(_failure(name, said) for name in names["FAIL"]), *errors)
    red = sum(row[1] == "FAIL" for row in packages) or "FAIL" in lines
    if not (packages or failures or red):
        return None
    verbose = any(line.startswith("=== RUN") for line in lines)
    ran = sum(row[1] != "FAIL" and "no tests to run" not in row[3] for row in packages)
    passed = len(names["PASS"]) if verbose else None if ran or red else 0
    bad = len(failures) or red
    crashed = any(line.startswith(("panic: ", "fatal error: ")) for line in lines)
    return Result(
        "go",
        judge(passed=ran and passed != 0, bad=bad, exit_code=exit_code),
        passed,
        len(names["FAIL"]) if failures or not red else None,
        len(errors),
        len(names["SKIP"]) if verbose else None,
        failures,
        bool(packages) and not (crashed or errors) and bool(failures or not (red or exit_code)),
        _scope(arguments),
        passing=tuple(names["PASS"]),
        skipping=tuple(names["SKIP"]),
    )


def panic(lines: list[str]) -> tuple[str, str]:
    """The message of a panic, and its innermost frame outside Go's own source."""
    for heading, body in reports.sections(lines, re.compile(r"panic: .*?(?= \[recovered|$)")):
        frames = (re.match(r"\t(\S+\.go:\d+)", line) for line in body)
        own = (f[1] for f in frames if f and not re.search(r"/src/(?:runtime|testing)/", f[1]))
        return heading[0], next(own, "")
    return "", ""


def _parents(tests: list[str]) -> set[str]:
    return {name[:at] for name in tests for at, char in enumerate(name) if char == "/"}


def _plain(line: str) -> list[str]:
    """Each event of -json carries a line of the verbose output."""
    if not line.startswith(('{"Time":', '{"ImportPath":', '{"Action":')):
        return [line]
    try:
        return str(json.loads(line).get("Output", "")).splitlines()
    except (ValueError, RecursionError):
        return [line]


def _tests(lines: list[str]) -> tuple[list[tuple[str, str]], dict[str, list[str]]]:
    """Each test's mark, and what it logged: after its mark, or with -v after its start."""
    marks, said = [], defaultdict[str, list[str]](list)
    for heading, body in reports.sections(lines, _MARKED):
        if heading[1]:
            marks.append((heading[1], heading[2]))
        if heading[2]:
            said[heading[2]] += body
    return marks, said


def _failure(name: str, said: dict[str, list[str]]) -> Failure:
    error, place = panic(said[name])
    if not error:
        text = reports.until([line for line in said[name] if line.startswith(" ")], "$^")
        logged = _LOGGED.match(text)
        error, place = _LOGGED.sub("", text), logged[1] if logged else ""
    return signature.failure(name, error, place, lines=6)


def _scope(arguments: tuple[str, ...]) -> Scope:
    """A test's name does not say which package holds it, so a list of packages is a filter."""
    targets, filters, _ = options.scope(
        arguments, filters="-run -skip -short -list", values=_VALUES
    )
    return Scope(filters=filters if targets == ("...",) else (*(targets or (".",)), *filters))
