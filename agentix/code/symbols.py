"""What a source file holds: its symbols, imports, calls and bases."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from agentix.code.languages.contract import Import

CALLABLE = ("function", "method")


class Symbol(NamedTuple):
    name: str  # Qualified within its file.
    kind: str
    start_line: int
    end_line: int
    hash: str  # Of its decorators, signature and body, whatever their comments and formatting.
    signature: str = ""
    doc: str = ""


class Outline(NamedTuple):
    """`calls` and `bases` hold names as written, by symbol; the empty one is the module."""

    hash: str
    # Of everything but the bodies of functions: what takes effect when the file is loaded.
    frame: str
    symbols: tuple[Symbol, ...]
    imports: list["Import"]
    calls: dict[str, list[str]]
    bases: dict[str, list[str]]
    partial: bool = False
    has_tests: bool = False
    web_uses: tuple[tuple[str, int, str], ...] = ()  # Of classes, tokens and stylesheets.


@lru_cache(maxsize=32)
def outline_of(path: str, text: str) -> Outline:
    """`text` is redacted, here and in the index, so that their hashes agree."""
    from agentix.code.parsing import parse

    return parse(path, text)


def symbols_of(path: str, text: str) -> tuple[Symbol, ...]:
    """In the order of the file. None for a language that is not parsed."""
    return outline_of(path, text).symbols
