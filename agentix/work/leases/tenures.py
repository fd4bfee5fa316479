"""A tenure is one lease of the queue's kind, over a task, some paths, or both.

Its token is the only proof of holding it, so no list and no refusal shows one.
"""

import time
from collections.abc import Sequence
from typing import NamedTuple

from agentix.errors import BadInput, Refused
from agentix.queue import leases
from agentix.results import Page, duration
from agentix.store.connection import Store
from agentix.work.leases import horizon
from agentix.work.leases import paths as leasable
from agentix.workspace import Workspace

PURPOSE = "work"
MAX_SECONDS = 86400
_MAX_NAME = 100

Conversation = tuple[str, str]  # A host and its session.


class Tenure(NamedTuple):
    token: int
    owner: str
    task: str  # Empty for a lease on files alone.
    paths: list[str]
    acquired_at: float
    expires_at: float
    seconds: float
    conversation: Conversation

    @property
    def live(self) -> bool:
        return time.time() <= self.expires_at

    @property
    def holder(self) -> str:
        """For a refusal."""
        task = f" for task {self.task}" if self.task else ""
        return f"{self.owner}{task}, for another {duration(self.expires_at - time.time())}"


class LeasedPath(NamedTuple):
    path: str
    owner: str
    task: str
    acquired_at: float
    expires_at: float


def person_or_agent(workspace: Workspace, name: str) -> str:
    """A name that is fit to be stored and shown."""
    name = name.strip()
    if not 0 < len(name) <= _MAX_NAME or not name.isprintable():
        raise BadInput(
            f"Say who you are, as owner or reviewer: a printable name of at most {_MAX_NAME} "
            "characters, such as `builder`."
        )
    return workspace.redactor.text(name)


def begin(
    workspace: Workspace, owner: str, seconds: float | None, conversation: Conversation
) -> int:
    """In a transaction."""
    seconds = _length(seconds, workspace.settings.work.lease_minutes * 60)
    token = leases.acquire(workspace.store, PURPOSE, owner, seconds)
    workspace.store.run(
        "INSERT INTO tenure (token, length, host, session) VALUES (?, ?, ?, ?)",
        *(token, seconds, *conversation),
    )
    return token


def cover(workspace: Workspace, token: int, paths: Sequence[str]) -> Tenure:
    """Add all of these checked paths to a tenure, or none. In a transaction."""
    store = workspace.store
    if paths:
        refuse_if_leased(store, paths, unless=token)
        store.run_many(
            "INSERT INTO leased_path (path, token) VALUES (?, ?) "
            "ON CONFLICT (path) DO UPDATE SET token = excluded.token",
            [(path, token) for path in paths],
        )
    return _announced(workspace, *_loaded(store, "lease.token = ?", token))


def prolong(workspace: Workspace, tenure: Tenure, seconds: float | None) -> Tenure:
    """In a transaction."""
    store, seconds = workspace.store, _length(seconds, tenure.seconds)
    leases.renew(store, tenure.token, seconds)
    store.run("UPDATE tenure SET length = ? WHERE token = ?", seconds, tenure.token)
    return _announced(workspace, *_loaded(store, "lease.token = ?", tenure.token))


def end(store: Store, token: int) -> None:
    leases.release(store, token)
    store.run("DELETE FROM tenure WHERE token = ?", token)
    store.run("DELETE FROM leased_path WHERE token = ?", token)


def find(store: Store, token: int) -> Tenure | None:
    """Even if it has run out."""
    return next(iter(_loaded(store, "lease.token = ?", token)), None) if token < 2**63 else None


def current(store: Store, token: int) -> Tenure:
    """The fence: whoever writes under a token calls this in the same transaction."""
    if (tenure := find(store, token)) and tenure.live:
        return tenure
    raise Refused(
        f"Token {token} is stale: its claim ran out, was given up or never was. "
        "Nothing has changed. Claim again."
    )


def live(store: Store) -> list[Tenure]:
    return _loaded(store, "lease.purpose = ? AND expires_at >= ?", PURPOSE, store.now())


def lapsed(store: Store) -> list[int]:
    return leases.lapsed(store, PURPOSE, longest=MAX_SECONDS)


def in_the_way(held: Sequence[Tenure], paths: Sequence[str]) -> tuple[str, Tenure] | None:
    """The first leased path that one of these collides with, and who has it."""
    collisions = (
        (theirs, tenure)
        for tenure in held
        for theirs in tenure.paths
        if any(leasable.overlap(theirs, path) for path in paths)
    )
    return next(collisions, None)


def refuse_if_leased(store: Store, paths: Sequence[str], *, unless: int | None) -> None:
    others = [tenure for tenure in live(store) if tenure.token != unless]
    if found := in_the_way(others, paths):
        raise Refused(f"{found[0]} is leased by {found[1].holder}. Nothing has changed.")


def listed(store: Store, *, limit: int, offset: int = 0) -> Page[LeasedPath]:
    found = sorted(
        LeasedPath(path, each.owner, each.task, each.acquired_at, each.expires_at)
        for each in live(store)
        for path in each.paths
    )
    return Page(found[offset : offset + limit], len(found), offset)


def reset_horizon(workspace: Workspace) -> None:
    """Tell hooks exactly until when leases exist. Call it after the store's rows were replaced."""
    with workspace.store.transaction():
        ends = (tenure.expires_at for tenure in live(workspace.store))
        horizon.move(workspace.project, max(ends, default=0))


def _announced(workspace: Workspace, tenure: Tenure) -> Tenure:
    """Before the commit, so that no crash leaves a lease that hooks do not look for."""
    if tenure.expires_at > horizon.read(workspace.project):
        horizon.move(workspace.project, tenure.expires_at)
    return tenure


def _length(seconds: float | None, usual: float) -> float:
    if seconds is not None and not 0 < seconds <= MAX_SECONDS:
        raise BadInput(f"A lease lasts above 0 and at most {MAX_SECONDS} seconds, not {seconds:g}.")
    return seconds or usual


def _loaded(store: Store, condition: str, *values: object) -> list[Tenure]:
    found: dict[int, Tenure] = {}
    skew = time.time() - store.now() if store.machine else 0  # Rows are by the server's clock.
    for token, owner, task, path, since, until, length, host, session in store.rows(
        "SELECT lease.token, lease.owner, task.id, path, acquired_at, expires_at, length, host, "
        "session FROM lease JOIN tenure ON tenure.token = lease.token "
        "LEFT JOIN task ON task.token = lease.token "
        f"LEFT JOIN leased_path ON leased_path.token = lease.token WHERE {condition} "
        "ORDER BY lease.token, path",
        *values,
    ):
        if token not in found:
            found[token] = Tenure(
                token, owner, task or "", [], since + skew, until + skew, length, (host, session)
            )
        if path:
            found[token].paths.append(path)
    return list(found.values())
