"""SQLite's statements and values, as PostgreSQL needs them."""

import itertools
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from agentix.store.vault import ID_LENGTH

# PostgreSQL's text cannot hold NUL. Unicode reserves this character for a program's own use.
_ESCAPE = "\ufdd0"
REFERENCE = f"{_ESCAPE}k"
_NULL = f"{_ESCAPE}n"

_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|\?(?: IS (?:NOT )?NULL)?|\bLIKE\b""")
_WRITE = re.compile(r'\b(?:INSERT INTO|DELETE FROM|(?<!DO )(?<!FOR )UPDATE)\s+"?(\w+)')
_PLAIN_INSERT = re.compile(r"INSERT INTO [\w.]+ \([\w, ]+\) VALUES (\([?, ]+\))")


class Statement(NamedTuple):
    sql: str
    writes: frozenset[str]  # The tables that it changes.
    row: str  # Of an INSERT that adds one row or fails, its marks.


class Reference(str):
    """Stands in a row for a text in the vault."""


@lru_cache(maxsize=512)
def statement(sql: str) -> Statement:
    numbers = itertools.count(1)

    def translated(token: re.Match[str]) -> str:
        if token[0] == "LIKE":
            return "ILIKE"  # SQLite's ignores case.
        if token[0].startswith("?"):  # A value that is only tested for NULL has no type to infer.
            return f"${next(numbers)}{'::text' * (len(token[0]) > 1)}{token[0][1:]}"
        return token[0]

    row = plain[1] if (plain := _PLAIN_INSERT.fullmatch(sql)) else ""
    return Statement(_TOKEN.sub(translated, sql), frozenset(_WRITE.findall(sql)), row)


def reference(id: str, shared: str | None) -> Reference:
    return Reference(f"{REFERENCE}{id}{_NULL if shared is None else sent(shared)}")


def sent(value: Any) -> Any:
    """psycopg would send an enum by its name, and a flag as a boolean."""
    if isinstance(value, str):
        text = str.__str__(value)
        if type(value) is Reference:
            return text
        return text.replace(_ESCAPE, f"{_ESCAPE}e").replace("\0", f"{_ESCAPE}0")
    return int(value) if isinstance(value, int) else value


def received(text: str, look_up: Callable[[str], str | None]) -> str | None:
    if _ESCAPE not in text:
        return text
    if text.startswith(REFERENCE):
        end = len(REFERENCE) + ID_LENGTH
        if (kept := look_up(text[len(REFERENCE) : end])) is not None:
            return kept
        if (text := text[end:]) == _NULL:
            return None
    return text.replace(f"{_ESCAPE}0", "\0").replace(f"{_ESCAPE}e", _ESCAPE)
