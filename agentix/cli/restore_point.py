"""`restore-point`."""

from typing import Any

import click

from agentix.cli.options import Number
from agentix.cli.reporting import limit_option, paged, reports, workspace
from agentix.cli.terminal import listing, say
from agentix.results import Page, age
from agentix.work.restore import plan, points
from agentix.work.restore.points import Point


def _show_made(point: Point) -> None:
    say(f"{point.id} has {point.files:,} files, and leaves {point.left_out:,} paths out.")


def _show_deleted(point: Point) -> None:
    say(f"Deleted {point.id}.")


def _show_list(page: Page[Point]) -> None:
    listing(
        page,
        ("id", "made", "kind", "worktree", "files", "label"),
        lambda p: (p.id, age(p.created_at), p.kind, p.worktree, p.files, p.label),
        empty="No restore points. `agentix restore-point create` makes one.",
    )


def _show_preview(shown: plan.Preview) -> None:
    if shown.interrupted:
        say(f"An apply did not finish. {shown.interrupted} has the files from before it.")
    say(*(f"write   {path}" for path in shown.write), *(f"delete  {p}" for p in shown.delete))
    say(*(f"leave   {path} ({why})" for path, why in shown.leave))
    say(*(f"cannot come back: {path} ({why})" for path, why in shown.cannot_restore))
    say(", ".join(f"{name.replace('_', ' ')}: {count}" for name, count in shown.counts.items()))
    say(f"To go back: agentix restore-point apply {shown.id} --expect {shown.current_hash}")


def _show_applied(done: Any) -> None:
    say(f"Wrote {done.written} files and deleted {done.deleted}. {done.rescue} undoes this.")
    say(*(f"Did not come back: {path} ({why})" for path, why in done.cannot_restore))


@click.group("restore-point")
def restore_point() -> None:
    """Save the working tree, and go back to it. HEAD and the index stay as they are."""


@restore_point.command()
@click.argument("label", default="")
@reports(_show_made)
def create(label: str) -> Point:
    """Save tracked and untracked files, without ignored and private ones."""
    return points.create(workspace(), label)


@restore_point.command("list")
@paged
@reports(_show_list)
def list_points(limit: int, offset: int) -> Page[Point]:
    """List the points, the latest first."""
    return points.listed(workspace(), limit=limit, offset=offset)


@restore_point.command()
@click.argument("id")
@limit_option(100)
@reports(_show_preview)
def preview(id: str, limit: int) -> plan.Preview:
    """Show what going back would write, delete and leave."""
    return plan.preview(workspace(), id, limit=limit)


@restore_point.command()
@click.argument("id")
@click.option("--expect", required=True, metavar="HASH", help="The preview's current hash.")
@click.option("--token", type=Number(0), help="Of your own lease on files that would change.")
@reports(_show_applied)
def apply(id: str, expect: str, token: int | None) -> object:
    """Go back to a point, after making a rescue point."""
    from agentix.work.restore import applying

    return applying.apply(workspace(), id, expect, token=token)


@restore_point.command()
@click.argument("id")
@reports(_show_deleted)
def delete(id: str) -> Point:
    """Delete a point."""
    return points.delete(workspace(), id)
