"""Source text without what comments and formatters change, for hashing."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from agentix.code.languages.contract import Language

if TYPE_CHECKING:
    from tree_sitter import Node

_SPACE = b" \t\n\r\f"
# Inside literal text these matter, so there they become bytes that UTF-8 never uses.
_PROTECTED = bytes.maketrans(_SPACE + b",;'\\", bytes(range(0xF5, 0xFE)))
_ONE_QUOTE = bytes.maketrans(b"'", b'"')
_NOT_CODE = bytes(range(4, 0x21))  # Space, and the marks for the ends of blocks.
_BLOCK_ENDS = 0x0E  # Plus the number of blocks that end at a place.


def digest(content: str | bytes) -> str:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:16]


class Canonical:
    """Bytes are only overwritten, never moved, so the tree's offsets stay true."""

    def __init__(
        self, language: Language, data: bytes, captures: Mapping[str, Sequence["Node"]]
    ) -> None:
        self._dropped = _SPACE + b"\3" + language.optional_bytes
        self._quotes = _ONE_QUOTE if language.either_quote else None
        self._bytes = buffer = bytearray(data + b"\n")
        protected = data.translate(_PROTECTED)
        for node in captures.get("text", ()):
            start, end = node.byte_range
            buffer[start:end] = protected[start:end]
        for node in captures.get("comment", ()):
            self.blank(node)
        blocks = (node for node in captures.get("block", ()) if node.child_count)
        for end, count in Counter(self.end_of_code(node.end_byte) for node in blocks).items():
            if buffer[end] in _SPACE:
                buffer[end] = _BLOCK_ENDS + min(count, 16)
        for node in captures.get("parens", ()):
            optional = node.parent and node.parent.type in language.optional_parens
            # Those that stay must differ from a tuple's, which loses its last comma.
            buffer[node.start_byte], buffer[node.end_byte - 1] = b"\3\3" if optional else b"\1\2"

    def blank(self, node: "Node") -> None:
        start, end = node.byte_range
        self._bytes[start:end] = b" " * (end - start)

    def end_of_code(self, end: int) -> int:
        """A grammar may count the comments after a block as part of it."""
        while end and 3 < self._bytes[end - 1] <= 0x20:
            start = max(end - 256, 0)
            end = start + len(self._bytes[start:end].rstrip(_NOT_CODE))
        return end

    def shown(self, data: bytes, start: int, end: int) -> str:
        """That part of the source on one line, without its comments."""
        part = data[start:end]
        if b"#" in part or b"/" in part:
            pairs = zip(part, self._bytes[start:end], strict=True)
            part = bytes(
                old if new > 0x20 or (old in b"()" and new <= 3) else 0x20 for old, new in pairs
            )
        line = " ".join(part.decode(errors="replace").split())
        return line.replace("( ", "(").replace(", )", ")").replace(" )", ")")

    def hash(self, *spans: tuple[int, int]) -> str:
        joined = b"".join([self._bytes[start:end] for start, end in spans])
        code = joined.translate(self._quotes, self._dropped)
        return digest(code.replace(b",)", b")").replace(b",]", b"]").replace(b",}", b"}"))
