"""`purge`, which is also `memory purge`."""

import os

import click

from agentix.cli.options import as_user_option, require_person
from agentix.cli.reporting import reports, workspace
from agentix.cli.terminal import printable, progress, say
from agentix.errors import Refused
from agentix.memory import nodes
from agentix.memory import purge as erasing
from agentix.work.restore import vault


def _show(done: erasing.Purged) -> None:
    ids, activities, evidence, quotations = done.erased
    say(
        f"{'Would erase' if done.dry_run else 'Erased'} {', '.join(ids)}, the content of "
        f"{activities:,} activities, {evidence:,} pieces of evidence and {quotations:,} quotations."
    )
    if not done.searched:
        say("The text is one ordinary word or very short, so other uses of it are left alone.")
    if done.backups:
        say("These backups still hold it. Delete them yourself:", *done.backups)
    if os.path.isdir(workspace().project.path(vault.NAME)):
        say("Restore points keep files as they were, unsearched. See `agentix restore-point list`.")
    if done.remaining:
        say("It could not be removed from:", *done.remaining)
    if any(path.endswith("-wal") for path in done.remaining):
        say("Another program is reading the store. Close it, and purge the same id again.")


@click.command()
@click.argument("id")
@click.option("--dry-run", is_flag=True, help="Only say what would go.")
@click.option("--yes", is_flag=True, help="Do not ask at a terminal.")
@as_user_option
@reports(_show)
def purge(id: str, dry_run: bool, yes: bool, as_user: bool) -> erasing.Purged:
    """Erase a node, its sources and every quotation of it. This cannot be undone."""
    from agentix.workers import control

    here = workspace()
    require_person(as_user=as_user)
    id = nodes.resolve(here.store, id, or_purged=True)
    if dry_run:
        return erasing.purge(here, id, dry_run=True)
    if not (yes or as_user):
        title = "".join(node.title for node in nodes.load(here, [id]))
        if not click.confirm(printable(f"Erase {id} {title!r} for good?"), err=True):
            raise Refused("Nothing was erased.")
    with progress("Erasing"), control.stopped(here.project):
        return erasing.purge(here, id)
