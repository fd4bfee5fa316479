"""Recall in layers: an index that says what each item costs, then only the details wanted."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from agentix.errors import BadInput, Status
from agentix.memory import nodes
from agentix.memory.finding import Kind, State
from agentix.memory.nodes import Node
from agentix.memory.visibility import withheld
from agentix.recall import search
from agentix.recall.budget import Account, fit, tokens
from agentix.recall.model import Mode
from agentix.results import plain
from agentix.workspace import Workspace

_EVIDENCE_LISTED = 5


class Hit(NamedTuple):
    id: str
    kind: Kind
    state: State
    title: str
    ref: str | None
    tokens: int  # What its text costs.


class Explained(NamedTuple):
    id: str
    kind: Kind
    state: State
    title: str
    ref: str | None
    tokens: int
    score: float
    words: float
    meaning: float | None
    adjustments: dict[str, float]


class Neighbour(NamedTuple):
    id: str
    kind: Kind
    state: State
    title: str
    ref: str | None
    tokens: int
    at: float


class Reference(NamedTuple):
    """What `recover` takes."""

    reference: str
    role: str


class Detail(NamedTuple):
    id: str
    kind: Kind
    state: State
    text: str
    paths: list[str]
    changed: list[str]
    updated_at: float
    evidence: list[Reference]


class Recalled(NamedTuple):
    status: Status
    items: list[Any]  # All of one of the four types above.
    total: int
    mode: Mode | None
    tokens: int  # What these items cost.
    remaining: int | None  # Of the budget.
    needed: int | None  # With INSUFFICIENT_BUDGET: what an answer would cost.


def recall(
    workspace: Workspace,
    query: str = "",
    *,
    limit: int,
    ids: Sequence[str] = (),
    around: str | None = None,
    mode: Mode = Mode.HYBRID,
    only: search.Filter = search.EVERYTHING,
    near: Sequence[str] = (),
    explain: bool = False,
    budget: int | None = None,
    task: str | None = None,
) -> Recalled:
    """One layer: the matches of a query, the details of `ids`, or what came `around` one node."""
    if bool(query) + bool(ids) + bool(around) > 1:
        raise BadInput("Give one of a query, ids to open, or an id to look around.")
    account = Account(workspace.project, budget, task)
    if ids:
        chosen = nodes.load(
            workspace, [nodes.resolve(workspace.store, id) for id in dict.fromkeys(ids)]
        )
        details = [_detail(workspace, withheld(node)) for node in chosen]
        return _within(account, details, chosen, len(chosen))
    if around:
        chosen = _neighbours(workspace, nodes.show(workspace, around), limit)
        steps = [Neighbour(*_hit(withheld(node)), node.created_at) for node in chosen]
        return _within(account, steps, chosen, len(chosen))
    found = search.search(workspace, query, limit=limit, mode=mode, only=only, near=near)
    hits = [_explained(each) if explain else _hit(each.node) for each in found.ranked]
    chosen = [each.node for each in found.ranked]
    return _within(account, hits, chosen, found.total)._replace(mode=found.mode)


def _within(account: Account, items: Sequence[Any], chosen: list[Node], total: int) -> Recalled:
    """Pinned nodes go first. Rather than leave one out, or give nothing, it asks for more."""
    costs = [tokens(json.dumps(plain(item), ensure_ascii=False)) for item in items]
    kept = fit(costs, [node.pinned for node in chosen], account.room)
    pinned = sum(cost for cost, node in zip(costs, chosen, strict=True) if node.pinned)
    if pinned > account.room or (items and not kept):
        needed = pinned or costs[0]
        return Recalled(Status.INSUFFICIENT_BUDGET, [], total, None, 0, account.remaining, needed)
    cost = sum(costs[position] for position in kept)
    account.spend(cost)
    status = Status.OK if total else Status.NO_RESULTS
    return Recalled(status, [items[n] for n in kept], total, None, cost, account.remaining, None)


def _hit(node: Node) -> Hit:
    return Hit(node.id, node.kind, node.state, node.title, node.ref, tokens(node.text))


def _explained(ranked: search.Ranked) -> Explained:
    words, meaning = ranked.match.words, ranked.match.meaning
    figures = round(ranked.score, 3), round(words, 3), meaning and round(meaning, 3)
    return Explained(*_hit(ranked.node), *figures, ranked.adjustments)


def _detail(workspace: Workspace, node: Node) -> Detail:
    rows = workspace.store.rows(
        "SELECT substr(evidence_id, 1, 16), role FROM citation JOIN occurrence "
        "USING (node_id, source) WHERE node_id = ? AND evidence_id IS NOT NULL "
        "ORDER BY at DESC, position LIMIT ?",
        *(node.id, 0 if node.quarantine else _EVIDENCE_LISTED),
    )
    content = node.id, node.kind, node.state, node.text, node.paths, node.changed
    return Detail(*content, node.updated_at, [Reference(*row) for row in rows])


def _neighbours(workspace: Workspace, node: Node, limit: int) -> list[Node]:
    """The node among those that were learned just before and after it, oldest first."""
    rows = workspace.store.rows(
        f"SELECT id FROM node WHERE {nodes.IN_USE} OR id = ? "
        "ORDER BY CASE WHEN id = ? THEN -1 ELSE abs(created_at - ?) END, id LIMIT ?",
        *(node.id, node.id, node.created_at, limit),
    )
    return sorted(nodes.load(workspace, [id for (id,) in rows]), key=lambda each: each.created_at)
