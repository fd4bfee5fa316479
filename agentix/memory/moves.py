"""Telling a cure with the files that hold its code now."""

import re
from collections.abc import Mapping

from agentix.code.anchors import Anchor

_MAX_PATH = 60


def retold(title: str, text: str, homes: Mapping[Anchor, str]) -> tuple[str, str]:
    """A file whose cured code went several ways keeps its name, as any other would be a guess."""
    went: dict[str, set[str]] = {}
    for anchor, home in homes.items():
        went.setdefault(anchor.path, set()).add(home)
    moves = {old: min(new) for old, new in went.items() if len(new) == 1 and old not in new}
    if not moves:
        return title, text
    headings = {f"--- {old}": f"--- {new}" for old, new in moves.items()}
    endings = {in_title(old): in_title(new) for old, new in moves.items()}
    if named := re.fullmatch(r"(.*, fixed in )(.+?)((?: and \d+ more)?)", title):
        title = named[1] + endings.get(named[2], named[2]) + named[3]
    return title, "\n".join(headings.get(line, line) for line in text.split("\n"))


def in_title(path: str) -> str:
    return path if len(path) <= _MAX_PATH else f"…{path[-_MAX_PATH:]}"
