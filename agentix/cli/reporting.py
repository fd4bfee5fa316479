"""What every command shares: `--json`, paging, the workspace and the exit code."""

import json
import os
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import click

from agentix import project
from agentix.cli.options import Function, Number
from agentix.errors import Status
from agentix.results import Page, document
from agentix.workspace import Workspace

Result = TypeVar("Result")

_EXIT_CODES = {Status.OK: 0, Status.NO_RESULTS: 0, Status.ERROR: 3}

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
    kind = Number(0, 1_000_000)
    return click.option("--limit", type=kind, default=default, help=f"At most N items ({default}).")


def paged(function: Function) -> Function:
    offset = click.option("--offset", type=Number(0), default=0, help="Skip the first N.")
    return limit_option(50)(offset(function))


def page_of(items: list[Result], limit: int, offset: int = 0) -> Page[Result]:
    return Page(items[offset : offset + limit], len(items), offset)


def choice(values: Any) -> click.Choice[Any]:
    """The members of a string enum, by their values."""
    return click.Choice(values, case_sensitive=False)


def set_up_project() -> project.Project:
    """For a command that must work while the store or the config is broken."""
    here = project.here()
    here.folder()  # Refuses where agentix is not set up.
    return here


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
