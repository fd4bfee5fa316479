"""What every command shares: `--json`, paging, the workspace and the exit code."""

import json
import os
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import click

from agentix.errors import Status
from agentix.results import document
from agentix.workspace import Workspace

Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

_EXIT_CODES = {Status.OK: 0, Status.NO_RESULTS: 0, Status.ERROR: 3}
MAX_LIMIT = 1_000_000

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")


def by_status(result: Any) -> int:
    return _EXIT_CODES.get(getattr(result, "status", Status.OK), 1)


def reports(
    show: Callable[[Result], None], exit_code: Callable[[Result], int] = by_status
) -> Callable[[Callable[..., Result]], Callable[..., int]]:
    """The command returns its result; `show` prints it for people."""

    def decorate(function: Callable[..., Result]) -> Callable[..., int]:
        @json_option
        @wraps(function)
        def run(*, as_json: bool, **options: Any) -> int:
            result = function(**options)
            report(result, show, as_json=as_json)
            return exit_code(result)

        return run

    return decorate


def report(result: Result, show: Callable[[Result], None], *, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(document(result)))
    else:
        show(result)


def limit_option(default: int) -> Callable[[Function], Function]:
    kind = click.IntRange(0, MAX_LIMIT)
    return click.option(
        "--limit", type=kind, default=default, metavar="N", help=f"At most N items ({default})."
    )


def paged(function: Function) -> Function:
    kind = click.IntRange(0, 2**53)
    offset = click.option("--offset", type=kind, default=0, metavar="N", help="Skip the first N.")
    return limit_option(50)(offset(function))


def choice(values: Any) -> click.Choice[Any]:
    """The members of a string enum, by their values."""
    return click.Choice(values, case_sensitive=False)


def workspace() -> Workspace:
    """This folder's workspace, closed when the command ends."""
    return click.get_current_context().with_resource(Workspace.here())


def reader() -> Workspace:
    """The same for a query, which a team's local copy can answer while the server is away."""
    here = workspace()
    here.settle_for_the_copy()
    return here


def target(here: Workspace, given: str) -> str:
    """`PATH` or `PATH::symbol` as typed, from the worktree's root."""
    path, separator, symbol = given.partition("::")
    return here.project.relative(path, os.getcwd()) + separator + symbol
