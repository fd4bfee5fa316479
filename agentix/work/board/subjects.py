"""The digest of a task's files, which ties a verification and an approval to what they saw.

It covers the task's paths alone, as other agents go on editing in the same worktree.
"""

import hashlib
import json
from collections.abc import Sequence

from agentix import project as projects
from agentix.activity import Snapshot
from agentix.capture import snapshot as snapshots
from agentix.project import Project
from agentix.work.leases.paths import covers


def place(project: Project, worktree: str) -> Project:
    """Where the work was done. Once that worktree is gone, it is looked for here."""
    same = (each for each in projects.worktrees(project) if each.worktree == worktree)
    return next(same, project)


def present(project: Project, scope: Sequence[str]) -> str:
    return of(project, snapshots.take(project), scope)


def of(project: Project, snapshot: Snapshot, scope: Sequence[str]) -> str:
    if not scope or snapshots.UNLISTED in snapshot.changed:
        return snapshot.subject
    blobs = dict(snapshots.tree(project.root, snapshot.head)) if snapshot.head else {}
    blobs |= {file.path: file.blob for file in snapshot.changed}
    own = [(p, blob) for p, blob in blobs.items() if blob and any(covers(s, p) for s in scope)]
    return hashlib.blake2b(json.dumps(sorted(own)).encode(), digest_size=16).hexdigest()
