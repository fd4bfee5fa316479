"""Knowledge that somebody states outright."""

import os
import time
from collections.abc import Sequence

from agentix.activity import Origin
from agentix.code.anchors import Anchor
from agentix.errors import BadInput, Refused
from agentix.memory import anchoring, knowledge, lifecycle, nodes, playbook, rulings
from agentix.memory.finding import Draft, Finding, Kind, State, statement_id, title_of, wording
from agentix.memory.nodes import Node
from agentix.store.connection import Store
from agentix.workspace import Workspace


def remember(
    workspace: Workspace,
    text: str,
    *,
    kind: Kind,
    targets: Sequence[str] = (),
    by_person: bool,
    trigger: str = "",
    test: str = "",
    expires_at: float | None = None,
) -> Node:
    """`targets` are `path` or `path::symbol`, from the worktree's root.

    A lesson may have a `trigger`, which says when it applies, and a `test` that shows if it helped.
    """
    store = workspace.store
    if (trigger or test) and kind is not Kind.LESSON:
        raise BadInput("Only a lesson has a trigger and a test. Add --kind lesson.")
    text = lifecycle.statement(workspace, playbook.Lesson(text, trigger, test).text)
    anchors = anchoring.to_targets(workspace, targets)
    id = _identify(store, kind, text, anchors)
    known = nodes.anchors(workspace, id)
    anchors = anchoring.joined(anchors, anchoring.renewed(workspace, known) if by_person else known)
    origin = Origin.PERSON if by_person else Origin.AGENT
    draft = Draft(kind, title_of(text), text, origin, anchors, expires_at=expires_at)
    finding = Finding(id, draft, f"{origin}:{os.urandom(8).hex()}", time.time(), by_person)
    with store.transaction():
        if not knowledge.record(store, finding):
            raise Refused("That text was purged, and cannot be stored again.")
        if by_person:
            _overrule(workspace, finding)
        if kind is Kind.LESSON:
            playbook.request_upkeep(store)
    heir = rulings.standing(rulings.of(store, id)).merged_into
    return nodes.show(workspace, nodes.load(workspace, [heir or id, id])[0].id)


def _identify(store: Store, kind: Kind, text: str, anchors: Sequence[Anchor]) -> str:
    if kind is Kind.DESCRIPTION:
        if len(anchors) != 1:
            raise BadInput("A description says what one file or symbol is for. Give one --path.")
        return statement_id(kind, f"{anchors[0].path}::{anchors[0].symbol} {text}")
    edited = store.rows(
        "SELECT id, text FROM node WHERE id IN (SELECT node_id FROM ruling WHERE action = 'edit') "
        "AND kind = ?",
        kind,
    )
    same = (id for id, now in edited if wording(now) == wording(text))
    return next(same, statement_id(kind, text))


def _overrule(workspace: Workspace, finding: Finding) -> None:
    """What a person says now outweighs what was ruled before."""
    node, draft = nodes.one(workspace, finding.node_id), finding.draft
    standing = rulings.standing(rulings.of(workspace.store, node.id))
    if standing.merged_into:
        return
    if standing.expiry and draft.expires_at is not None:
        node = lifecycle.expire(workspace, node.id, draft.expires_at, reason="stated again")
    if draft.expires_at is not None and draft.expires_at <= finding.at:
        return
    if node.state is State.OBSOLETE:
        lifecycle.restore(workspace, node.id, reason="stated again")
    if wording(node.text) != wording(draft.text):
        lifecycle.edit(workspace, node.id, draft.text, reason="stated again")
    if node.kind is Kind.DESCRIPTION and not node.quarantine:
        for (earlier,) in workspace.store.rows(
            "SELECT id FROM node JOIN anchor ON id = node_id WHERE path = ? AND symbol = ? "
            f"AND kind = 'description' AND id <> ? AND {nodes.IN_USE} AND {nodes.UNEXPIRED}",
            *(*draft.anchors[0][:2], node.id, time.time()),
        ):
            lifecycle.supersede(workspace, earlier, node.id, reason="described anew")
