"""Reading JSON Lines, one bounded line at a time, and saying what is wrong with one."""

import io
import json
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from pydantic import ValidationError

MAX_LINE_BYTES = 32_000_000


class Unreadable(NamedTuple):
    why: str


def rows(stream: IO[bytes]) -> Iterator[tuple[int, Any]]:
    """Each line's number, with its value or an `Unreadable`. It closes the stream."""
    with io.TextIOWrapper(stream, "latin-1") as file:  # Splits at any ending, and decodes nothing.
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES), ""), 1):
            try:
                if len(line) == MAX_LINE_BYTES and not line.endswith("\n"):
                    while (line := file.readline(1 << 20)) and not line.endswith("\n"):
                        pass
                    raise ValueError(f"the line is over {MAX_LINE_BYTES:,} bytes")
                if text := line.encode("latin-1").decode("utf-8-sig").strip():
                    yield number, json.loads(text)
            except (ValueError, RecursionError) as error:
                yield number, Unreadable(describe(error))


def describe(error: Exception) -> str:
    if isinstance(error, UnicodeDecodeError):
        return "the line is not UTF-8; save the file as UTF-8"
    if isinstance(error, json.JSONDecodeError):
        return f"not JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
    if isinstance(error, RecursionError):
        return "the JSON is nested too deeply"
    if not isinstance(error, ValidationError):
        return str(error)
    problem = error.errors()[0]
    if problem["type"].startswith("union_tag"):
        return (
            "`type` must be one of " + problem["ctx"]["expected_tags"]
            if "expected_tags" in problem.get("ctx", {})
            else "`type` is missing"
        )
    if not problem["loc"]:
        return "not a JSON object"
    field = problem["loc"][-1]
    return (
        f"`{field}` is missing" if problem["type"] == "missing" else f"`{field}`: {problem['msg']}"
    )
