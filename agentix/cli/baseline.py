"""`baseline`."""

import click

from agentix.cli.options import as_user_option
from agentix.cli.reporting import page_of, paged, reports, workspace
from agentix.cli.terminal import listing
from agentix.gates.frontend import baselines
from agentix.gates.frontend.baselines import Visited
from agentix.person import is_person
from agentix.results import Page


@click.group()
def baseline() -> None:
    """The screenshots of the last `verify`, and their accepted baselines."""


def _compared(visit: Visited) -> str:
    if not visit.result:
        return "none"
    if not visit.baseline:
        return "new"
    return f"{visit.pixels:,} pixels differ" if visit.pixels else "matches"


def _show(page: Page[Visited]) -> None:
    listing(
        page,
        ("name", "screenshot", "problems"),
        lambda v: (v.name, _compared(v), "; ".join(v.problems)),
        empty="No page was visited. Declare `[frontend] pages`, then run `agentix verify`.",
    )


@baseline.command("list")
@paged
@reports(_show)
def list_(limit: int, offset: int) -> Page[Visited]:
    """List the pages and flows of the last run."""
    return page_of(baselines.listed(workspace()).items, limit, offset)


@baseline.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@as_user_option
@reports(_show)
def accept(names: tuple[str, ...], as_user: bool) -> Page[Visited]:
    """Make the last screenshot and controls of each NAME its baseline. For people only."""
    return baselines.accept(workspace(), names, by_person=is_person(as_user=as_user))
