"""Finding the next piece of work, and waiting for one."""

import json
import time
from collections.abc import Callable
from typing import TypeVar

from agentix.errors import BadInput, Refused
from agentix.work.board import claims, notes, reading, review
from agentix.work.board.model import MAIN_BOARD, BoardState, Claim, Detail, NoWork
from agentix.work.leases import paths as leasable
from agentix.work.leases import tenures
from agentix.workspace import Workspace

Work = TypeVar("Work")
# A look takes no lock. Polling also sees what a teammate's machine writes.
_POLL_SECONDS = 0.25
_CORRECTED = "id IN (SELECT task_id FROM task_note WHERE pending = 1)"


def next_task(
    workspace: Workspace,
    owner: str,
    *,
    board: str = MAIN_BOARD,
    wait: float = 0,
    seconds: float | None = None,
    conversation: tenures.Conversation = ("", ""),
) -> Claim | NoWork:
    """Claim the task whose turn it is and whose paths are free, waiting up to `wait` seconds.

    A new correction to a task that this owner holds comes first, then tasks that were corrected.
    """
    store, owner = workspace.store, tenures.person_or_agent(workspace, owner)

    def attempt() -> Claim | None:
        claims.recover(workspace)
        if not (_corrected(workspace, owner) or _free(workspace, board)):
            return None
        with store.transaction():
            if tenure := _corrected(workspace, owner):
                return claims.told(store, tenure)
            if reading.board_state(store, board) is BoardState.OPEN and (
                id := _free(workspace, board)
            ):
                return _claimed(workspace, id, owner, seconds, conversation) or attempt()
        return None

    return _until(workspace, board, wait, attempt, "No task is ready with its paths free.")


def next_review(
    workspace: Workspace, reviewer: str, *, board: str = MAIN_BOARD, wait: float = 0
) -> Detail | NoWork:
    """The task in review whose turn it is, of those that this reviewer may approve."""
    store, reviewer = workspace.store, tenures.person_or_agent(workspace, reviewer)

    def attempt() -> Detail | None:
        condition = f"board = ? AND state = 'in_review' ORDER BY {reading.IN_TURN}"
        for task in reading.where(store, condition, board):
            if not review.objection(store, task, reviewer):
                return reading.detail(store, task.id)
        return None

    return _until(workspace, board, wait, attempt, f"No task waits for a review by {reviewer}.")


def _until(
    workspace: Workspace, board: str, wait: float, attempt: Callable[[], Work | None], none: str
) -> Work | NoWork:
    deadline = time.monotonic() + wait
    while (state := reading.board_state(workspace.store, board)) is BoardState.OPEN:
        if work := attempt():
            return work
        if not (left := deadline - time.monotonic()) > 0:
            return NoWork(none, state)
        time.sleep(min(left, _POLL_SECONDS))
    return NoWork(f"The board {board} is {state}.", state)


def _claimed(
    workspace: Workspace,
    id: str,
    owner: str,
    seconds: float | None,
    conversation: tenures.Conversation,
) -> Claim | None:
    """A task whose path has become a link out of the project must not hold up all the others."""
    try:
        paths = leasable.checked(workspace.project, reading.get(workspace.store, id).paths)
        tenures.refuse_if_leased(workspace.store, paths, unless=None)
    except (BadInput, Refused) as error:
        claims.block(workspace, id, f"its paths lead elsewhere now: {error}", by=owner)
        return None
    return claims.claim(workspace, id, owner, seconds=seconds, conversation=conversation)


def _corrected(workspace: Workspace, owner: str) -> tenures.Tenure | None:
    held = (each for each in tenures.live(workspace.store) if each.owner == owner and each.task)
    return next((t for t in held if notes.has_news(workspace.store, t.task, t.token)), None)


def _free(workspace: Workspace, board: str) -> str | None:
    store = workspace.store
    held = tenures.live(store)
    ready = store.rows(
        "SELECT id, paths FROM task WHERE board = ? AND state = 'ready' AND archived = 0 "
        f"ORDER BY CASE WHEN {_CORRECTED} THEN 0 ELSE 1 END, {reading.IN_TURN}",
        board,
    )
    free = (id for id, paths in ready if not tenures.in_the_way(held, json.loads(paths)))
    return next(free, None)
