"""Adding to and removing from a JSON file without touching the rest of its text."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\]|\\.)*"'
_STRINGS = rf"\[\n\s*{_STRING}(?:,\s*{_STRING})*\s*\]"
_COMMENT = r"//[^\r\n]*|/\*[\s\S]*?\*/"
_TOKEN = re.compile(rf'{_STRING}|[{{}}\[\]]|[^\s,:{{}}\[\]"\ufeff]+')

IsOurs = Callable[[str | None, dict[str, Any]], bool]  # Given an object's key, and the object.


class _Span(NamedTuple):
    """A value. For an object's member, `start` is its key's."""

    start: int
    value_start: int
    end: int
    key: str | None
    children: list["_Span"]


def load(text: str, *, lenient: bool = True) -> dict[str, Any]:
    """`lenient` takes comments and trailing commas, as some hosts do."""
    if lenient:
        text = _blanked(r",(?=\s*[\]}])", _blanked(_COMMENT, text))
    document = json.loads(text.lstrip("\ufeff"))
    if not isinstance(document, dict):
        raise ValueError("it is not a JSON object")
    return document


def put(text: str, keys: tuple[str, ...], value: Any) -> str:
    """Set the value under these keys unless there is one. Only inserts text."""
    span, depth = _deepest(text, keys)
    if depth == len(keys):
        return text
    for key in reversed(keys[depth + 1 :]):
        value = {key: value}
    return _insert(text, span, depth, f"{json.dumps(keys[depth])}: ", value)


def append(text: str, keys: tuple[str, ...], item: Any) -> str:
    """Add an item to the list under these keys, making whatever is missing. Only inserts text."""
    span, depth = _deepest(text, keys)
    if depth < len(keys):
        return put(text, keys, [item])
    if text[span.value_start] != "[":
        raise ValueError(f"{'.'.join(keys)} is not a list")
    return _insert(text, span, depth, "", item)


def remove(text: str, is_ours: IsOurs) -> str:
    """Remove each object that is ours, wherever it is, and whatever that leaves empty."""
    while found := _first(text, _root(text), is_ours):
        while len(found) > 2 and _holds_only(text, found[-2], found[-1]):
            found.pop()
        text = _without(text, found[-2], found[-1])
    return text


def _blanked(pattern: str, text: str) -> str:
    """With spaces for the pattern outside strings, so that every position stays."""
    return re.sub(
        f"({_STRING})|{pattern}", lambda found: found[1] or re.sub(".", " ", found[0]), text
    )


def _holds_only(text: str, parent: _Span, child: _Span) -> bool:
    rest = text[parent.value_start + 1 : child.start] + text[child.end : parent.end - 1]
    return not rest.strip(" \t\r\n,")


def _without(text: str, parent: _Span, target: _Span) -> str:
    if _holds_only(text, parent, target):
        return text[: parent.value_start + 1] + text[parent.end - 1 :]
    plain = _blanked(_COMMENT, text)
    before, after = text[: target.start], text[target.end :]
    if plain[target.end :].lstrip().startswith(","):
        comma = plain.index(",", target.end) - target.end
        after = after[:comma] + after[comma + 1 :]
    elif len(parent.children) > 1:
        comma = plain.rindex(",", 0, target.start)
        before = before[:comma] + before[comma + 1 :]
    # The line's break may be all that ends a comment above it.
    return (before.rstrip() if after.startswith(("\r", "\n")) else before) + after


def _first(text: str, span: _Span, is_ours: IsOurs) -> list[_Span] | None:
    for child in span.children:
        value = text[child.value_start : child.end]
        if "agentix" not in value:
            continue
        if value[0] == "{" and is_ours(child.key, load(value)):
            return [span, child]
        if below := _first(text, child, is_ours):
            return [span, *below]
    return None


def _deepest(text: str, keys: tuple[str, ...]) -> tuple[_Span, int]:
    span, depth = _root(text), 0
    while depth < len(keys) and (child := _member(text, span, keys[depth])):
        span, depth = child, depth + 1
    return span, depth


def _member(text: str, span: _Span, key: str) -> _Span | None:
    if text[span.value_start] != "{":
        raise ValueError(f"{span.key} is not an object")
    return next((child for child in reversed(span.children) if child.key == key), None)


def _insert(text: str, parent: _Span, depth: int, prefix: str, value: Any) -> str:
    newline, plain = "\r\n" if "\r\n" in text else "\n", _blanked(_COMMENT, text)
    unit = found[1] if (found := re.search(r"\n([ \t]+)\S", plain)) else "  "
    margin = newline + unit * (depth + 1)
    written = json.dumps(value, indent=unit, ensure_ascii=False)
    # A list of strings stays on one line, as a project's formatter would want it.
    written = re.sub(_STRINGS, lambda m: json.dumps(json.loads(m[0]), ensure_ascii=False), written)
    entry = margin + prefix + written.replace("\n", margin)
    position = len(text[: parent.end - 1].rstrip())  # A comment stays beside what it is about.
    if not parent.children:
        entry += "" if "\n" in text[position : parent.end] else newline + unit * depth
    elif "," not in plain[(last := parent.children[-1].end) : position]:
        return f"{text[:last]},{text[last:position]}{entry}{text[position:]}"
    else:
        entry += ","
    return text[:position] + entry + text[position:]


def _root(text: str) -> _Span:
    load(text)
    tokens = _TOKEN.finditer(_blanked(_COMMENT, text))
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
