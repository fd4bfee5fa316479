"""Shrinking an output while keeping its original. What cannot be kept is not shrunk."""

import time
from typing import NamedTuple

from agentix.errors import AgentixError
from agentix.memory import holds
from agentix.memory.finding import Artifact
from agentix.recall import shapes
from agentix.recall.shapes import Shape
from agentix.store.connection import UNAVAILABLE, Store
from agentix.workspace import Workspace

REFERENCE_LENGTH = 16


class Compacted(NamedTuple):
    text: str
    reference: str | None  # None where the original could not or may not be kept.
    shape: Shape
    compacted: bool
    original_bytes: int
    saved_bytes: int


def compact(workspace: Workspace, text: str, *, name: str = "", private: bool = False) -> Compacted:
    """`name` is the path of the file that it came from. A `private` text is never kept."""
    redactor = workspace.redactor
    text = redactor.text(text)
    size = len(text.encode())
    if private or (name and name in redactor.private_paths):
        return Compacted(text, None, Shape.OTHER, False, size, 0)
    original = Artifact("output", redactor.private_paths.withheld_from(text))
    reference = original.id[:REFERENCE_LENGTH]
    shape, short = shapes.shrink(original.content, name)
    if short is not None:
        lines = original.content.removesuffix("\n").count("\n") + 1
        short += (
            f"\n[agentix compacted {lines:,} lines; "
            f"agentix recover {reference} --lines A-B | --pattern REGEX"
            f"{' | --json-path PATH' if shape is Shape.JSON else ''}]\n"
        )
    saved = 0 if short is None else size - len(short.encode())
    try:
        with workspace.store.transaction():
            holds.keep(workspace.store, original)
            if short is not None:
                count(workspace.store, original.id, size, size - saved)
    except (AgentixError, *UNAVAILABLE):
        return Compacted(text, None, shape, False, size, 0)
    return Compacted(short or text, reference, shape, short is not None, size, saved)


def count(store: Store, evidence_id: str, original: int, printed: int) -> None:
    store.run(
        "INSERT INTO saving (evidence_id, original, printed, at) VALUES (?, ?, ?, ?)",
        *(evidence_id, original, printed, time.time()),
    )
