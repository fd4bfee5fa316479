"""`task`."""

import math
from collections.abc import Callable
from typing import Any

import click

from agentix.cli import task_views as views
from agentix.cli.options import (
    PATH,
    Number,
    as_user_option,
    paths_option,
    require_person,
    timeout_option,
)
from agentix.cli.reporting import choice, limit_option, page_of, paged, reports, target, workspace
from agentix.work.board import claims, notes, planning, reading, review, waiting
from agentix.work.board.model import MAIN_BOARD, BoardState, Draft, NoteKind, State
from agentix.work.leases import tenures
from agentix.work.tier import Tier

option, argument, shown = click.option, click.argument, reports(views.show)
_REVISION = option("--revision", type=Number(0), help="Only if the task is at this revision.")
_TOKEN = option("--token", type=Number(0), required=True, help="The claim's.")
_ANY_TOKEN = option("--token", type=Number(0), help="The claim's, if it is held.")
_OWNER = option("--owner", required=True, metavar="NAME", help="Who you are.")
_REVIEWER = option("--reviewer", required=True, metavar="NAME", help="Who you are.")
_BY = option("--by", default="", metavar="NAME", help="Who you are.")
_SECONDS = option("--seconds", type=float, metavar="N", help="How long the lease lasts.")
_PATHS = paths_option("A file or folder to lease.")
_AFTER = option("--after", multiple=True, metavar="ID", help="A task it waits for. Repeatable.")
_BOARD = option(
    "--board", default=MAIN_BOARD, metavar="NAME", help=f"On this board ({MAIN_BOARD})."
)


@click.group()
def task() -> None:
    """Share a board of tasks, and leases on files, between agents."""


def _command(*parameters: Any, name: str | None = None) -> Callable[[Any], click.Command]:
    def declare(function: Any) -> click.Command:
        function = shown(function)
        for parameter in reversed(parameters):
            function = parameter(function)
        return task.command(name)(function)

    return declare


@_command(
    *(argument("id"), argument("title"), _AFTER, _PATHS, _BOARD, _BY),
    option("--objective", default="", help="What it is for."),
    option("--acceptance", default="", help="What must be true afterwards."),
    option("--verify", default="", metavar="COMMAND", help="It must pass before `submit`."),
    option("--tier", type=choice(Tier), default=Tier.MEDIUM, help="Its effort (medium)."),
    option("--priority", type=Number(-(10**9), 10**9), default=0, help="Higher goes first."),
    option("--backlog", "parked", is_flag=True, help="Park it until `retry`."),
)
def add(by: str, paths: tuple[str, ...], **fields: Any) -> object:
    """Add a task."""
    here = workspace()
    return planning.add(here, Draft(paths=[p and target(here, p) for p in paths], **fields), by=by)


@_command(
    option("--board", metavar="NAME", help="Only on this board."),
    option("--state", type=choice(State), help="Only in this state."),
    option("--owner", metavar="NAME", help="Only this owner's."),
    paged,
    option("--archived", is_flag=True, help="List archived tasks instead."),
    name="list",
)
def list_tasks(**filters: Any) -> object:
    """List tasks, those being worked on first."""
    return reading.listed(workspace().store, **filters)


@_command(argument("id"), limit_option(50))
def show(id: str, limit: int) -> object:
    """Show a task with its notes and history."""
    return reading.detail(workspace().store, id, limit=limit)


@_command(argument("id"), _OWNER, _PATHS, _SECONDS, _REVISION)
def claim(paths: tuple[str, ...], **given: Any) -> object:
    """Take a task and lease its paths: all of them, or nothing."""
    here = workspace()
    return claims.claim(here, paths=[p and target(here, p) for p in paths], **given)


@_command(
    *(_OWNER, _BOARD, _SECONDS),
    option("--wait", is_flag=True, help="Until there is work, or the board is paused or closed."),
    timeout_option("Wait, but at most this long.", least=0),
    option("--review", "reviews", is_flag=True, help="Find a task to review instead."),
    name="next",
)
def next_task(
    owner: str, board: str, seconds: float | None, wait: bool, timeout: float | None, reviews: bool
) -> object:
    """Claim the next task. Corrections come first."""
    patience = timeout if timeout is not None else math.inf if wait else 0
    if reviews:
        return waiting.next_review(workspace(), owner, board=board, wait=patience)
    return waiting.next_task(workspace(), owner, board=board, wait=patience, seconds=seconds)


@_command(
    argument("paths", nargs=-1, required=True, type=PATH),
    option("--owner", metavar="NAME", help="Who you are."),
    _ANY_TOKEN,
    _SECONDS,
)
def lease(paths: tuple[str, ...], owner: str, token: int | None, seconds: float | None) -> object:
    """Lease files or folders as --owner, or add them to the claim with --token."""
    here = workspace()
    wanted = [path and target(here, path) for path in paths]
    if token is not None:
        return claims.extend(here, token, wanted)
    return claims.lease(here, wanted, owner or "", seconds=seconds)


