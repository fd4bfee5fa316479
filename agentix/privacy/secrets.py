"""Finding secrets in text: one pass for keywords, then RE2 on the lines that have one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from ahocorasick_rs import BytesAhoCorasick

from agentix.privacy import assignments
from agentix.privacy.tokens import PLACES, SHAPES, Shape


class Secret(NamedTuple):
    """A span of bytes."""

    start: int
    end: int
    name: str


_ASSIGNMENT = Shape("secret", " ".join(assignments.KEYWORDS), assignments.pattern(assignments.NAME))
_NAME_AND_VALUE = Shape("secret", 'value: value": value="', assignments.NAME_AND_VALUE)
_NAMED = (
    _ASSIGNMENT,
    _NAME_AND_VALUE,
    *(Shape("secret", *binding) for binding in assignments.BINDINGS.items()),
)
_HINTED = Shape(
    "secret",
    "pwd pass: pass= pass\0= pass' pass\" ?key= &key= requirepass login\0 word\0is key\0is "
    "token\0is secret\0is",
    assignments.HINTED,
)
_FLAG = Shape("secret", "-pass -secret -token -key -apikey", assignments.FLAG)
_VARIABLE = Shape("secret", "word= wd= phrase= pass= secret= token= key=", assignments.VARIABLE)
_KEY_LINE = r"(?:\s|\\[nr]|[\"',+>#-]|\d+[:\t])*(?:[A-Za-z0-9+/=]{16,}|[A-Z][\w-]+: .*)"
# A block that lost its last line, because a host cut the output, still is a key; so is its end.
_BLOCKS = (
    Shape(
        "private-key",
        "private\0key",
        rf"-----BEGIN[A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:{_KEY_LINE})+"
        r"(?:[\w\s\\+/=\"',>#-]{0,40}-----END[A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----)?",
    ),
    Shape(
        "private-key",
        "private\0key",
        r"(?:[A-Za-z0-9+/=]{8,}\s+)+[A-Za-z0-9+/=]*\s*-----END[A-Z0-9 ]*PRIVATE KEY-----",
    ),
    Shape("private", "<private>", r"(?is)<private>.*?(?:</private>|\z)"),
)
_SPAN_LINES = (*_BLOCKS, _NAME_AND_VALUE)
_PART = 1 << 18
_BYTES_PER_HIT = 300  # With keywords denser than this, one pass over everything is quicker.


class Scanner:
    def __init__(self, deny_fields: Sequence[str] = ()) -> None:
        self._shapes = [*_BLOCKS, *SHAPES, *PLACES, _FLAG, _VARIABLE, _HINTED, *_NAMED]
        if deny_fields:
            import re

            keywords = " ".join(field.lower().replace(" ", "\0") for field in deny_fields)
            names = "|".join(map(re.escape, deny_fields))
            self._shapes.append(Shape("denied", keywords, assignments.pattern(rf"\b(?:{names})\b")))
        pairs = [
            (keyword.replace("\0", " ").encode().lower(), number)
            for number, shape in enumerate(self._shapes)
            for keyword in shape.keywords.split(" ")
        ]
        self._keywords = BytesAhoCorasick([keyword for keyword, _ in pairs])
        self._longest = max(len(keyword) for keyword, _ in pairs)
        self._shape_of = [number for _, number in pairs]

    def scan(self, data: bytes) -> list[Secret]:
        """Every secret, in order. Overlapping ones are joined."""
        hits, found = self._hits(data), []
        for number in sorted(hits):
            shape = self._shapes[number]
            whole = shape in _SPAN_LINES or len(hits[number]) * _BYTES_PER_HIT > len(data)
            for start, end in [(0, len(data))] if whole else _lines(data, hits[number]):
                for match in _compiled(shape.pattern).finditer(data, start, end):
                    if span := _secret_span(shape, match, data):
                        found.append(Secret(*span, shape.name))
        return _joined(found)

    def _hits(self, data: bytes) -> dict[int, list[int]]:
        """Where each shape's keywords are, until they prove dense. Parts bound the memory."""
        hits: dict[int, list[int]] = defaultdict(list)
        for offset in range(0, len(data), _PART):
            part = data[offset : offset + _PART + self._longest].lower()
            for keyword, start, _ in self._keywords.find_matches_as_indexes(part, True):
                if len(known := hits[self._shape_of[keyword]]) * _BYTES_PER_HIT <= len(data):
                    known.append(offset + start)
        return hits


@cache
def _compiled(pattern: str) -> Any:
    import re2

    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1  # Bytes: any file can be scanned.
    return re2.compile(pattern.encode(), options)


def _lines(data: bytes, positions: list[int]) -> Iterator[tuple[int, int]]:
    end = -1
    for position in positions:
        if position > end:
            start = data.rfind(b"\n", 0, position) + 1
            end = data.find(b"\n", position)
            end = len(data) if end < 0 else end
            yield start, end


def _secret_span(shape: Shape, match: Any, data: bytes) -> tuple[int, int] | None:
    start, end = match.span(match.re.groups)
    if shape in SHAPES or shape in _BLOCKS:
        return start, end
    text = data[start:end].decode("latin-1")
    first, last = (0, len(text)) if shape in PLACES else assignments.unquoted(text)
    value = text[first:last]
    if assignments.is_template(text):
        return None
    if shape in _NAMED:
        word, suffix, separator = (part.decode("latin-1") for part in match.groups()[:3])
        then = data[end : end + 1].decode("latin-1")
        secret = assignments.is_secret(
            word, suffix, separator, value, quoted=bool(first), then=then
        )
    else:
        secret = not assignments.is_placeholder(value)
        if shape is _VARIABLE:
            secret = secret and not assignments.is_expression(value)
        elif shape is _HINTED:
            secret = secret and assignments.looks_made_up(value)
        elif shape is _FLAG:
            secret = secret and not value.startswith("-") and value not in _PROSE
    return (start + first, start + last) if secret else None


_PROSE = frozenset(
    "is to for and or the option flag argument with in if PASSWORD TOKEN TEXT".split()
)


def _joined(found: list[Secret]) -> list[Secret]:
    joined: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):
        if joined and secret.start < joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(secret.end, joined[-1].end))
        else:
            joined.append(secret)
    return joined
