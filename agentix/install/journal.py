"""Edits to other programs' files, and undoing them.

An edit only inserts text, and the journal keeps where. So it can give the original bytes back
without holding a copy of a file that may contain the user's keys.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from agentix import files
from agentix.project import Project


class Edit(NamedTuple):
    path: str
    add: Callable[[str], str]  # Raises ValueError for a file that it cannot understand.
    remove: Callable[[str], str]  # For a file that somebody has changed since.
    empty: str = ""  # What a new file starts as.
    executable: bool = False
    aside: str = ""  # Where a file that cannot be edited is kept, while ours stands in its place.


class Outcome(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    RESTORED = "restored"
    REMOVED = "removed"
    SKIPPED = "skipped"


class Change(NamedTuple):
    path: str
    outcome: Outcome
    reason: str = ""


class _Entry(NamedTuple):
    written: str  # The SHA-256 of the file as we left it.
    kept: list[tuple[int, int]]  # The spans of it that are the original.
    new_file: bool
    new_folders: int


class Journal:
    """Hold the install lock while using it."""

    def __init__(self, project: Project) -> None:
        self._project = project
        stored = json.loads(files.read(project.path("install.json")) or b"{}")
        self._entries = {key: _Entry(*entry) for key, entry in stored.items()}

    def apply(self, edit: Edit, *, dry_run: bool = False) -> Change:
        shown, entry = self._project.relative(edit.path), self._entries.get(self._key(edit))
        try:
            displace = bool(edit.aside) and not os.path.lexists(edit.aside)
            if edit.aside and not displace and not self._is_stand_in(edit):
                raise ValueError(f"it has been replaced, and {edit.aside} is no longer run")
            current = None if displace else _read(edit.path)
            original = edit.empty if current is None else self._without_ours(edit, current)
            wanted = edit.add(original)
            if wanted == current:
                return Change(shown, Outcome.UNCHANGED)
            if not dry_run:
                folders = entry.new_folders if entry else _missing_folders(edit.path)
                new_file = current is None or bool(entry and entry.new_file)
                self._note(edit, _Entry(_hash(wanted), _spans(original, wanted), new_file, folders))
                if displace:
                    os.rename(edit.path, edit.aside)
                _write(edit.path, wanted, 0o777 if edit.executable else 0o666)
        except (ValueError, RecursionError, OSError) as error:
            return Change(
                shown, Outcome.SKIPPED, f"{error}. Correct it and run `agentix init` again."
            )
        return Change(
            shown, Outcome.CREATED if current is None and not displace else Outcome.UPDATED
        )

    def undo(self, edit: Edit) -> Change:
        shown, entry = self._project.relative(edit.path), self._entries.get(self._key(edit))
        try:
            current = None if edit.aside else _read(edit.path)
            if edit.aside and os.path.lexists(edit.aside):
                if not self._is_stand_in(edit):
                    raise ValueError(f"it has been changed, and the original is {edit.aside}")
                os.replace(edit.aside, edit.path)
                outcome = Outcome.RESTORED
            elif current is None or (original := self._without_ours(edit, current)) == current:
                outcome = Outcome.UNCHANGED
            elif entry and entry.new_file and original.split() == edit.empty.split():
                _delete(edit.path, entry.new_folders)
                outcome = Outcome.REMOVED
            else:
                _write(edit.path, original)
                outcome = Outcome.RESTORED
        except (ValueError, RecursionError, OSError) as error:
            return Change(
                shown, Outcome.SKIPPED, f"{error}. Correct it and run `agentix uninstall` again."
            )
        if entry:
            self._note(edit, None)
        return Change(shown, outcome)

    def _is_stand_in(self, edit: Edit) -> bool:
        current = _read(edit.path)
        return current is None or edit.remove(current) == edit.empty

    def _without_ours(self, edit: Edit, current: str) -> str:
        entry = self._entries.get(self._key(edit))
        if entry and entry.written == _hash(current):
            return "".join(current[start:end] for start, end in entry.kept)
        return edit.remove(current) if current.strip() else current

    def _key(self, edit: Edit) -> str:
        return os.path.relpath(edit.path, self._project.common_dir)  # It survives a move.

    def _note(self, edit: Edit, entry: _Entry | None) -> None:
        if entry:
            self._entries[self._key(edit)] = entry
        else:
            del self._entries[self._key(edit)]
        content = json.dumps(self._entries).encode()
        files.replace(self._project.path("install.json"), content, durable=True)


def _spans(original: str, edited: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    position = 0
    for character in original:
        position = edited.index(character, position) + 1
        start = spans.pop()[0] if spans and spans[-1][1] == position - 1 else position - 1
        spans.append((start, position))
    return spans


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _read(path: str) -> str | None:
    content = files.read(path)
    return None if content is None else content.decode()


def _write(path: str, text: str, new_mode: int = 0o666) -> None:
    path = os.path.realpath(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    mode = os.stat(path).st_mode & 0o777 if os.path.exists(path) else None
    files.replace(path, text.encode(), mode=mode or new_mode, durable=True)
    if mode:
        os.chmod(path, mode)


def _missing_folders(path: str) -> int:
    folder = os.path.dirname(path)
    return 0 if os.path.isdir(folder) else 1 + _missing_folders(folder)


def _delete(path: str, folders: int) -> None:
    os.unlink(path)
    with contextlib.suppress(OSError):  # Somebody else has put a file there.
        for _ in range(folders):
            os.rmdir(path := os.path.dirname(path))
