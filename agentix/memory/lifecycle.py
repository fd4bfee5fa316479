"""What a person can do to a node. Each act is a logged ruling, and can be undone.

The caller makes sure that it is a person. Any id may be shortened.
"""

import re
import time
from collections.abc import Sequence
from datetime import UTC, datetime

from agentix.errors import BadInput, Refused
from agentix.memory import anchoring, knowledge, nodes, rulings
from agentix.memory.finding import Draft, State, title_of
from agentix.memory.nodes import Node
from agentix.memory.rulings import Action, Actor, Ruling
from agentix.privacy import hazards
from agentix.privacy.redactor import cut
from agentix.workspace import Workspace

MAX_TEXT = 100_000
_MAX_REASON = 2000
_SECONDS = {"h": 3600, "d": 86400, "w": 7 * 86400}


def validate(workspace: Workspace, id: str, *, reason: str = "") -> Node:
    """Vouch for a node as it reads now, and for the code as it is now. This lifts a quarantine."""
    node = _living(workspace, id)
    draft = _draft(workspace, node)
    draft = draft._replace(anchors=anchoring.renewed(workspace, draft.anchors))
    return _rule(workspace, node.id, _ruling(workspace, Action.VALIDATE, reason, draft=draft))


def edit(
    workspace: Workspace,
    id: str,
    text: str | None = None,
    *,
    targets: Sequence[str] = (),
    reason: str = "",
) -> Node:
    """Replace a node's text, or the code that it is about, and vouch for the result."""
    node = _living(workspace, id)
    if text is None and not targets:
        raise BadInput("There is nothing to change. Give the new text, or --path.")
    draft = _draft(workspace, node)
    anchors = anchoring.to_targets(workspace, targets) or anchoring.renewed(
        workspace, draft.anchors
    )
    draft = draft._replace(anchors=anchors)
    if text is not None:
        text = statement(workspace, text)
        draft = draft._replace(title=title_of(text), text=text)
    if knowledge.is_purged(workspace.store, node.id, draft.text):
        raise Refused("That text was purged, and cannot be stored again.")
    made = [_ruling(workspace, Action.EDIT, reason, draft=draft)]
    if found := hazards.kinds(draft.text):  # Pasted text can hold what its editor cannot see.
        made.append(Ruling(Action.QUARANTINE, Actor.SCAN, time.time(), found))
    return _rule(workspace, node.id, *made)


def pin(workspace: Workspace, id: str, *, reason: str = "") -> Node:
    """Vouch for a node, put it first in briefs, and keep upkeep from retiring it."""
    node = _cleared(_living(workspace, id))
    ruling = _ruling(workspace, Action.PIN, reason, draft=_draft(workspace, node))
    return _rule(workspace, node.id, ruling)


def unpin(workspace: Workspace, id: str, *, reason: str = "") -> Node:
    node = nodes.one(workspace, id)
    if not node.pinned:
        return node
    return _rule(workspace, node.id, _ruling(workspace, Action.UNPIN, reason))


def expire(workspace: Workspace, id: str, at: float | None, *, reason: str = "") -> Node:
    """Set when a node becomes obsolete. None is never."""
    ruling = _ruling(workspace, Action.EXPIRE, reason)._replace(expires_at=at)
    return _rule(workspace, nodes.resolve(workspace.store, id), ruling)


def forget(workspace: Workspace, id: str, *, reason: str = "") -> Node:
    """No agent is told of it any more, even if it is learned again."""
    id = nodes.resolve(workspace.store, id)
    if rulings.standing(rulings.of(workspace.store, id)).ended:
        return nodes.one(workspace, id)
    return _rule(workspace, id, _ruling(workspace, Action.FORGET, reason))


def restore(workspace: Workspace, id: str, *, reason: str = "") -> Node:
    """Undo forgetting, superseding, merging, retirement or expiry."""
    node = nodes.one(workspace, id)
    if node.state is not State.OBSOLETE:
        raise BadInput(f"{node.id} is {node.state}, so there is nothing to restore.")
    made = [_ruling(workspace, Action.RESTORE, reason)]
    if node.expires_at is not None and node.expires_at <= time.time():
        made.append(_ruling(workspace, Action.EXPIRE, "restored"))
    return _rule(workspace, node.id, *made)


