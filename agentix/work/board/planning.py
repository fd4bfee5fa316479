"""Shaping the graph: what a directing agent or a person does without holding a task."""

import itertools
import json
import time
from collections.abc import Sequence

from agentix.errors import BadInput, Refused
from agentix.results import Page
from agentix.store.connection import Store
from agentix.work.board import citations, moves, reading, texts
from agentix.work.board.model import Board, BoardState, Draft, State, Task
from agentix.work.leases import paths as leasable
from agentix.work.tier import Tier, higher
from agentix.workspace import Workspace

_MAX_PRIORITY = 1000


def add(workspace: Workspace, draft: Draft, *, by: str = "", parent: str = "") -> Task:
    store, now, by = workspace.store, time.time(), texts.actor(workspace, by)
    id, board = texts.name("task id", draft.id), texts.name("board name", draft.board)
    if abs(draft.priority) > _MAX_PRIORITY:
        raise BadInput(f"A priority is between -{_MAX_PRIORITY} and {_MAX_PRIORITY}.")
    written = (
        texts.required(workspace, "title", draft.title, most=texts.MAX_TITLE),
        texts.text(workspace, "objective", draft.objective),
        texts.text(workspace, "acceptance", draft.acceptance),
        _command(workspace, draft.verify),
        json.dumps(leasable.checked(workspace.project, draft.paths)),
    )
    with store.transaction():
        store.run("INSERT INTO board (name) VALUES (?) ON CONFLICT DO NOTHING", board)
        if reading.board_state(store, board) is BoardState.CLOSED:
            raise Refused(f"The board {board} is closed. `agentix task resume {board}` opens it.")
        if taken := reading.find(store, id):
            raise Refused(f"There is a task {id} already, on the board {taken.board}.")
        waits = [each for each in _link(store, id, draft.after) if each.state is not State.DONE]
        state = State.BACKLOG if waits or draft.parked else State.READY
        store.run(
            "INSERT INTO task (id, board, title, objective, acceptance, verify, paths, tier, "
            "priority, state, parent_id, parked, worked, created_at, updated_at) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?)",
            *(id, board, *written, draft.tier, draft.priority, state, parent),
            *(int(draft.parked), now, now),
        )
        moves.log(store, id, "add", by, state)
        return reading.get(store, id)


def depend(
    workspace: Workspace,
    id: str,
    after: Sequence[str],
    *,
    remove: bool = False,
    by: str = "",
    revision: int | None = None,
) -> Task:
    """Make a task wait for others, or no longer."""
    store, by = workspace.store, texts.actor(workspace, by)
    with store.transaction():
        task = moves.expect(store, id, (*moves.WAITING, State.BLOCKED), revision)
        if not remove:
            _link(store, id, after)
        elif unknown := set(after).difference(task.after):
            raise BadInput(f"{id} does not come after {min(unknown)!r}.")
        else:
            sql = "DELETE FROM task_dependency WHERE task_id = ? AND needed_id = ?"
            store.run_many(sql, [(id, each) for each in after])
        task = reading.get(store, id)
        to = task.state if task.state is State.BLOCKED else moves.waiting_state(task)
        return moves.move(store, task, to, "depend", by)


def raise_tier(
    workspace: Workspace, id: str, tier: Tier, *, by: str = "", revision: int | None = None
) -> Task:
    store, by = workspace.store, texts.actor(workspace, by)
    with store.transaction():
        task = moves.expect(store, id, moves.UNFINISHED, revision)
        if tier.rank < task.tier.rank:
            raise Refused(f"{id} is {task.tier}. A tier can be raised, but not lowered.")
        if tier is task.tier:
            return task
        return moves.move(store, task, task.state, f"raise to {tier}", by, tier=tier)


def split(
    workspace: Workspace,
    id: str,
    parts: Sequence[Draft],
    *,
    token: int | None = None,
    by: str = "",
    revision: int | None = None,
) -> Page[Task]:
    """The task waits for its parts, which inherit its board, its dependencies and its tier."""
    if not parts:
        raise BadInput("Name at least one part.")
    store = workspace.store
    with store.transaction():
        if token is None:
            task = moves.expect(store, id, (*moves.WAITING, State.BLOCKED), revision)
        else:
            task, tenure = moves.held(store, id, token, revision)
            by = tenure.owner
        for part in parts:
            inherited = part._replace(
                board=task.board,
                tier=higher(part.tier, task.tier),
                after=[*task.after, *part.after],
                priority=part.priority or task.priority,
                parked=task.parked,
            )
            add(workspace, inherited, by=by, parent=id)
        _link(store, id, [part.id for part in parts])
        moves.move(store, task, State.BACKLOG, "split", texts.actor(workspace, by), reason="")
        return Page([reading.get(store, part.id) for part in parts], len(parts))


