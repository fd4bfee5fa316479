"""Looking up the commands that work here. A hook asks before every command, so this is light."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from agentix.checks import shell, signature, trust
from agentix.checks.commands import Sort
from agentix.store.connection import Store, marks

FAILS, WORKS = "fails", "works"
FALLBACK = "command:fallback"  # Marks one that only `verify` has run, so that it comes last.

_LONGEST_START = 5
_FLAGS_LOOKED_UP = 20
_IN_USE = (
    "kind = 'command' AND state = 'validated' AND quarantine = '' "
    "AND (expires_at IS NULL OR expires_at > ?)"
)


class Known(NamedTuple):
    id: str
    sort: Sort
    command: str


def project_commands(store: Store) -> list[Known]:
    """How the whole project is checked: by sort, then the most used and the shortest first."""
    sorts = {f"sort:{sort}": sort for sort in Sort}
    rows = store.rows(
        "SELECT id, signature.signature, ref FROM signature JOIN node ON node.id = node_id "
        f"WHERE signature.signature IN ({marks(list(sorts))}) AND {_IN_USE} "
        "ORDER BY pinned DESC, EXISTS (SELECT 1 FROM signature AS mark "
        "WHERE mark.node_id = node.id AND mark.signature = ?), occurrences DESC, length(ref), id",
        *(*sorts, time.time(), FALLBACK),
    )
    found = [Known(id, sorts[key], command) for id, key, command in dict.fromkeys(rows)]
    working = (known for known in found if not working_variant(store, known.command))
    return sorted(working, key=lambda known: list(Sort).index(known.sort))


def working_variant(store: Store, command: str, cwd: str = "") -> str | None:
    """The id of the node that says what works, if this command is known to fail here."""
    line = shell.steps(command)
    starts = [start for number in range(len(line[:20])) for start in starts_of(line, number, cwd)]
    asked = [f"{outcome}:{start}" for start in starts for outcome in (FAILS, WORKS)]
    rows = store.rows(
        "SELECT signature.signature, id FROM signature JOIN node ON node.id = node_id "
        f"WHERE signature.signature IN ({marks(asked)}) AND {_IN_USE} ORDER BY updated_at, id",
        *(*asked, time.time()),
    )
    # Once the tool is installed the command works, and the later word counts.
    latest = {key.partition(":")[2]: (key, id) for key, id in rows}
    return next((id for key, id in latest.values() if key.startswith(FAILS)), None)


def starts_of(line: list[shell.Step], number: int, cwd: str) -> list[str]:
    """Keys for the parts of a step that can be missing: its first words, and each of its flags."""
    words = line[number].words
    parts = [words[:length] for length in range(1, min(len(words), _LONGEST_START) + 1)]
    flags = [word for word in words[1:] if word.startswith("-")][:_FLAGS_LOOKED_UP]
    parts += [(words[0], flag.partition("=")[0]) for flag in flags]
    return [key_of(line, number, cwd, part) for part in parts]


def key_of(line: list[shell.Step], number: int, cwd: str, words: Sequence[str]) -> str:
    """The same words are another command in another folder or environment."""
    folder = trust.folder(line[:number], cwd)
    prepared = any(step.program in shell.PREPARING for step in line[:number])
    place = "" if folder.startswith("/") else folder
    return signature.digest(repr((place, prepared, line[number].variables, tuple(words))))
