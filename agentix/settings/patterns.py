"""Regular expressions from `agentix.toml`. RE2 runs them, so none can make a hook slow."""

from functools import lru_cache
from typing import Any

import re2


@lru_cache(maxsize=1024)
def compiled(pattern: str) -> Any:
    """It matches bytes."""
    options = re2.Options()
    options.log_errors = False
    options.dot_nl = True
    return re2.compile(pattern.encode(errors="replace"), options)


def checked(pattern: str) -> str:
    try:
        matches_anything = compiled(pattern).fullmatch(b"")
        compiled(f"(?:{pattern})")
    except re2.error as error:
        why = error.args[0].decode(errors="replace")
        raise ValueError(f"must be a regular expression in RE2's syntax ({why})") from error
    if matches_anything:
        raise ValueError("must name a command, and this one fits an empty line")
    if pattern != pattern.strip():
        raise ValueError("must not start or end with a space, or it would match nothing")
    return pattern
