"""Knowing a text again wherever it was quoted, and taking it out."""

import json
import re
import textwrap
from collections.abc import Iterable
from typing import Any

import re2

MARK = "[purged]"

_PIECE = 200
_SHORTEST_PIECE = 20
_PATTERN_BYTES = 1 << 30
# Fields that hold names and ids. Rows refer to each other by them, so they are never rewritten.
_STRUCTURE = re.compile(
    r"(\w+_)?(id|key)|kind|state|type|origin|host|session|worktree|source|hash|action|actor|"
    r"signature|successor|other|holder|event|gate|verdict|call|turn|snapshot|blob"
)


def pieces(text: str) -> list[str]:
    """A text in parts that are long enough to be no coincidence, unless it is short itself."""
    parts = textwrap.wrap(" ".join(text.split()), _PIECE)
    if len(parts) > 1 and len(parts[-1]) < _SHORTEST_PIECE:
        parts[-2:] = [" ".join(parts[-2:])]
    return parts


def line_pieces(lines: Iterable[str]) -> list[str]:
    return [part for line in lines if len(line.strip()) >= _SHORTEST_PIECE for part in pieces(line)]


def beginnings(text: str) -> list[str]:
    """What is left of a text where a title, a summary or a handoff has cut it short."""
    start = " ".join(text.split())[: 2 * _PIECE]
    return [
        start[: gap.start()]
        for gap in re.finditer(" ", start)
        if gap.start() >= 2 * _SHORTEST_PIECE
    ]


def is_common(text: str) -> bool:
    """One ordinary word, or a few characters: most places that have it are not quoting it."""
    core = _core(text)
    return len(core) < 6 or bool(re.fullmatch(r"[A-Za-z_]{1,15}", core))


class Scrubber:
    """Finds texts in any case and spacing, and under any depth of JSON or shell quoting."""

    def __init__(self, texts: Iterable[str]) -> None:
        patterns = sorted({_pattern(_core(text)) for text in texts if not is_common(text)})
        options = re2.Options()
        options.max_mem, options.longest_match, options.case_sensitive = _PATTERN_BYTES, True, False
        self._found = re2.compile("|".join(patterns).encode(), options) if patterns else None

    def finds(self, content: bytes) -> bool:
        return bool(self._found and self._found.search(content))

    def scrub(self, text: str) -> str:
        """JSON stays JSON."""
        if not self.finds(text.encode(errors="replace")):
            return text
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            value = None
        if isinstance(value, dict | list):
            return json.dumps(self._within(value))
        return self._without_matches(text.encode(errors="replace")).decode(errors="replace")

    def field(self, name: str, value: Any) -> Any:
        """The value of a column, or of a key in JSON."""
        is_name = _STRUCTURE.fullmatch(name) and not (isinstance(value, str) and " " in value)
        return value if is_name else self._within(value)

    def _without_matches(self, content: bytes) -> bytes:
        """Pieces overlap, so each search starts inside the last match."""
        kept, start, end = [], 0, 0
        while self._found and (match := self._found.search(content, start)):
            if match.start() >= end:
                kept += [content[end : match.start()], MARK.encode()]
            start, end = match.start() + 1, max(end, match.end())
        return b"".join([*kept, content[end:]])

    def _within(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.scrub(key): self.field(key, item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self._within, value))
        return self.scrub(value) if isinstance(value, str) else value


def _core(text: str) -> str:
    """Without the punctuation at its ends, which a quotation may drop."""
    found = re.search(r"(?s)\w(?:.*\w)?", text)
    return found[0] if found else text.strip()


def _pattern(text: str) -> str:
    return r"(?:[\s\p{Z}]|\\+[nrt])+".join("".join(map(_spellings, word)) for word in text.split())


def _spellings(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    plain = rf"\x{{{ord(character):x}}}"
    if character in "'\"":
        return r"""['"\\]+"""
    if " " < character <= "~":
        return rf"\\*{plain}"
    cases = {character, character.lower(), character.upper()}
    escaped = (json.dumps(case)[1:-1].replace("\\", r"\\+") for case in sorted(cases))
    return f"(?:{plain}|{'|'.join(escaped)})"