def supersede(workspace: Workspace, id: str, by: str, *, reason: str = "") -> Node:
    """Retire a node in favour of one that is right instead. Gives the latter, vouched for."""
    return _replace(workspace, Action.SUPERSEDE, id, by, reason)


def merge(workspace: Workspace, id: str, into: str, *, reason: str = "") -> Node:
    """Fold a node into one that says the same, which gains its occurrences and anchors."""
    return _replace(workspace, Action.MERGE, id, into, reason)


def keep_both(workspace: Workspace, id: str, other: str, *, reason: str = "") -> Node:
    """Two nodes that look alike are both meant. Review stops asking about the pair."""
    first, second = _two(workspace, id, other)
    ruling = _ruling(workspace, Action.KEEP_BOTH, reason, other=second.id)
    return _rule(workspace, first.id, ruling)


def statement(workspace: Workspace, text: str) -> str:
    """Somebody's text as it may be stored."""
    if not text.strip():
        raise BadInput("There is nothing to remember: the text is empty.")
    if len(text) > MAX_TEXT:
        raise BadInput(f"The text has {len(text):,} characters; the limit is {MAX_TEXT:,}.")
    if re.search("[\\ud800-\\udfff]", text):
        raise BadInput("The text has bytes that this locale cannot read. Give it as UTF-8.")
    return workspace.redactor.text(text.strip())


def moment(when: str) -> float | None:
    """The time that `12h`, `30d`, `2w` or an ISO date (in UTC) names. `never` is None."""
    if when == "never":
        return None
    if span := re.fullmatch(r"([0-9]{1,5})([hdw])", when):
        return time.time() + int(span[1]) * _SECONDS[span[2]]
    try:
        given = datetime.fromisoformat(when)
    except ValueError as error:
        raise BadInput(f"{when!r} is no time. Give 12h, 30d, 2w, 2031-06-30 or never.") from error
    return given.replace(tzinfo=given.tzinfo or UTC).timestamp()


def _replace(workspace: Workspace, action: Action, id: str, by: str, reason: str) -> Node:
    old, heir = _two(workspace, id, by)
    draft = _draft(workspace, _cleared(heir))
    if action is Action.MERGE:
        gained = _draft(workspace, old).anchors
        draft = draft._replace(anchors=anchoring.joined(draft.anchors, gained))
    # A pin says that the subject must be in every brief, whichever node now speaks for it.
    vouch = Action.PIN if old.pinned and not heir.pinned else Action.VALIDATE
    with workspace.store.transaction():
        _rule(workspace, heir.id, _ruling(workspace, vouch, f"in place of {old.id}", draft=draft))
        _rule(workspace, old.id, _ruling(workspace, action, reason, other=heir.id))
    return nodes.one(workspace, heir.id)


def _two(workspace: Workspace, id: str, other: str) -> tuple[Node, Node]:
    first, second = _living(workspace, id), _living(workspace, other)
    if first.id == second.id:
        raise BadInput(f"Both ids name {first.id}. Give two different nodes.")
    return first, second


def _living(workspace: Workspace, id: str) -> Node:
    node = nodes.one(workspace, id)
    if node.state is State.OBSOLETE:
        raise Refused(f"{node.id} is obsolete. `agentix memory restore {node.id}` brings it back.")
    return node


def _cleared(node: Node) -> Node:
    if node.quarantine:
        raise Refused(
            f"{node.id} is quarantined ({node.quarantine}). Read it, then validate or edit it."
        )
    return node


def _draft(workspace: Workspace, node: Node) -> Draft:
    anchors = nodes.anchors(workspace, node.id)
    return Draft(node.kind, node.title, node.text, node.origin, anchors, node.ref, node.expires_at)


def _ruling(
    workspace: Workspace,
    action: Action,
    reason: str,
    *,
    other: str | None = None,
    draft: Draft | None = None,
) -> Ruling:
    reason = cut(workspace.redactor.text(reason), _MAX_REASON)
    return Ruling(action, Actor.PERSON, time.time(), reason, other, draft=draft)


def _rule(workspace: Workspace, id: str, *made: Ruling) -> Node:
    store = workspace.store
    with store.transaction():
        # Rulings apply in order of time, and an imported one may come from a clock that is ahead.
        latest = store.value("SELECT max(at) FROM ruling WHERE node_id = ?", id) or 0
        for ruling in made:
            knowledge.rule(store, id, ruling._replace(at=max(ruling.at, latest)))
    return nodes.one(workspace, id)
