"""What in memory needs a person."""

import time
from contextlib import closing
from enum import StrEnum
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
    asked = questions(workspace, reason)
    found = items(workspace, asked[offset : offset + limit], for_agent=for_agent)
    return Page(found, len(asked), offset)


def questions(workspace: Workspace, reason: Reason | None = None) -> list[Question]:
    store, now = workspace.store, time.time()
    living = f"FROM node WHERE state <> 'obsolete' AND {nodes.UNEXPIRED}"
    rows = store.rows(
        f"SELECT id, quarantine, state = 'proposed' AND kind NOT IN ({marks(_RECORDS)}) {living} "
        "ORDER BY occurrences DESC, updated_at DESC, id",
        *(*_RECORDS, now),
    )
    usable = {id for id, quarantine, _ in rows if not quarantine}
    found = [Question(Reason.QUARANTINED, id, why) for id, why, _ in rows if why]
    found += [Question(Reason.PROPOSED, id) for id, why, proposed in rows if proposed and not why]
    if reason in (None, Reason.SUSPECT):
        found += [
            Question(Reason.SUSPECT, id) for id in sorted(nodes.suspect_ids(workspace) & usable)
        ]
    trials = workspace.settings.memory.min_trials
    harmful = playbook.harmful(store, playbook.PROTECTED, min_trials=trials)
    found += [Question(Reason.HARMFUL, id, why) for id, why in harmful if id in usable]
    if reason in (None, Reason.CONFLICT, Reason.DUPLICATE):
        found += [q for q in _pairs(workspace) if q.id in usable and q.other in usable]
    return [
        each
        for wanted in ([reason] if reason else Reason)
        for each in found
        if each.reason is wanted
    ]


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
