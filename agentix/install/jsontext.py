"""Adding to and removing from a JSON file without touching the rest of its text."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[{}\[\]]|[^\s,:{}\[\]"\ufeff]+')


class _Span(NamedTuple):
    """A value. For an object's member, `start` is its key's."""

    start: int
    value_start: int
    end: int
    key: str | None
    children: list["_Span"]


def load(text: str) -> dict[str, Any]:
    document = json.loads(text.lstrip("\ufeff"))
    if not isinstance(document, dict):
        raise ValueError("it is not a JSON object")
    return document


def append(text: str, keys: tuple[str, ...], item: Any) -> str:
    """Add an item to the list under these keys, making whatever is missing. Only inserts text."""
    load(text)
    span, depth = _root(text), 0
    while depth < len(keys) and (child := _member(text, span, keys[depth])):
        span, depth = child, depth + 1
    if depth == len(keys):
        if text[span.value_start] != "[":
            raise ValueError(f"{'.'.join(keys)} is not a list")
        return _insert(text, span, depth, "", item)
    value: Any = [item]
    for key in reversed(keys[depth + 1 :]):
        value = {key: value}
    return _insert(text, span, depth, f"{json.dumps(keys[depth])}: ", value)


def remove(text: str, is_ours: Callable[[Any], bool]) -> str:
    """Remove each object that is ours, wherever it is, and whatever that leaves empty."""
    load(text)
    while found := _first(text, _root(text), is_ours):
        while len(found) > 2 and len(found[-2].children) == 1:
            found.pop()
        siblings, target = found[-2].children, found[-1]
        position = siblings.index(target)
        if position:
            start, end = siblings[position - 1].end, target.end
        elif len(siblings) > 1:
            start, end = target.start, siblings[1].start
        else:
            start, end = found[-2].value_start + 1, found[-2].end - 1
        text = text[:start] + text[end:]
    return text


def _first(text: str, span: _Span, is_ours: Callable[[Any], bool]) -> list[_Span] | None:
    for child in span.children:
        if text[child.value_start] == "{" and is_ours(
            json.loads(text[child.value_start : child.end])
        ):
            return [span, child]
        if below := _first(text, child, is_ours):
            return [span, *below]
    return None


def _member(text: str, span: _Span, key: str) -> _Span | None:
    if text[span.value_start] != "{":
        raise ValueError(f"{span.key} is not an object")
    return next((child for child in reversed(span.children) if child.key == key), None)


def _insert(text: str, parent: _Span, depth: int, prefix: str, value: Any) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    unit = found[1] if (found := re.search(r"\n([ \t]+)\S", text)) else "  "
    margin = newline + unit * (depth + 1)
    entry = (
        margin + prefix + json.dumps(value, indent=unit, ensure_ascii=False).replace("\n", margin)
    )
    if parent.children:
        position, entry = parent.children[-1].end, f",{entry}"
    else:
        position = parent.value_start + 1
        entry += "" if "\n" in text[position : parent.end] else newline + unit * depth
    return text[:position] + entry + text[position:]


def _root(text: str) -> _Span:
    tokens = _TOKEN.finditer(text)
    return _value(next(tokens), tokens, None)


def _value(
    first: re.Match[str], tokens: Iterator[re.Match[str]], key: re.Match[str] | None
) -> _Span:
    children, last = [], first
    if first[0] in ("{", "["):
        while (last := next(tokens))[0] not in ("}", "]"):
            is_member = first[0] == "{"
            children.append(
                _value(next(tokens), tokens, last) if is_member else _value(last, tokens, None)
            )
    name = json.loads(key[0]) if key else None
    return _Span((key or first).start(), first.start(), last.end(), name, children)
