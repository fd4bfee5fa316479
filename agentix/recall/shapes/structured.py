"""JSON and JSON Lines: a sample that says that it is one, with true counts."""

import json
from collections import Counter
from typing import Any

from agentix.recall.shapes.lines import clip

_FIRST, _ODD, _KEYS, _STRING = 3, 5, 40, 200
_FEW_VALUES = 8


class Number(str):
    """As it was written: a float would lose digits."""


def parse(text: str) -> Any:
    """JSON Lines give a list. Raises ValueError."""
    decode = json.JSONDecoder(parse_float=Number, parse_int=Number, parse_constant=Number).decode
    try:
        try:
            return decode(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
        return [decode(line) for line in text.split("\n") if line.strip()]
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error


def write(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{write(key)}:{write(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(write, value)) + "]"
    if isinstance(value, Number):
        return value
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()


def shrink(lines: list[str]) -> str | None:
    text = "\n".join(lines).lstrip()
    if not text.startswith(("{", "[")):
        return None
    try:
        value = parse(text)
        if text[0] == "{" and isinstance(value, list) and "level" in value[0]:
            return None  # A log.
        return f"A sample of the JSON; each … says what it leaves out:\n{write(_sample(value))}"
    except (ValueError, RecursionError):
        return None


def _sample(value: Any) -> Any:
    if isinstance(value, dict):
        keys = list(value)
        if len(keys) > _KEYS and all(isinstance(item, dict) for item in value.values()):
            keys = keys[:_FIRST]  # A table by name.
        kept = {key: _sample(value[key]) for key in keys[:_KEYS]}
        return kept | ({"…": f"{len(kept)} of {len(value)} keys"} if len(kept) < len(value) else {})
    if isinstance(value, list):
        return _sample_of_list(value)
    if isinstance(value, str) and not isinstance(value, Number) and len(value) > _STRING:
        return f"{clip(value, _STRING)} {len(value)} characters"
    return value


def _sample_of_list(items: list[Any]) -> list[Any]:
    """The first items, and those that stand out, such as the one whose status is `failed`."""
    if len(items) <= _FIRST + 2:
        return list(map(_sample, items))
    fields: dict[str, Counter[str]] = {}
    first_with: dict[tuple[str, str], int] = {}
    for index, item in enumerate(items):
        for key, value in item.items() if isinstance(item, dict) else ():
            seen = fields.setdefault(key, Counter())
            if len(seen) <= _FEW_VALUES:
                told = "…" if isinstance(value, dict | list) else clip(write(value), 60).strip('"')
                seen[told] += 1
                first_with.setdefault((key, told), index)
    counts = {
        key: seen
        for key, seen in fields.items()
        if len(seen) <= min(_FEW_VALUES, len(items) // 2)
        and (len(seen) > 1 or seen.total() < len(items))
    }
    rarest = sorted(
        (n, first_with[key, v]) for key, seen in counts.items() for v, n in seen.items()
    )
    odd = [index for n, index in rarest[:_ODD] if n <= len(items) // 10]
    indexes = sorted({*range(_FIRST), *odd})
    label = f"… sample of {len(items)} items, at indexes {', '.join(map(str, indexes))}"
    for key, seen in list(counts.items())[:_FEW_VALUES]:
        label += f"; {key}: " + ", ".join(f"{n} {value}" for value, n in seen.most_common())
    return [*(_sample(items[index]) for index in indexes), label]
