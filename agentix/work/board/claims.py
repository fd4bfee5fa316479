"""Taking, keeping and giving up a task or some files."""

from collections.abc import Sequence
from typing import NamedTuple

from agentix.errors import BadInput, Refused
from agentix.store.connection import Store
from agentix.work.board import moves, notes, reading, texts
from agentix.work.board.model import BoardState, Claim, State, Task
from agentix.work.leases import paths as leasable
from agentix.work.leases import tenures
from agentix.work.leases.tenures import Conversation, Tenure
from agentix.workspace import Workspace

_NOTES_SHOWN = 10


class Released(NamedTuple):
    paths: list[str]
    task: Task | None


class Recovered(NamedTuple):
    ready: list[str]
    blocked: list[str]
    paths: list[str]


def claim(
    workspace: Workspace,
    id: str,
    owner: str,
    paths: Sequence[str] = (),
    *,
    seconds: float | None = None,
    revision: int | None = None,
    conversation: Conversation = ("", ""),
) -> Claim:
    """The task, its own paths and these others: all of them, or nothing."""
    store, owner = workspace.store, tenures.person_or_agent(workspace, owner)
    recover(workspace)
    with store.transaction():
        task = moves.expect(store, id, (State.READY,), revision)
        if (state := reading.board_state(store, task.board)) is not BoardState.OPEN:
            raise Refused(f"The board {task.board} is {state}, so nothing on it can be claimed.")
        wanted = leasable.checked(workspace.project, [*task.paths, *paths])
        token = tenures.begin(workspace, owner, seconds, conversation)
        tenure = tenures.cover(workspace, token, wanted)
        moves.move(
            *(store, task, State.IN_PROGRESS, "claim", owner),
            owner=owner,
            token=token,
            worktree=workspace.project.worktree,
            started_at=task.started_at or tenure.acquired_at,
        )
        return told(store, tenure._replace(task=id))


def lease(
    workspace: Workspace, paths: Sequence[str], owner: str, *, seconds: float | None = None
) -> Claim:
    """Files without a task: all of them, or none."""
    owner, wanted = tenures.person_or_agent(workspace, owner), _some(workspace, paths)
    with workspace.store.transaction():
        token = tenures.begin(workspace, owner, seconds, ("", ""))
        return told(workspace.store, tenures.cover(workspace, token, wanted))


def extend(workspace: Workspace, token: int, paths: Sequence[str]) -> Claim:
    """More files under a claim that is held."""
    store, wanted = workspace.store, _some(workspace, paths)
    with store.transaction():
        tenures.current(store, token)
        return told(store, tenures.cover(workspace, token, wanted))


def renew(workspace: Workspace, token: int, id: str = "", *, seconds: float | None = None) -> Claim:
    store = workspace.store
    with store.transaction():
        return told(store, tenures.prolong(workspace, _holding(store, token, id, None), seconds))


def release(
    workspace: Workspace, token: int, id: str = "", *, reason: str = "", revision: int | None = None
) -> Released:
    """Give the task back unfinished, and the files with it."""
    store, reason = workspace.store, texts.text(workspace, "reason", reason)
    with store.transaction():
        tenure = _holding(store, token, id, revision)
        released = _give_up(store, tenure, "release", tenure.owner, reason)
    tenures.reset_horizon(workspace)
    return released


def revoke(workspace: Workspace, id_or_path: str, *, by: str) -> Released:
    """For a person: end the claim on a task, or the lease on a path, without its token."""
    store = workspace.store
    with store.transaction():
        held = tenures.live(store)
        found = [each for each in held if each.task == id_or_path] or [
            each for each in held if any(leasable.covers(p, id_or_path) for p in each.paths)
        ]
        if not found:
            raise BadInput(f"Nobody holds {id_or_path}.")
        released = _give_up(store, found[0], "revoke", by, f"taken from {found[0].owner}")
    tenures.reset_horizon(workspace)
    return released


def block(
    workspace: Workspace,
    id: str,
    reason: str,
    *,
    token: int | None = None,
    by: str = "",
    revision: int | None = None,
) -> Task:
    """Only its holder can block a task that is held."""
    store, reason = workspace.store, texts.required(workspace, "reason", reason)
    with store.transaction():
        if token is None:
            task = moves.expect(store, id, (*moves.WAITING, State.IN_REVIEW), revision)
        else:
            task, tenure = moves.held(store, id, token, revision)
            by = tenure.owner
        by = texts.actor(workspace, by)
        return moves.move(store, task, State.BLOCKED, "block", by, reason=reason, subject="")


def recover(workspace: Workspace) -> Recovered:
    """Take away the claims that ran out. A task on which too many did is blocked."""
    store, done = workspace.store, Recovered([], [], [])
    if not tenures.lapsed(store):
        return done
    with store.transaction():
        for tenure in filter(None, [tenures.find(store, each) for each in tenures.lapsed(store)]):
            done.paths.extend(tenure.paths)
            if not tenure.task:
                tenures.end(store, tenure.token)
                continue
            task = reading.get(store, tenure.task)
            lapses, reason = task.lapses + 1, f"the claim of {tenure.owner} ran out"
            if lapses < workspace.settings.work.max_lapses:
                to, outcome = moves.waiting_state(task), done.ready
            else:
                to, outcome, reason = State.BLOCKED, done.blocked, f"{lapses} claims ran out"
            moves.move(store, task, to, "lapse", tenure.owner, lapses=lapses, reason=reason)
            outcome.append(task.id)
    return done


def told(store: Store, tenure: Tenure) -> Claim:
    """All that a holder needs to know. Its corrections count as delivered. In a transaction."""
    held = (tenure.token, tenure.owner, tenure.expires_at, tenure.paths)
    if not tenure.task:
        return Claim(*held, None, [], [])
    corrections = notes.deliver(store, tenure.task, tenure.token)
    others = reading.notes(store, tenure.task, limit=_NOTES_SHOWN, pending=False)
    return Claim(*held, reading.get(store, tenure.task), corrections, others)


def _some(workspace: Workspace, paths: Sequence[str]) -> list[str]:
    if not paths:
        raise BadInput("Name at least one file or folder.")
    return leasable.checked(workspace.project, paths)


def _holding(store: Store, token: int, id: str, revision: int | None) -> Tenure:
    return moves.held(store, id, token, revision)[1] if id else tenures.current(store, token)


def _give_up(store: Store, tenure: Tenure, action: str, by: str, reason: str) -> Released:
    if not tenure.task:
        tenures.end(store, tenure.token)
        return Released(tenure.paths, None)
    task = reading.get(store, tenure.task)
    task = moves.move(store, task, moves.waiting_state(task), action, by, reason=reason)
    return Released(tenure.paths, task)
