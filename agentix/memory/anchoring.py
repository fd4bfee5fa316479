"""Anchoring a statement to code as it is now in this worktree."""

import os
from collections.abc import Sequence

from agentix.code.anchors import Anchor
from agentix.code.index import CodeIndex
from agentix.errors import BadInput
from agentix.workspace import Workspace


def to_targets(workspace: Workspace, targets: Sequence[str]) -> tuple[Anchor, ...]:
    """`targets` are `path` or `path::symbol`, from the worktree's root."""
    if not targets:
        return ()
    anchors = []
    with CodeIndex(workspace) as index:
        for target in targets:
            given, _, symbol = target.partition("::")
            if os.path.isabs(path := workspace.project.relative(given)):
                raise BadInput(f"{given} is outside the project {workspace.project.root}.")
            anchors.append(index.anchor(path, symbol))
    return tuple(anchors)


def renewed(workspace: Workspace, anchors: Sequence[Anchor]) -> tuple[Anchor, ...]:
    """The same places with today's hashes. A symbol that is gone leaves its file."""
    if not any(anchor.hash for anchor in anchors):
        return tuple(anchors)
    with CodeIndex(workspace) as index:
        return tuple(_now(index, anchor) if anchor.hash else anchor for anchor in anchors)


def joined(first: Sequence[Anchor], second: Sequence[Anchor]) -> tuple[Anchor, ...]:
    """One anchor for each place. Where both have one, the first wins."""
    return tuple(sorted({anchor[:2]: anchor for anchor in (*second, *first)}.values()))


def _now(index: CodeIndex, anchor: Anchor) -> Anchor:
    try:
        return index.anchor(anchor.path, anchor.symbol)
    except BadInput:
        return index.anchor(anchor.path)