@_command(paged)
def leases(limit: int, offset: int) -> object:
    """List the leased paths."""
    return tenures.listed(workspace().store, limit=limit, offset=offset)


@_command(argument("id", default=""), _TOKEN, _SECONDS)
def renew(**given: Any) -> object:
    """Keep a claim, and get any corrections."""
    return claims.renew(workspace(), **given)


@_command(
    argument("id", default=""),
    _TOKEN,
    option("--reason", default="", help="Why, for the next owner."),
    _REVISION,
)
def release(**given: Any) -> object:
    """Give a task or a lease back."""
    return claims.release(workspace(), **given)


@_command(argument("id_or_path"), as_user_option)
def revoke(id_or_path: str, as_user: bool) -> object:
    """End a claim or a lease without its token. For people."""
    here = workspace()
    require_person(as_user=as_user)
    return claims.revoke(here, id_or_path, by="a person")


@task.command()
@argument("id")
@reports(views.show, lambda result: int(result.verdict != "PASS"))
def verify(id: str) -> object:
    """Run a task's verify command, if the guard allows it."""
    from agentix.work.board import proof

    return proof.run(workspace(), id)


@_command(argument("id"), _TOKEN, option("--report", default="", help="What was done."), _REVISION)
def submit(**given: Any) -> object:
    """Hand a task in for review."""
    return review.submit(workspace(), **given)


@_command(
    *(argument("id"), _REVIEWER, _REVISION),
    option("--note", "finding", default="", help="What was checked. A HIGH task needs it."),
    option("--subject", default="", help="Of the files reviewed, if they changed since `submit`."),
)
def approve(**given: Any) -> object:
    """Finish somebody else's task, and unlock those that wait for it."""
    return review.approve(workspace(), **given)


@_command(argument("id"), argument("correction"), _REVIEWER, _REVISION)
def reject(**given: Any) -> object:
    """Send a task in review back with a correction."""
    return review.reject(workspace(), **given)


@_command(
    *(argument("id"), argument("text"), _BY, _REVISION),
    option("--kind", type=choice(NoteKind), default=NoteKind.FACT, help="What it is (fact)."),
    option("--evidence", default="", metavar="ID", help="It is kept while the task is open."),
)
def note(**given: Any) -> object:
    """Add a correction, report, fact or decision."""
    return notes.add(workspace(), **given)


@_command(argument("id"), argument("reason"), _ANY_TOKEN, _BY, _REVISION)
def block(**given: Any) -> object:
    """Set a task aside until `retry`."""
    return claims.block(workspace(), **given)


@_command(argument("id"), _BY, _REVISION)
def retry(**given: Any) -> object:
    """Offer a blocked, parked or archived task again."""
    return planning.retry(workspace(), **given)


@_command(
    argument("id"),
    _AFTER,
    option("--remove", is_flag=True, help="Stop waiting for them."),
    _BY,
    _REVISION,
)
def depend(**given: Any) -> object:
    """Make a task wait for others, or with --remove no longer."""
    return planning.depend(workspace(), **given)


@_command(argument("id"), argument("tier", type=choice(Tier)), _BY, _REVISION)
def tier(**given: Any) -> object:
    """Raise a task's tier."""
    return planning.raise_tier(workspace(), **given)


@_command(argument("id"), argument("titles", nargs=-1, required=True), _ANY_TOKEN, _BY, _REVISION)
def split(id: str, titles: tuple[str, ...], **given: Any) -> object:
    """Split a task into parts ID.1, ID.2 and so on, which it then waits for."""
    here = workspace()
    return planning.split(here, id, planning.numbered(here, id, titles), **given)


@_command(argument("id"), _BY, _REVISION)
def archive(**given: Any) -> object:
    """Take a task off the board."""
    return planning.archive(workspace(), **given)


@_command()
def recover() -> object:
    """Take away the claims that ran out."""
    return claims.recover(workspace())


@_command(paged)
def boards(limit: int, offset: int) -> object:
    """List the boards."""
    return page_of(reading.boards(workspace().store).items, limit, offset)


@_command(argument("board", default=MAIN_BOARD))
def pause(board: str) -> object:
    """Stop new claims, and end every `next --wait`."""
    return planning.set_board(workspace(), board, BoardState.PAUSED)


@_command(argument("board", default=MAIN_BOARD))
def close(board: str) -> object:
    """Stop new claims and new tasks."""
    return planning.set_board(workspace(), board, BoardState.CLOSED)


@_command(argument("board", default=MAIN_BOARD))
def resume(board: str) -> object:
    """Open a board."""
    return planning.set_board(workspace(), board, BoardState.OPEN)
