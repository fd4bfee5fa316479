"""What in memory needs a person."""

import sys
import time
from contextlib import closing
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from agentix.memory import nodes, playbook
from agentix.memory.finding import Kind, State
from agentix.memory.nodes import Node
from agentix.memory.similar import SimilarIndex
from agentix.memory.visibility import withheld
from agentix.results import Page
from agentix.store.connection import marks
from agentix.workspace import Workspace

# Records of what happened. They claim nothing that a person could confirm.
_RECORDS = (Kind.HANDOFF, Kind.FIX, Kind.REVERT, Kind.FRAGILE, Kind.COUPLING)


class Reason(StrEnum):
    """The most urgent first."""

    QUARANTINED = "quarantined"
    CONFLICT = "conflict"
    HARMFUL = "harmful"
    SUSPECT = "suspect"
    DUPLICATE = "duplicate"
    PROPOSED = "proposed"


class Item(NamedTuple):
    reason: Reason
    detail: str
    id: str
    kind: Kind
    state: State
    title: str
    text: str
    paths: list[str]
    occurrences: int
    other: Node | None  # What it conflicts with or resembles.


class Question(NamedTuple):
    """An item before its nodes are loaded."""

    reason: Reason
    id: str
    detail: str = ""
    other: str = ""


def pending(
    workspace: Workspace,
    *,
    reason: Reason | None = None,
    limit: int,
    offset: int = 0,
    for_agent: bool = False,
) -> Page[Item]:
    urgent = _urgent(workspace, reason)
    asked = urgent[offset : offset + limit]
    proposed = _proposed(workspace, reason, limit - len(asked), max(offset - len(urgent), 0))
    found = items(workspace, asked + proposed.items, for_agent=for_agent)
    return Page(found, len(urgent) + proposed.total, offset)


def questions(workspace: Workspace, reason: Reason | None = None) -> list[Question]:
    return _urgent(workspace, reason) + _proposed(workspace, reason, sys.maxsize, 0).items


def _proposed(
    workspace: Workspace, reason: Reason | None, limit: int, offset: int
) -> Page[Question]:
    """After an import there are very many, so the store pages them."""
    if reason not in (None, Reason.PROPOSED):
        return Page([], 0)
    store, values = workspace.store, (*_RECORDS, time.time())
    found = (
        "FROM node WHERE state = 'proposed' AND quarantine = '' "
        f"AND kind NOT IN ({marks(_RECORDS)}) AND {nodes.UNEXPIRED}"
    )
    sql = f"SELECT id {found} ORDER BY occurrences DESC, updated_at DESC LIMIT ? OFFSET ?"
    asked = [Question(Reason.PROPOSED, id) for (id,) in store.rows(sql, *values, limit, offset)]
    return Page(asked, store.value(f"SELECT count(*) {found}", *values))


def _urgent(workspace: Workspace, reason: Reason | None) -> list[Question]:
    store, now = workspace.store, time.time()
    living = f"FROM node WHERE state IN ('proposed', 'validated') AND {nodes.UNEXPIRED}"
    held = store.rows(f"SELECT id, quarantine {living} AND quarantine > '' ORDER BY id", now)
    found = []
    if reason in (None, Reason.SUSPECT):
        found += [Question(Reason.SUSPECT, id) for id in sorted(nodes.suspect_ids(workspace))]
    trials = workspace.settings.memory.min_trials
    harmful = playbook.harmful(store, playbook.PROTECTED, min_trials=trials)
    found += [Question(Reason.HARMFUL, id, why) for id, why in harmful]
    if reason in (None, Reason.CONFLICT, Reason.DUPLICATE):
        found += _pairs(workspace)

    @cache
    def usable(id: str) -> bool:
        return not id or bool(
            store.value(f"SELECT 1 {living} AND quarantine = '' AND id = ?", now, id)
        )

    found = [each for each in found if usable(each.id) and usable(each.other)]
    found += [Question(Reason.QUARANTINED, id, why) for id, why in held]
    return [q for wanted in ([reason] if reason else Reason) for q in found if q.reason is wanted]


def items(workspace: Workspace, asked: list[Question], *, for_agent: bool = False) -> list[Item]:
    """Those of the questions that are still open: an answer to one may have settled another."""
    ids = list({id for question in asked for id in (question.id, question.other) if id})
    loaded = {n.id: n for n in nodes.load(workspace, ids) if n.state is not State.OBSOLETE}
    found = []
    for reason, id, detail, other in asked:
        node = loaded.get(id)
        if node is None or (other and other not in loaded) or not _is_open(reason, node):
            continue
        node = withheld(node) if for_agent else node
        changed = f"changed since: {', '.join(node.changed)}" if reason is Reason.SUSPECT else ""
        content = (node.kind, node.state, node.title, node.text, node.paths, node.occurrences)
        why = detail or changed or f"from {node.origin}"
        found.append(Item(reason, why, id, *content, loaded.get(other)))
    return found


def _is_open(reason: Reason, node: Node) -> bool:
    if reason in (Reason.PROPOSED, Reason.SUSPECT):
        return node.state.value == reason.value
    return bool(node.quarantine) == (reason is Reason.QUARANTINED)


def _pairs(workspace: Workspace) -> list[Question]:
    with closing(SimilarIndex(workspace)) as index:
        return [
            Question(Reason.CONFLICT, newer, conflict, older)
            if conflict
            else Question(Reason.DUPLICATE, newer, f"{overlap:.0%} the same words", older)
            for newer, older, overlap, conflict in index.pairs()
        ]
