"""The `memoria.db` of Agentix KDD 3.

Its `relaciones` are not read. It fills them by pairing all nodes of an area, so that each error is
"solved by" every pattern there. They say no more than the area, which stays in a node's text.
"""

import json
import os
import re
import shutil
import tempfile
from contextlib import closing
from typing import Any

from agentix.errors import BadInput
from agentix.importers.item import Entries, Item, Rejected, Skipped, when
from agentix.memory.finding import Kind
from agentix.store.connection import Store, StoreError

_KINDS = {"decision": Kind.DECISION, "patron": Kind.RULE}
_BOOKKEEPING = re.compile(r"\[\d{4}-\d\d-\d\d\]|(?:Confianza|Estado):")


def read(path: str) -> Entries:
    try:
        nodes, retired = _tables(path)
    except StoreError as error:
        raise BadInput(
            f"{path} is an SQLite file, but not a store of Agentix KDD: {error}"
        ) from error
    if nodes and "id" not in nodes[0]:
        raise BadInput(f"{path} is an SQLite file, but not a store of Agentix KDD.")
    for node in nodes:
        if str(node.get("estado")).upper() == "OBSOLETO" or str(node["id"]) in retired:
            yield Skipped("obsolete in Agentix KDD")
            continue
        try:
            yield _item(node)
        except (ValueError, TypeError) as error:
            yield Rejected(f"node {node['id']}", str(error))


def _tables(path: str) -> tuple[list[dict[str, Any]], set[str]]:
    """Read from a copy, with its WAL: opening a database can write beside it."""
    with tempfile.TemporaryDirectory() as folder:
        copy = os.path.join(folder, "copy.db")
        for ending in ("", "-wal"):
            if os.path.exists(path + ending):
                shutil.copyfile(path + ending, copy + ending)
        with closing(Store(copy)) as store:
            rows = store.rows("SELECT * FROM nodos ORDER BY id")
            columns = [
                name for (name,) in store.rows("SELECT name FROM pragma_table_info('nodos')")
            ]
            retired = []
            if store.value("SELECT 1 FROM sqlite_master WHERE name = 'mem_knowledge'"):
                retired = store.rows("SELECT node_id FROM mem_knowledge WHERE state = 'OBSOLETE'")
    return [dict(zip(columns, row, strict=True)) for row in rows], {str(id) for (id,) in retired}


def _item(node: dict[str, Any]) -> Item:
    solved = node.get("tipo") == "error" and str(node.get("estado")).upper() == "RESUELTO"
    body = [
        line for line in (node.get("contenido") or "").splitlines() if not _BOOKKEEPING.match(line)
    ]
    return Item(
        Kind.CURE if solved else _KINDS.get(str(node.get("tipo")), Kind.NOTE),
        "\n".join([node.get("titulo") or "", *body]),
        str(node["id"]),
        tuple(map(str, json.loads(node.get("archivos_aplica") or "[]"))),
        when(node.get("fecha_creacion")),
    )
