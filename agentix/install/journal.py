"""Edits to other programs' files, and undoing them.

An edit only inserts text, and the journal keeps where. So it can give the original bytes back
without holding a copy of a file that may contain the user's keys.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from enum import StrEnum
from typing import NamedTuple

from agentix import files


class Edit(NamedTuple):
    path: str
    add: Callable[[str], str]  # Idempotent. Raises ValueError for a file it cannot understand.
    remove: Callable[[str], str]  # For a file that somebody has changed since.
    empty: str = ""  # What a new file starts as.
    shared: bool = False  # The file is meant to be committed.
    executable: bool = False
    aside: str = ""  # Where a file that cannot be edited is kept, while ours stands in its place.
    key: str = ""  # Its name in the journal, for a file that can move apart from the journal.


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


def locked(folder: str) -> AbstractContextManager[object]:
    from filelock import FileLock  # `status` reads the journal, and has no need of this.

    os.makedirs(folder, mode=0o700, exist_ok=True)
    return FileLock(os.path.join(folder, "install.lock"), timeout=60, mode=0o600)


class Journal:
    """Kept in a folder. Hold that folder's lock while changing anything."""

    def __init__(self, folder: str, shown: Callable[[str], str]) -> None:
        self._path, self._shown = os.path.join(folder, "install.json"), shown
        self._base = os.path.dirname(folder)
        stored = json.loads(files.read(self._path) or b"{}")
        self._entries = {key: _Entry(*entry) for key, entry in stored.items()}

    def knows(self, edit: Edit) -> bool:
        return self._key(edit) in self._entries

    def apply(self, edit: Edit, *, dry_run: bool = False) -> Change:
        return self._attempt(edit, "init", lambda: self._apply(edit, dry_run))

    def undo(self, edit: Edit) -> Change:
        return self._attempt(edit, "uninstall", lambda: self._undo(edit))

    def _attempt(self, edit: Edit, command: str, step: Callable[[], Outcome]) -> Change:
        try:
            return Change(self._shown(edit.path), step())
        except (ValueError, RecursionError, OSError) as error:
            reason = f"{error}. Correct it and run `agentix {command}` again."
            return Change(self._shown(edit.path), Outcome.SKIPPED, reason)

    def _apply(self, edit: Edit, dry_run: bool) -> Outcome:
        entry = self._entries.get(self._key(edit))
        displace = bool(edit.aside) and not os.path.lexists(edit.aside)
        if edit.aside and not displace:
            _require_stand_in(edit)
        current = None if displace else _read(edit.path)
        if current is None:
            original = edit.empty
        elif (extended := edit.add(current)) == current:
            return Outcome.UNCHANGED
        elif not entry and _spans(current, extended) is not None:
            original = current  # Entries that came with a commit are not ours to take out.
        else:
            original = self._without_ours(edit, current)
        if not dry_run:
            wanted = edit.add(original)
            if (kept := _spans(original, wanted)) is None:
                raise ValueError("it holds an entry of agentix that cannot be replaced")
            folders = entry.new_folders if entry else _missing_folders(edit.path)
            new_file = current is None or bool(entry and entry.new_file)
            self._note(edit, _Entry(_hash(wanted), kept, new_file, folders))
            if displace:
                os.rename(edit.path, edit.aside)
            _write(edit.path, wanted, 0o777 if edit.executable else 0o666)
        return Outcome.CREATED if current is None and not displace else Outcome.UPDATED

    def _undo(self, edit: Edit) -> Outcome:
        entry, outcome = self._entries.get(self._key(edit)), Outcome.RESTORED
        if edit.aside and os.path.lexists(edit.aside):
            _require_stand_in(edit)
            os.replace(edit.aside, edit.path)
        elif (
            edit.aside
            or (edit.shared and not entry)
            or b"agentix" not in (files.read(edit.path) or b"")
            or (original := self._without_ours(edit, now := _read(edit.path) or "")) == now
        ):
            outcome = Outcome.UNCHANGED
        elif entry and entry.new_file and original.split() == edit.empty.split():
            _delete(edit.path, entry.new_folders)
            outcome = Outcome.REMOVED
        else:
            _write(edit.path, original)
        if entry:
            self._note(edit, None)
        return outcome

    def _without_ours(self, edit: Edit, current: str) -> str:
        entry = self._entries.get(self._key(edit))
        if entry and entry.written == _hash(current):
            return "".join(current[start:end] for start, end in entry.kept)
        return edit.remove(current) if current.strip() else current

    def _key(self, edit: Edit) -> str:
        return edit.key or os.path.relpath(edit.path, self._base)  # It survives a move.

    def _note(self, edit: Edit, entry: _Entry | None) -> None:
        if entry:
            self._entries[self._key(edit)] = entry
        else:
            del self._entries[self._key(edit)]
        files.replace(self._path, json.dumps(self._entries).encode(), durable=True)


def _require_stand_in(edit: Edit) -> None:
    if (current := _read(edit.path)) is not None and edit.remove(current) != edit.empty:
        raise ValueError(f"it has been changed since the original was moved to {edit.aside}")


def _spans(original: str, edited: str) -> list[tuple[int, int]] | None:
    """Where the original's text is in the edited one. None unless the edit only inserted."""
    spans: list[tuple[int, int]] = []
    position = 0
    for character in original:
        if not (position := edited.find(character, position) + 1):
            return None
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
    os.unlink(os.path.realpath(path))
    with contextlib.suppress(OSError):  # Somebody else has put a file there.
        for _ in range(folders):
            os.rmdir(path := os.path.dirname(path))
