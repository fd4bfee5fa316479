"""Reading files into the index's rows, in this process or in several."""

import gc
import hashlib
import json
import os
import sys
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from agentix.privacy.redactor import Redactor
    from agentix.workspace import Workspace

MAX_PARSED_BYTES = 2_000_000
_MAX_HASHED_BYTES = 50_000_000
_FILES_PER_BATCH = 64
_FILES_PER_PROCESS = 150  # Fewer are read in less time than a process takes to start.
_MAX_PROCESSES = 4


class Reading(StrEnum):
    WHOLE = "whole"
    PARTIAL = "partial"  # It has syntax errors, or is minified.
    UNREAD = "unread"  # Binary, private, huge or unreadable.


class Entry(NamedTuple):
    """Plain values, which cross a pipe cheaply. `imports`, `calls` and `bases` are JSON."""

    path: str
    hash: str
    frame: str
    reading: str = Reading.UNREAD.value
    has_tests: bool = False
    imports: str = "[]"
    calls: str = "{}"
    bases: str = "{}"
    symbols: Sequence[tuple[Any, ...]] = ()
    web_uses: Sequence[tuple[Any, ...]] = ()


def read_all(workspace: "Workspace", paths: list[str], *, parallel: bool) -> Iterator[list[Entry]]:
    batches = [paths[n : n + _FILES_PER_BATCH] for n in range(0, len(paths), _FILES_PER_BATCH)]
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    count = min(cores, _MAX_PROCESSES, len(paths) // _FILES_PER_PROCESS)
    root = workspace.project.root
    if not parallel or count < 2:
        yield from ([read(root, path, workspace.redactor) for path in each] for each in batches)
        return
    from agentix.code.pool import mapped

    privacy = workspace.settings.privacy
    setup = root, privacy.deny_paths, privacy.deny_fields
    for batch, rows in mapped(__name__, setup, batches, count):
        # Without rows, the one file of the batch crashed the parser.
        yield [Entry(*row) for row in rows] if rows else [_unread(root, batch[0])]


def read(root: str, path: str, redactor: "Redactor") -> Entry:
    from agentix.code.parsing import parse
    from agentix.privacy.redactor import DROPPED

    try:
        with open(os.path.join(root, path), "rb") as file:
            content = file.read() if os.fstat(file.fileno()).st_size <= MAX_PARSED_BYTES else None
    except OSError:
        return _unread(root, path)
    text = None if content is None else redactor.source(path, content)
    if text is None or text == DROPPED:
        return _unread(root, path)
    try:
        outline = parse(path, text)
    except RecursionError:
        return _unread(root, path)
    reading = (Reading.PARTIAL if outline.partial else Reading.WHOLE).value
    imports, calls, bases = (
        json.dumps(each, separators=(",", ":"), ensure_ascii=False)
        for each in (outline.imports, outline.calls, outline.bases)
    )
    symbols = [(path, number, *symbol) for number, symbol in enumerate(outline.symbols)]
    uses = [(path, *use) for use in outline.web_uses]
    return Entry(
        path, *outline[:2], reading, outline.has_tests, imports, calls, bases, symbols, uses
    )


def _unread(root: str, path: str) -> Entry:
    try:
        with open(os.path.join(root, path), "rb") as file:
            size = os.fstat(file.fileno()).st_size
            small = size <= _MAX_HASHED_BYTES
            hash = hashlib.file_digest(file, "sha256").hexdigest()[:16] if small else f"size-{size}"
    except OSError:
        hash = "unreadable"
    return Entry(path, hash, hash)


def _serve() -> None:
    from agentix.code.pool import received, send
    from agentix.privacy.redactor import Redactor

    gc.disable()  # Parsing makes millions of objects and no cycles.
    messages = received(sys.stdin.buffer)
    root, *privacy = next(messages)
    redactor = Redactor(*privacy)
    for paths in messages:
        send(sys.stdout.buffer, [tuple(read(root, path, redactor)) for path in paths])


if __name__ == "__main__":
    _serve()
