"""Shrinking a text by what it is. Each shape gives None for a text that is not its own."""

import re
from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from agentix.recall.shapes import documents, logs, matches, runs, source, structured

_WORTH_CHARACTERS = 2000
_WORTH_SHARE = 0.7
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class Shape(StrEnum):
    TEST_RUN = "test_run"
    LOG = "log"
    JSON = "json"
    SEARCH = "search"
    DOCUMENT = "document"
    SOURCE = "source"
    OTHER = "other"


class Shrunk(NamedTuple):
    shape: Shape
    text: str | None  # None where the original should pass whole.


Shrinker = Callable[[list[str]], str | None]

# These have marks of their own, and may quote any amount of code.
_MARKED: dict[Shape, Shrinker] = {
    Shape.JSON: structured.shrink,
    Shape.TEST_RUN: runs.shrink,
    Shape.SEARCH: matches.shrink,
}
_LOOSE: dict[Shape, Shrinker] = {Shape.LOG: logs.shrink, Shape.DOCUMENT: documents.shrink}


def shrink(text: str, name: str = "") -> Shrunk:
    """`name` is the file's, if the text came from one. Line numbers count line feeds."""
    if len(text) < _WORTH_CHARACTERS:
        return Shrunk(Shape.OTHER, None)
    lines = [line.rstrip("\r") for line in _COLOUR.sub("", text).removesuffix("\n").split("\n")]
    if sum(line.count("\r") for line in lines) > len(lines):
        return Shrunk(Shape.OTHER, None)  # Its real lines are inside ours, which get clipped.
    if source.is_declared(name, lines):
        return Shrunk(Shape.SOURCE, None)
    found = _first(_MARKED, lines)
    if found is None and source.looks_like_code(lines):
        return Shrunk(Shape.SOURCE, None)
    shape, short = found or _first(_LOOSE, lines) or (Shape.OTHER, text)
    return Shrunk(shape, short if len(short) <= _WORTH_SHARE * len(text) else None)


def _first(shapes: dict[Shape, Shrinker], lines: list[str]) -> tuple[Shape, str] | None:
    for shape, shrinker in shapes.items():
        if short := shrinker(lines):
            return shape, short
    return None
