"""The board's results, for people."""

import time
from collections.abc import Callable
from typing import Any

from agentix.cli.terminal import fields, listing, say
from agentix.results import Page, age, duration
from agentix.work.board.claims import Recovered, Released
from agentix.work.board.model import Board, Claim, Detail, Moved, Note, NoWork, Task
from agentix.work.board.moves import standing
from agentix.work.leases.tenures import LeasedPath


def show(result: Any) -> None:
    match result:
        case Page():
            _list(result)
        case Task():
            say(f"{result.id} is {standing(result)}.")
        case Moved(task, unlocked):
            say(f"{task.id} is {standing(task)}.", *(f"{id} is ready." for id in unlocked))
        case Claim():
            say(f"token {result.token}, for {_left(result.expires_at)}")
            say(*(f"leased {path}" for path in result.paths), *map(_note, result.corrections))
            if result.task:
                _describe(result.task)
            say(*map(_note, result.notes))
        case Detail():
            _describe(result.task)
            say(*map(_note, result.notes))
            say(
                *(
                    f"{age(each.at)}: {each.action}{each.actor and ' by '}{each.actor}"
                    for each in result.history
                )
            )
            say(*[f"{result.left_out} earlier entries: raise --limit."] * bool(result.left_out))
        case Note():
            say(_note(result))
        case NoWork():
            say(result.reason)
        case Board():
            say(f"The board {result.name} is {result.state}.")
        case Released(paths, task):
            say(
                *(f"{path} is free." for path in paths),
                *[f"{task.id} is {standing(task)}."] if task else [],
            )
        case Recovered([], [], []):
            say("No claim has run out.")
        case Recovered():
            fields(**{name: ", ".join(ids) or "none" for name, ids in result._asdict().items()})
        case _:
            say(result.output, f"{result.verdict}  {result.reason or result.command}")


def _list(page: Page[Any]) -> None:
    first = next(iter(page.items), None)
    columns: tuple[str, ...]
    row: Callable[[Any], tuple[str, ...]]
    if isinstance(first, Task):
        columns, row = ("id", "board", "state", "tier", "owner", "title"), _task_row
    elif isinstance(first, Board):
        columns, row = ("board", "state", "tasks"), _board_row
    else:
        columns, row = ("owner", "task", "left", "path"), _lease_row
    listing(page, columns, row, empty="There are none.")


def _task_row(task: Task) -> tuple[str, ...]:
    return task.id, task.board, task.state, task.tier, task.owner, task.title


def _board_row(board: Board) -> tuple[str, ...]:
    return board.name, board.state, ", ".join(f"{n} {s}" for s, n in board.counts.items() if n)


def _lease_row(lease: LeasedPath) -> tuple[str, ...]:
    return lease.owner, lease.task, _left(lease.expires_at), lease.path


def _describe(task: Task) -> None:
    named = ("title", "tier", "revision", "objective", "acceptance", "verify", "subject", "reason")
    values = {"task": task.id, "state": standing(task), **{n: getattr(task, n) for n in named}}
    values |= {"after": ", ".join(task.after), "paths": ", ".join(task.scope or task.paths)}
    fields(**{name: value for name, value in values.items() if value})


def _note(note: Note) -> str:
    return f"{note.kind}{note.author and f' from {note.author}'}: {note.text}"


def _left(until: float) -> str:
    return duration(round(until - time.time()))
