"""`resume`."""

import click

from agentix.cli.reporting import limit_option, reports, workspace
from agentix.cli.terminal import say
from agentix.memory.rules import handoff
from agentix.results import Page, age


def _show(page: Page[handoff.Handoff]) -> None:
    for each in page.items:
        say(f"{each.host} conversation {each.session}, {age(each.at)}")
        say(*(f"  {line}" for line in handoff.lines(each)))
    if not page.total:
        say("No such conversation has been recorded in this worktree.")
    elif earlier := page.total - len(page.items):
        say(f"{earlier:,} earlier. Raise --limit for more.")


@click.command()
@click.option("--session", metavar="ID", help="This conversation, and not the last one.")
@limit_option(1)
@reports(_show)
def resume(session: str | None, limit: int) -> Page[handoff.Handoff]:
    """Show what the last conversation was asked, what it changed and what it left failing."""
    here = workspace()
    return handoff.latest(here.store, here.project.worktree, session=session, limit=limit)
