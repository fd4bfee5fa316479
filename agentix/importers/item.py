"""What an importer reads out of its source."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from agentix.activity import Activity
from agentix.memory.finding import Kind

MAX_FILE_BYTES = 500_000_000


class Item(NamedTuple):
    """One piece of knowledge, not yet redacted."""

    kind: Kind
    text: str
    ref: str | None = None  # What its source calls it.
    paths: tuple[str, ...] = ()
    at: float | None = None
    key: str = ""  # Tells two occurrences of one text apart. By default, `ref` does.
    dump: Any = None  # From our own export: the node's `Dump`, as JSON values.


class Policy(NamedTuple):
    """A rule for commands, as `[[guard.policies]]` has it."""

    pattern: str
    decision: str
    reason: str
    instead: str


class Skipped(NamedTuple):
    """Left out on purpose, such as a record that its own tool had retired."""

    reason: str


class Rejected(NamedTuple):
    place: str
    error: str


Entry = Item | Activity | Policy | Skipped | Rejected
Entries = Iterator[Entry]


def when(value: Any) -> float | None:
    """A date as people and programs write it. One with no zone is UTC."""
    if value is None or value == "":
        return None
    if isinstance(value, int | float) and not isinstance(value, bool):
        seconds = value / 1000 if 1e11 < value < 1e15 else value
    else:
        moment = _parse(str(value).strip())
        seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    if not 0 <= seconds < time.time() + 100 * 365 * 86400:
        raise ValueError(f"{value!r:.40} is not a plausible date")
    return float(seconds)


def _parse(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        from dateutil import parser

    if text.replace(".", "", 1).isdigit() and len(text) >= 9:
        return datetime.fromtimestamp(when(float(text)) or 0, UTC)
    try:
        # What the text leaves out is filled in from the default, so two defaults show it.
        dated, other = (parser.parse(text[:100], default=datetime(2000 + n, n, n)) for n in (1, 3))
        if dated != other:
            raise ValueError("a part is missing")
        readings = {dated, parser.parse(text[:100], dayfirst=not text[:4].isdigit())}
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{text!r:.40} is not a date; write it as 2027-01-31") from error
    if len(readings) > 1:
        raise ValueError(f"{text!r:.40} could be day or month first; write it as 2027-01-31")
    return readings.pop()
