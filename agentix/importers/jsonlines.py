"""Reading a file of JSON Lines, one bounded line at a time."""

import json
from collections.abc import Iterator
from typing import Any

from agentix.capture.lines import describe
from agentix.importers.item import Rejected


def rows(path: str) -> Iterator[tuple[str, Any]]:
    """Each line's place, with its value or the reason that it has none."""
    with open(path, encoding="latin-1") as file:  # Splits at any line ending, and decodes nothing.
        for number, line in enumerate(file, 1):
            place = f"line {number}"
            try:
                if text := line.encode("latin-1").decode("utf-8-sig").strip():
                    yield place, json.loads(text)
            except (ValueError, RecursionError) as error:
                yield place, Rejected(place, describe(error))
