"""Checking `agentix.toml`, with errors that name the key and the value."""

import difflib
import tomllib
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from agentix.settings import FILE_NAME, MAX_BYTES
from agentix.settings.patterns import compiled
from agentix.settings.schema import Settings

# tomllib's time and memory grow with the square of a dotted key's length.
_KEY = r"""[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*"""
_EXCESSIVE = rf"(?:{_KEY}\.){{32}}|0[xob][[:xdigit:]_]{{1000}}"
_WORDING = {
    "Input should": "must",
    "greater than or equal to": "at least",
    "less than or equal to": "at most",
    "greater than": "above",
    "a valid boolean": "true or false",
    "a valid integer": "a whole number",
    "a valid ": "a ",
    "Value error, ": "",
}


def validate(source: bytes, *, last_valid: dict[str, Any]) -> tuple[dict[str, Any], str]:
    """The values to use, and what is wrong. A broken section keeps its last valid values."""
    try:
        if len(source) > MAX_BYTES:
            raise ValueError(f"the file is over {MAX_BYTES:,} bytes")
        if compiled(_EXCESSIVE).search(source):
            raise ValueError("a key has over 32 parts, or a number over 1,000 digits")
        given = tomllib.loads(source.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        why = "it is nested too deeply" if isinstance(error, RecursionError) else error
        return _valid_part(last_valid), f"{FILE_NAME}: {why}. Correct the file, as UTF-8 TOML."
    try:
        return Settings.model_validate(given).model_dump(mode="json"), ""
    except ValidationError as error:
        kept = {name: last_valid[name] for name in _broken(error) if name in last_valid}
        problems = [f"{FILE_NAME}: {_describe(problem)}" for problem in error.errors()[:10]]
        return _valid_part(given | kept), "\n".join(problems)


def _broken(error: ValidationError) -> set[str]:
    return {str(problem["loc"][0]) for problem in error.errors()}


def _valid_part(values: dict[str, Any]) -> dict[str, Any]:
    try:
        return Settings.model_validate(values).model_dump(mode="json")
    except ValidationError as error:
        return _valid_part({k: v for k, v in values.items() if k not in _broken(error)})


def _describe(problem: ErrorDetails) -> str:
    section, *keys = map(str, problem["loc"])
    place = f"[{section}] {'.'.join(keys)}".strip()
    if problem["type"] == "extra_forbidden":
        return f"{place} is not a setting.{_suggestion(section, keys)}"
    if problem["type"] == "missing":
        return f"{place} is missing"
    if problem["type"] == "model_type":
        return f"{place} must be a table"
    message = problem["msg"]
    for theirs, ours in _WORDING.items():
        message = message.replace(theirs, ours)
    return f"{place} {message}, got {problem['input']!r:.80}"


def _suggestion(section: str, keys: list[str]) -> str:
    defaults = Settings().model_dump()
    if len(keys) > 1:
        return " Remove it."
    known = list(defaults[section] if keys else defaults)
    close = difflib.get_close_matches(keys[0] if keys else section, known, n=1)
    return f" Did you mean {close[0]}?" if close else f" Known here: {', '.join(known)}."
