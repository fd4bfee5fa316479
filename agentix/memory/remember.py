"""Knowledge that somebody states outright."""

import os
import time
from collections.abc import Sequence
from contextlib import closing

from agentix.activity import Origin
from agentix.code.anchors import Anchor
from agentix.code.index import CodeIndex
from agentix.errors import BadInput
from agentix.memory import knowledge, nodes
from agentix.memory.finding import Draft, Finding, Kind, statement_id, title_of
from agentix.workspace import Workspace

MAX_TEXT = 100_000


def remember(
    workspace: Workspace, text: str, *, kind: Kind, targets: Sequence[str] = (), by_person: bool
) -> nodes.Node:
    """`targets` are `path` or `path::symbol`, from the worktree's root."""
    if not text.strip():
        raise BadInput("There is nothing to remember: the text is empty.")
    if len(text) > MAX_TEXT:
        raise BadInput(f"The text has {len(text):,} characters; the limit is {MAX_TEXT:,}.")
    text = workspace.redactor.text(text.strip())
    origin = Origin.PERSON if by_person else Origin.AGENT
    draft = Draft(kind, title_of(text), text, origin, _anchors(workspace, targets))
    source = f"{origin}:{os.urandom(8).hex()}"
    finding = Finding(statement_id(kind, text), draft, source, time.time(), validated=by_person)
    with workspace.store.transaction():
        knowledge.record(workspace.store, finding)
    return nodes.show(workspace, finding.node_id)


def _anchors(workspace: Workspace, targets: Sequence[str]) -> tuple[Anchor, ...]:
    if not targets:
        return ()
    anchors = []
    with closing(CodeIndex(workspace)) as index:
        for target in targets:
            given, _, symbol = target.partition("::")
            if os.path.isabs(path := workspace.project.relative(given)):
                raise BadInput(f"{given} is outside the project {workspace.project.root}.")
            anchors.append(index.anchor(path, symbol))
    return tuple(anchors)
