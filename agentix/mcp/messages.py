"""The host's messages, none longer than a limit. The SDK would read a line of any length."""

import io
import os

MAX_CHARACTERS = 4_000_000
# The SDK answers this as an invalid request. The true one's id may lie in the part that is unread.
_REFUSED = '{"jsonrpc": "2.0", "id": null, "method": "a message that was too long"}\n'


class Messages(io.TextIOWrapper):
    """Takes standard input over, so that no command that a tool runs can read from the host."""

    def __init__(self) -> None:
        super().__init__(os.fdopen(os.dup(0), "rb", closefd=False), "utf-8", "replace")
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        line = rest = super().readline(MAX_CHARACTERS)
        while len(rest) == MAX_CHARACTERS and not rest.endswith("\n"):
            line, rest = _REFUSED, super().readline(MAX_CHARACTERS)
        return line
