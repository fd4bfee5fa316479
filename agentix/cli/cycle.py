"""`cycle`."""

import click

from agentix.cli.options import paths_option
from agentix.cli.reporting import choice, paged, reports, target, workspace
from agentix.cli.terminal import listing, say
from agentix.results import Page, duration
from agentix.work.cycle import actions, filing, receipts
from agentix.work.cycle.actions import Said
from agentix.work.cycle.receipts import Receipt
from agentix.work.tier import Tier

_id = click.option("--id", default="", metavar="ID", help="Needed if several are open here.")


def _say(result: Said) -> None:
    say(result.text)


def _list(page: Page[Receipt]) -> None:
    def row(each: Receipt) -> tuple[object, ...]:
        times = map(duration, (each.worked_seconds, each.elapsed_seconds))
        return each.id, each.mode, each.phase, each.tier, *times, receipts.title(each.task)

    columns = ("id", "mode", "phase", "tier", "worked", "elapsed", "task")
    listing(page, columns, row, empty="None yet. Start a prompt with `aa:` or `audit:`.")


@click.group()
def cycle() -> None:
    """Follow, review and close a task that a prompt opened with `aa:`, or an audit."""


@cycle.command("list")
@paged
@reports(_list)
def list_(limit: int, offset: int) -> Page[Receipt]:
    """List the receipts, the latest first."""
    return filing.listed(workspace(), limit=limit, offset=offset)


@cycle.command()
@_id
@reports(_say)
def show(id: str) -> Said:
    """Show the steps and the brief, or once it has ended, the receipt."""
    return actions.show(workspace(), id)


@cycle.command()
@click.argument("lens")
@click.argument("findings")
@_id
@reports(_say)
def review(lens: str, findings: str, id: str) -> Said:
    """Report what a review through LENS found, or an audit's reviewer in that area."""
    return actions.review(workspace(), lens, findings, id)


@cycle.command()
@click.argument("text")
@paths_option("What it is about.")
@_id
@reports(_say)
def lesson(text: str, paths: tuple[str, ...], id: str) -> Said:
    """Propose a lesson. A task has at most three."""
    here = workspace()
    return actions.lesson(here, text, [target(here, path) for path in paths], id)


@cycle.command("raise")
@click.argument("tier", type=choice(Tier))
@_id
@reports(_say)
def raise_(tier: Tier, id: str) -> Said:
    """Raise the tier. It cannot be lowered."""
    return actions.raise_tier(workspace(), tier, id)


@cycle.command()
@_id
@reports(_say)
def close(id: str) -> Said:
    """Close it if the gates pass, and print the receipt. Exits 1 if they do not."""
    return actions.close(workspace(), id)


@cycle.command("next")
@_id
@reports(_say)
def next_(id: str) -> Said:
    """Claim a sprint's first task."""
    return actions.start_sprint(workspace(), id)
