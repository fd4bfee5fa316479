"""A person's leave for one stopped call, where the host cannot ask.

Each is a small file, so that a hook needs no store, and renaming it is what makes it count once.
"""

import json
import os
import time
from _blake2 import blake2b  # `hashlib` would load OpenSSL into every hook that asks.
from contextlib import suppress
from typing import NamedTuple

from agentix import files
from agentix.activity import Activity, headline
from agentix.errors import BadInput
from agentix.project import Project

VALID_SECONDS = 600
PENDING_SECONDS = 3600
_MAX_PENDING = 200
_ID_LENGTH = 8


class Approval(NamedTuple):
    id: str
    subject: str  # The command or the path, redacted.
    reason: str
    cwd: str
    worktree: str
    host: str
    session: str
    asked_at: float
    expires_at: float
    approved: bool = False


def fingerprint(call: Activity) -> str:
    """Equal for exactly the same call in the same folder, whichever conversation makes it."""
    told = (call.worktree, call.cwd, call.action, call.command, call.path, call.old, call.new)
    return _digest([*told, call.deleted, call.arguments])


def request(project: Project, call: Activity, shown: Activity, reason: str) -> Approval:
    """`shown` is the call redacted, as `reason` is."""
    digest, now = fingerprint(call), time.time()
    place = (shown.cwd or ".", shown.worktree, shown.host, shown.session)
    subject = shown.command or headline(shown)
    approval = Approval(digest[:_ID_LENGTH], subject, reason, *place, now, now + PENDING_SECONDS)
    _sweep(project.folder("approvals"))
    files.replace(project.path("approvals", f"{digest}.asked"), json.dumps(approval).encode())
    return approval


def pending(project: Project) -> list[Approval]:
    """Those that wait for a person, the latest first."""
    return sorted(_waiting(project).values(), key=lambda each: -each.asked_at)


def approve(project: Project, id: str) -> Approval:
    """For a person."""
    path, approval = _one(project, id)
    approval = approval._replace(approved=True, expires_at=time.time() + VALID_SECONDS)
    files.replace(f"{path.removesuffix('.asked')}.approved", json.dumps(approval).encode())
    files.remove(path)
    return approval


def use(project: Project, call: Activity) -> Approval | None:
    """Spend the approval for this call. Of several that try at once, one gets it.

    A hook whose responder died judges its event again, and then finds what it has spent.
    """
    stem = project.path("approvals", fingerprint(call))
    spent = f"{stem}.{_digest([call.id, call.at])[:16]}.spent"
    try:
        with suppress(FileNotFoundError):
            os.rename(f"{stem}.approved", spent)
        return _load(spent)
    except OSError:
        return None


def _digest(values: list[object]) -> str:
    return blake2b(json.dumps(values).encode(), digest_size=32).hexdigest()


def _one(project: Project, id: str) -> tuple[str, Approval]:
    found = [(path, each) for path, each in _waiting(project).items() if each.id == id.lower()]
    if len(found) != 1:
        raise BadInput(
            f"Nothing waits under the id {id!r}. It may be approved already or over an hour old; "
            "`agentix guard pending` lists what waits."
        )
    return found[0]


def _waiting(project: Project) -> dict[str, Approval]:
    names = (name for name in files.names(project.path("approvals")) if name.endswith(".asked"))
    paths = (project.path("approvals", name) for name in names)
    return {path: approval for path in paths if (approval := _load(path))}


def _load(path: str) -> Approval | None:
    """None if it is missing, expired or damaged: each way, nothing is approved."""
    try:
        approval = Approval(*json.loads(files.read(path) or b"null"))
        return approval if time.time() < approval.expires_at else None
    except (ValueError, TypeError):
        return None


def _sweep(folder: str) -> None:
    live = {}
    for path in (os.path.join(folder, name) for name in files.names(folder)):
        if approval := _load(path):
            live[path] = approval.asked_at
        else:
            files.remove(path)
    for path in sorted(live, key=live.__getitem__)[: 1 - _MAX_PENDING]:
        files.remove(path)
