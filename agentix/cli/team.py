"""`team`."""

import os
import sys

import click

from agentix import person, project, settings
from agentix.cli.options import as_user_option, require_person
from agentix.cli.reporting import reports, set_up_project
from agentix.cli.terminal import progress, say, table
from agentix.errors import BadInput
from agentix.results import iso_time
from agentix.team import identity, joining
from agentix.team.standing import Standing, standing


@click.group()
def team() -> None:
    """Share memory through PostgreSQL."""


def _sharing(share_activity: bool) -> str:
    if share_activity:
        return "Prompts, commands, output and changed files are shared too, redacted."
    return "Prompts, output and changed files stay here, except as far as knowledge quotes them."


def _show_joined(done: joining.Joined) -> None:
    say(f"Joined project {done.project} at {done.server} as {done.machine}.")
    if done.brought:
        added, merged, purged = done.brought
        say(f"{added:,} rows added and verified; the team had {merged:,} already.")
        if purged:
            say(f"{purged:,} nodes were left out, as the team has purged them.")
        say(f"The local memory as it was: {done.backup}")
    say(f"The team has {done.knowledge:,} nodes.", _sharing(done.share_activity))


@team.command()
@click.option("--project", "id", metavar="ID", help="In place of the first commit's hash.")
@click.option("--share-activity", is_flag=True, help="Also share prompts, output and files.")
@as_user_option
@reports(_show_joined)
def join(id: str | None, share_activity: bool, as_user: bool) -> joining.Joined:
    """Move this clone's memory to the server that AGENTIX_DATABASE_URL names.

    Without the variable, it asks. The URL is never an argument, which other users could read.
    """
    here = set_up_project()
    settings.load(here)  # A mistake in it is better found before the memory moves.
    url = os.environ.pop(identity.URL_VARIABLE, "")  # The service need not inherit it.
    require_person(as_user=as_user or bool(url and not person.inside_host()))
    if not url and not sys.stdin.isatty():
        raise BadInput(f"Set {identity.URL_VARIABLE} to postgresql://USER:PASSWORD@HOST/DATABASE.")
    url = url or click.prompt("The database's URL (not shown)", hide_input=True, err=True)
    with progress("Joining"):
        return joining.join(here, url.strip(), id=id, share_activity=share_activity)


def _show_standing(now: Standing) -> None:
    if not now.joined:
        say("This clone has not joined a team. `agentix team join` does.")
        return
    say(f"Project {now.project} at {now.server}, as {now.machine}.", _sharing(now.share_activity))
    if now.copied_at:
        say(f"Hooks read a copy of {iso_time(now.copied_at)}. {now.spooled:,} events wait here.")
    if now.problem:
        say(f"The server cannot be used: {now.problem}")
        return
    say(f"{now.knowledge:,} nodes. The connection is {'' if now.encrypted else 'not '}encrypted.")
    if now.members:
        rows = ((*each[:3], iso_time(each.last_at)) for each in now.members)
        table(("role", "machine", "contributions", "latest"), rows)
        if len(now.members) != now.total_members:
            say(f"The latest {len(now.members)} of {now.total_members:,} members.")


@team.command()
@reports(_show_standing)
def status() -> Standing:
    """The server, the project, and who has contributed."""
    return standing(project.here())


def _show_left(done: joining.Left) -> None:
    how = "from the local copy" if done.rows is None else f"in {done.rows:,} verified rows"
    say(f"Left {done.server}, and kept {done.knowledge:,} nodes {how}.")


@team.command()
@click.option("--offline", is_flag=True, help="The server is gone: keep the copy that hooks read.")
@as_user_option
@reports(_show_left)
def leave(offline: bool, as_user: bool) -> joining.Left:
    """Go back to SQLite with a copy of the team's memory. The team loses nothing."""
    here = set_up_project()
    require_person(as_user=as_user)
    with progress("Leaving"):
        return joining.leave(here, offline=offline)
