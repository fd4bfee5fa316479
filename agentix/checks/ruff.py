"""The diagnostics of `ruff check`, full, concise or JSON."""

import json
import re

from agentix.checks import arguments as options
from agentix.checks import signature
from agentix.checks.result import Failure, Result, diagnosed

_RULE = r"([A-Z]+\d+|[a-z]+(?:-[a-z]+)+|SyntaxError):? (?:\[\*\] )?(.+)"
_CONCISE = re.compile(rf"(\S+\.(?:pyi?|ipynb|toml)):(\d+):\d+: {_RULE}")
_ARROW = re.compile(r" *--> (\S+\.(?:pyi?|ipynb|toml)):(\d+):\d+")
_TOTAL = re.compile(
    r"Found (\d+) errors?(?: \(\d+ fixed, (\d+) remaining\))?\.$|All checks passed!$"
)
_FILTERS = "--select --ignore --exclude --extend-exclude --config --isolated"
_VALUES = "--select --ignore --exclude --extend-select --config --output-format -o --line-length"


def read(lines: list[str], arguments: tuple[str, ...], exit_code: int | None) -> Result | None:
    if any(line.startswith("warning: No Python files found") for line in lines):
        return None
    totals = [int(found[2] or found[1] or 0) for found in map(_TOTAL.match, lines) if found]
    failures = _from_json(lines) if "[" in lines[:3] else _from_text(lines)
    stopped = any(f.error.startswith(("invalid-syntax", "SyntaxError")) for f in failures)
    result = diagnosed(
        "ruff", failures, sum(totals) if totals else None, exit_code, stopped=stopped
    )
    scope = options.scope(arguments, filters=_FILTERS, values=_VALUES)
    return result and result._replace(scope=scope)


def _from_text(lines: list[str]) -> tuple[Failure, ...]:
    failures = []
    for above, line in zip(["", *lines], lines, strict=False):
        if row := _CONCISE.match(line):
            failures.append(_failure(*row.groups()))
        elif (where := _ARROW.match(line)) and (rule := re.match(_RULE, above)):
            failures.append(_failure(where[1], where[2], rule[1], rule[2]))
    return tuple(failures)


def _from_json(lines: list[str]) -> tuple[Failure, ...]:
    try:
        rows, _ = json.JSONDecoder().raw_decode("\n".join(lines[lines.index("[") :]))
        return tuple(
            _failure(str(row["filename"]), row["location"]["row"], row["code"], row["message"])
            for row in rows
        )
    except (ValueError, KeyError, TypeError, RecursionError):
        return ()


def _failure(path: str, line: str, rule: str, message: str) -> Failure:
    return signature.failure(path, f"{rule} {message}", f"{path}:{line}")
