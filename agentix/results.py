"""Typed results as the JSON documents that every interface returns."""

import time
from typing import Any, Generic, NamedTuple, TypeVar

from agentix.errors import Status

T = TypeVar("T")


class Page(NamedTuple, Generic[T]):
    """A bounded part of a list. `total` counts the whole list."""

    items: list[T]
    total: int
    offset: int = 0

    @property
    def status(self) -> Status:
        return Status.OK if self.total else Status.NO_RESULTS


def document(result: Any) -> dict[str, Any]:
    """A result as one JSON object, which always has a `status`."""
    return {"status": getattr(result, "status", Status.OK), **plain(result)}


def plain(value: Any, name: str = "") -> Any:
    """Named tuples become objects, and a time in a field named `at` or `*_at` becomes ISO 8601."""
    if hasattr(value, "_asdict"):
        return {field: plain(item, field) for field, item in value._asdict().items()}
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and (name == "at" or name.endswith("_at")):
        return iso_time(value)
    return value


def iso_time(at: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(at)) + f".{int(at % 1 * 1000):03}Z"


def duration(seconds: float) -> str:
    """A span of time in its largest unit: `12 ms`, `3 min`, `2 d`."""
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60), ("s", 1)):
        if seconds >= length:
            return f"{int(seconds // length)} {unit}"
    return f"{max(seconds, 0) * 1000:.0f} ms"


def age(at: float) -> str:
    return f"{duration(max(time.time() - at, 1))} ago"
