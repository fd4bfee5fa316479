"""`init` and `uninstall`."""

import click

from agentix import project
from agentix.cli.reporting import reports
from agentix.cli.terminal import say
from agentix.install import setup
from agentix.install.hosts import INSTALLERS
from agentix.install.journal import Change, Outcome


def show_changes(changes: list[Change]) -> None:
    for path, outcome, reason in changes:
        if outcome is not Outcome.UNCHANGED:
            say(f"  {outcome:9} {path}" + (f": {reason}" if reason else ""))


def _show_init(result: setup.Setup) -> None:
    if result.dry_run:
        say(f"Nothing was changed. `agentix init` would keep memory in {result.state}:")
    else:
        say(f"Memory is kept in {result.state}, for {', '.join(result.hosts)}.")
    show_changes(result.changes)
    if not result.dry_run and all(each.outcome is not Outcome.SKIPPED for each in result.changes):
        say("Work with your agent as usual. `agentix status` shows what has been captured.")


@click.command()
@click.option(
    "--host",
    "hosts",
    multiple=True,
    type=click.Choice(list(INSTALLERS)),
    help="Install for this host.",
)
@click.option("--dry-run", is_flag=True, help="Show what would change.")
@reports(_show_init)
def init(hosts: tuple[str, ...], dry_run: bool) -> setup.Setup:
    """Create the store and install the hooks. Safe to run again."""
    return setup.init(project.here(), hosts, dry_run=dry_run)


def _show_uninstall(result: setup.Setup) -> None:
    show_changes(result.changes)
    say(f"The service is stopped. Memory stays in {result.state}.")


@click.command()
@reports(_show_uninstall)
def uninstall() -> setup.Setup:
    """Undo what `init` changed, and stop the service. Memory stays."""
    return setup.uninstall(project.here())