def numbered(workspace: Workspace, id: str, titles: Sequence[str]) -> list[Draft]:
    """Parts for `split`, under the next free ids."""
    ids = (f"{id}.{number}" for number in itertools.count(1))
    free = (each for each in ids if not reading.find(workspace.store, each))
    return [Draft(next(free), title, tier=Tier.LOW) for title in titles if title.strip()]


def retry(workspace: Workspace, id: str, *, by: str = "", revision: int | None = None) -> Task:
    """Offer a blocked, parked or archived task again."""
    store, by = workspace.store, texts.actor(workspace, by)
    with store.transaction():
        if (task := reading.get(store, id)).archived:
            store.run("UPDATE task SET archived = 0 WHERE id = ?", id)
            moves.expect(store, id, tuple(State), revision)
            if task.state is State.DONE:
                return moves.move(store, task, State.DONE, "retry", by)
        elif not moves.expect(store, id, (State.BLOCKED, State.BACKLOG), revision).parked:
            moves.expect(store, id, (State.BLOCKED,), revision)
        to = moves.waiting_state(task._replace(parked=False))
        task = moves.move(store, task, to, "retry", by, parked=0, lapses=0, reason="")
        citations.update(store, task)
        return task


def archive(workspace: Workspace, id: str, *, by: str = "", revision: int | None = None) -> Task:
    """Take a task off the board. Its rows stay."""
    store, by = workspace.store, texts.actor(workspace, by)
    with store.transaction():
        task = moves.expect(store, id, (*moves.WAITING, State.BLOCKED, State.DONE), revision)
        others = (reading.get(store, each) for each in reading.dependants(store, id))
        if stranded := [o.id for o in others if id in o.waits_for and not o.archived]:
            raise Refused(
                f"{', '.join(stranded)} would wait for {id} for ever. Archive them first, or run "
                f"`agentix task depend {stranded[0]} --after {id} --remove`."
            )
        task = moves.move(store, task, task.state, "archive", by, archived=1)
        citations.update(store, task)
        return task


def set_board(workspace: Workspace, name: str, state: BoardState) -> Board:
    """Opening a board that does not exist makes it. Claims that are held run on."""
    store = workspace.store
    with store.transaction():
        if state is not BoardState.OPEN:
            reading.board_state(store, name)
        store.run(
            "INSERT INTO board (name, state) VALUES (?, ?) "
            "ON CONFLICT (name) DO UPDATE SET state = excluded.state",
            *(texts.name("board name", name), state),
        )
        return next(board for board in reading.boards(store).items if board.name == name)


def _command(workspace: Workspace, given: str) -> str:
    if (command := texts.text(workspace, "verify command", given)) != given.strip():
        raise BadInput("The verify command holds a secret. Let it read a variable instead.")
    return command


def _link(store: Store, id: str, after: Sequence[str]) -> list[Task]:
    needed = []
    for each in dict.fromkeys(after):
        if chain := _chain(store, id, each):
            raise Refused(f"That would make a cycle: {' after '.join([id, *chain])}.")
        needed.append(task := reading.get(store, each))
        if task.archived and task.state is not State.DONE:
            raise Refused(f"{each} was archived unfinished, so {id} would wait for ever.")
        store.run(
            "INSERT INTO task_dependency (task_id, needed_id) VALUES (?, ?) ON CONFLICT DO NOTHING",
            *(id, each),
        )
    return needed


def _chain(store: Store, first: str, last: str) -> list[str]:
    """From `last` back to `first`, if it comes after it. A new task has nothing to search."""
    comes_after, frontier = {first: ""}, [first]
    while frontier and last not in comes_after:
        reached = frontier.pop()
        for each in reading.dependants(store, reached):
            if each not in comes_after:
                comes_after[each] = reached
                frontier.append(each)
    chain = []
    while last in comes_after:
        chain.append(last)
        last = comes_after[last]
    return chain
