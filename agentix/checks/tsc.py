"""The TypeScript compiler's diagnostics. It prints nothing when it finds nothing."""

import re

from agentix.checks import signature
from agentix.checks.result import Result, Scope, diagnosed

_DIAGNOSTIC = re.compile(r"(?:(\S.*?)(?:\((\d+),\d+\):|:(\d+):\d+ -) )?error (TS\d+: .+)")


def read(lines: list[str], arguments: tuple[str, ...], exit_code: int | None) -> Result | None:
    found = [row for line in lines if "error TS" in line and (row := _DIAGNOSTIC.match(line))]
    failures = tuple(
        signature.failure(row[1] or "tsc", row[4], f"{row[1]}:{row[2] or row[3]}" if row[1] else "")
        for row in found
    )
    # After an error in the syntax or the options, types are not checked at all.
    stopped = any(not row[1] or re.match(r"TS[15]\d{3}:", row[4]) for row in found)
    result = diagnosed("tsc", failures, len(failures) or None, exit_code, stopped=stopped)
    asked = tuple(word for word in arguments if word not in ("--noEmit", "--pretty", "false"))
    return result and result._replace(scope=Scope(filters=asked))
