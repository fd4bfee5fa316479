"""Tying knowledge to the code that it is about."""

from collections.abc import Iterable
from typing import NamedTuple

from agentix.code.symbols import outline_of


class Anchor(NamedTuple):
    path: str
    symbol: str = ""  # Empty for the whole file.
    hash: str = ""  # Empty if the content was not known; such an anchor always holds.


def around(path: str, text: str, lines: Iterable[int]) -> list[Anchor]:
    """The innermost symbol at each line, or the file for a line outside any."""
    outline = outline_of(path, text)
    anchors = {}
    for line in lines:
        holding = [each for each in outline.symbols if each.start_line <= line <= each.end_line]
        name, hash = (holding[-1].name, holding[-1].hash) if holding else ("", outline.hash)
        anchors[name] = Anchor(path, name, hash)
    # An import added for a function is no reason to doubt the node whenever the file changes.
    return [anchor for anchor in anchors.values() if anchor.symbol or len(anchors) == 1]
