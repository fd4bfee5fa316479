"""Tying knowledge to the code that it is about."""

from collections.abc import Iterable
from typing import NamedTuple

from agentix.code.symbols import digest, symbols_of


class Anchor(NamedTuple):
    path: str
    symbol: str = ""  # Empty for the whole file.
    hash: str = ""  # Empty if the content was not known; such an anchor always holds.


def around(path: str, text: str, lines: Iterable[int]) -> list[Anchor]:
    """The innermost symbol at each line, or the file for a line outside any."""
    symbols = symbols_of(path, text)
    anchors = {}
    for line in lines:
        holding = [symbol for symbol in symbols if symbol.start_line <= line <= symbol.end_line]
        name, hash = (holding[-1].name, holding[-1].hash) if holding else ("", digest(text))
        anchors[name] = Anchor(path, name, hash)
    # An import added for a function is no reason to doubt the node whenever the file changes.
    return [anchor for anchor in anchors.values() if anchor.symbol or len(anchors) == 1]
