"""The `apply_patch` format, in which Codex and some models on other hosts edit files."""

import re
from typing import NamedTuple

# The tools trim a header's line, so an indented one counts. One space marks a line of context.
_HEADER = re.compile(r"(?m)^[ \t]*\*\*\* (Add File|Update File|Delete File): ?(.+)$")
_MOVE = re.compile(r"(?m)^[ \t]*\*\*\* Move to: ?(.+)$")


class FileChange(NamedTuple):
    path: str
    old: str = ""
    new: str = ""
    deleted: bool = False


def changes(patch: str) -> list[FileChange]:
    """A moved file is a deletion and an edit of its new path."""
    found = []
    pieces = _HEADER.split(patch.replace("\r\n", "\n"))
    for verb, name, body in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        path, move = name.strip(), _MOVE.search(body)
        if verb == "Delete File" or move:
            found.append(FileChange(path, deleted=True))
        if verb != "Delete File":
            found.append(FileChange(move[1].strip() if move else path, *sides(body)))
    return found


def sides(diff: str) -> tuple[str, str]:
    """The text before and after, with its context."""
    lines = diff.split("\n")
    old, new = ("\n".join(x[1:] for x in lines if x[:1] in (sign, " ")) for sign in "-+")
    return old, new
