"""mypy's diagnostics, plain, pretty or JSON."""

import json
import re

from agentix.checks import arguments as options
from agentix.checks import reports, signature
from agentix.checks.result import Failure, Result, diagnosed

_DIAGNOSTIC = re.compile(r"(\S+\.pyi?)(?::(\d+))?(?::\d+)*: (error|note):(.*)|Found \d+ error")
_TOTAL = re.compile(r"Found (\d+) errors? in \d+ files? \(|Success: no issues found in [1-9]")
_CODE = re.compile(r"\[[a-z-]+\]$")
_VALUES = "-p -m -O --output --config-file --python-version --junit-xml --cache-dir --exclude"


def read(lines: list[str], arguments: tuple[str, ...], exit_code: int | None) -> Result | None:
    totals = [int(found[1] or 0) for found in map(_TOTAL.match, lines) if found]
    failures = (*_from_text(lines), *filter(None, map(_from_json, lines)))
    stopped = any("errors prevented further checking" in line for line in lines)
    result = diagnosed(
        "mypy", failures, sum(totals) if totals else None, exit_code, stopped=stopped
    )
    scope = options.scope(arguments, filters="-p -m --exclude --disable --ignore", values=_VALUES)
    return result and result._replace(scope=scope)


def _from_text(lines: list[str]) -> list[Failure]:
    failures = []
    for heading, body in reports.sections(lines, _DIAGNOSTIC):
        if heading[3] == "error":
            parts = [heading[4]]
            for line in body[:8]:  # --pretty wraps the message, and indents the source.
                if _CODE.search(parts[-1]) or line[:1] in ("", " "):
                    break
                parts.append(line)
            place = f"{heading[1]}:{heading[2]}" if heading[2] else ""
            failures.append(signature.failure(heading[1], " ".join(" ".join(parts).split()), place))
    return failures


def _from_json(line: str) -> Failure | None:
    if not (line.startswith('{"file": ') and '"severity": "error"' in line):
        return None
    try:
        row = json.loads(line)
        error = f"{row['message']} [{row['code']}]"
        return signature.failure(str(row["file"]), error, f"{row['file']}:{row['line']}")
    except (ValueError, KeyError, RecursionError):
        return None
