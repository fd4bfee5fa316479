"""Redacted items wait in batches for jobs to record them, so no import holds the lock for long."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Sequence
from typing import Any

from agentix.activity import Origin
from agentix.capture.preparation import openable
from agentix.code.anchors import Anchor
from agentix.importers.item import Item
from agentix.memory import dumps, knowledge
from agentix.memory.finding import Draft, Finding, statement_id, title_of
from agentix.memory.finding import Kind as NodeKind
from agentix.privacy.redactor import cut
from agentix.queue import producer
from agentix.queue.job import Effect, Kind, Priority
from agentix.store.connection import Store
from agentix.workspace import Workspace

IMPORT = Kind("import", timeout=300, long=True, anywhere=True)
BATCH = 200
MAX_TEXT = 100_000
_MAX_PATHS = 100


def redacted(workspace: Workspace, item: Item) -> Item:
    redact = workspace.redactor.text
    paths = (
        workspace.project.relative(openable(redact(path).replace("\\", "/")))
        for path in item.paths[:_MAX_PATHS]
        if path
    )
    return item._replace(
        text=cut(redact(item.text.replace("\r\n", "\n").strip()), MAX_TEXT),
        dump=_throughout(item.dump, redact),
        ref=item.ref and redact(item.ref),
        paths=tuple(dict.fromkeys(path for path in paths if not os.path.isabs(path))),
    )


def _throughout(value: Any, redact: Callable[[str], str]) -> Any:
    if isinstance(value, list):
        return [_throughout(each, redact) for each in value]
    if isinstance(value, dict):
        return {key: _throughout(each, redact) for key, each in value.items()}
    return redact(value) if isinstance(value, str) else value


def finding(item: Item, *, validated: bool = False) -> Finding:
    source = hashlib.sha256(f"{item.key or item.ref}\0{validated}".encode()).hexdigest()[:16]
    anchors = tuple(map(Anchor, item.paths))
    draft = Draft(item.kind, title_of(item.text), item.text, Origin.IMPORT, anchors, item.ref)
    at = time.time() if item.at is None else item.at
    return Finding(statement_id(item.kind, item.text), draft, f"import:{source}", at, validated)


def is_recorded(store: Store, found: Finding) -> bool:
    sql = "SELECT 1 FROM occurrence WHERE node_id = ? AND source = ?"
    return store.value(sql, found.node_id, found.source) is not None


def stage(store: Store, items: Sequence[Item], *, validated: bool = False) -> None:
    with store.transaction():
        for start in range(0, len(items), BATCH):
            id = store.value(
                "INSERT INTO import_batch (validated, items) VALUES (?, ?) RETURNING id",
                *(int(validated), json.dumps(items[start : start + BATCH])),
            )
            producer.enqueue(store, IMPORT, id, priority=Priority.BULK)


def record_batch(workspace: Workspace, batch_id: int) -> Effect | None:
    """The job."""
    batch = workspace.store.row("SELECT validated, items FROM import_batch WHERE id = ?", batch_id)
    if batch is None:
        return None
    validated = bool(batch[0])
    items = [Item(NodeKind(kind), *rest) for kind, *rest in json.loads(batch[1])]
    findings = [finding(item, validated=validated) for item in items if item.dump is None]
    whole = _dumps([item.dump for item in items if item.dump is not None])

    def write(store: Store) -> str:
        for each in findings:
            knowledge.record(store, each)
        for dump in whole:
            dumps.load(store, dump, workspace.redactor, trusted=validated)
        store.run("DELETE FROM import_batch WHERE id = ?", batch_id)
        return f"{len(items)} items"

    return write


def _dumps(values: list[Any]) -> list[dumps.Dump]:
    if not values:
        return []
    from pydantic import TypeAdapter

    return TypeAdapter(list[dumps.Dump]).validate_python(values)
