"""`init` and `uninstall`."""

import os

import click

from agentix import person, project
from agentix.cli.changes import show_changes, show_steps
from agentix.cli.reporting import reports
from agentix.cli.terminal import say
from agentix.errors import BadInput, Status
from agentix.health.hosts import is_off
from agentix.hosts import NAMES
from agentix.importers import repository
from agentix.install import setup
from agentix.install.edits import INSTRUCTION_FILES
from agentix.project import Project
from agentix.recall import model
from agentix.store import membership
from agentix.workers import autostart
from agentix.workspace import Workspace


def _show_init(result: setup.Setup) -> None:
    hosts = ", ".join(result.hosts)
    if result.dry_run:
        say("Nothing was changed.")
        show_changes(result.changes, f"For {hosts}, `agentix init` would:", dry_run=True)
        return
    if result.state:
        say(f"Memory is kept in {result.state}, for {hosts}.", f"Search is {result.search}")
    elif result.status is Status.OK:
        say(f"The MCP server is registered in your settings for {hosts}.")
    show_changes(result.changes, "Files:")
    show_steps(result.next_steps)
    if result.state and result.status is Status.OK:
        say("", "Work with your agent as usual. `agentix status` shows what has been captured.")


@click.command()
@click.option(
    "--host",
    "hosts",
    multiple=True,
    type=click.Choice(NAMES),
    help="Install for this host. Repeatable. By default, for those on the PATH or in the project.",
)
@click.option(
    "--global",
    "for_user",
    is_flag=True,
    help="Register the MCP server once, in your own settings, and not in each project.",
)
@click.option(
    "--instructions",
    multiple=True,
    type=click.Choice(INSTRUCTION_FILES),
    help="Add a short block about agentix to this file.",
)
@click.option(
    "--model/--no-model",
    "wants_model",
    default=None,
    help="Download the model for search by meaning (23 MB), or search by words only.",
)
@click.option(
    "--model-folder",
    type=click.Path(exists=True, file_okay=False),
    help="Take the model from this folder.",
)
@click.option("--dry-run", is_flag=True, help="Show what would change.")
@reports(_show_init)
def init(
    hosts: tuple[str, ...],
    for_user: bool,
    instructions: tuple[str, ...],
    wants_model: bool | None,
    model_folder: str | None,
    dry_run: bool,
) -> setup.Setup:
    """Create the store, and install the hooks and the MCP server. Safe to run again."""
    if model_folder and wants_model is False:
        raise BadInput("Give either --no-model or --model-folder.")
    if model_folder:
        model.checked(model_folder)
    if for_user and not instructions and not project.find(os.getcwd()):
        return setup.init_user(hosts, dry_run=dry_run)
    here = project.here()
    if here.root == os.path.realpath(os.path.expanduser("~")) != os.getcwd():
        raise BadInput(
            f"The repository around this folder is your home, {here.root}, where the hosts' "
            "files apply to every project. Run `git init` in your project's folder first."
        )
    result = setup.init(here, hosts, dry_run=dry_run, for_user=for_user, instructions=instructions)
    if dry_run:
        return result
    search = model.prepare(here, wanted=wants_model, folder=model_folder)
    steps = _join_team(here)
    if is_off(here):
        steps.append("Run `agentix on`. agentix was switched off here, and still is.")
    _start_background_work(here, search)
    return result._replace(search=search.detail, next_steps=[*result.next_steps, *steps])


def _join_team(here: Project) -> list[str]:
    """An agent does not get to choose where memory goes. Gives what is left to do."""
    from agentix.team import identity

    if not (url := os.environ.pop(identity.URL_VARIABLE, "")) or membership.find(here):
        return []
    if person.inside_host():
        return [f"{identity.URL_VARIABLE} is set. To use it, run `agentix team join` yourself."]
    from agentix.team import joining

    joining.join(here, url.strip(), id=None, share_activity=False)
    return ["Memory is now shared with a team. `agentix team status` shows where."]


def _start_background_work(here: Project, search: model.Search) -> None:
    from agentix.recall.jobs import request_embedding

    with Workspace(here) as workspace:
        if search.mode is model.Mode.HYBRID:
            request_embedding(workspace.store)
        repository.request(workspace)
        autostart.wake(workspace)


def _show_uninstall(result: setup.Setup) -> None:
    show_changes(result.changes, "Files:")
    if result.state:
        kept = f"Memory stays in {result.state}; --purge deletes it."
        say(f"The service is stopped. {'The memory is deleted.' if result.purged else kept}")
    elif not result.hosts:
        say("The MCP server is not registered in your own settings.")
    show_steps(result.next_steps)


@click.command()
@click.option("--purge", is_flag=True, help="Also delete the memory and its backups, for good.")
@click.option(
    "--global", "for_user", is_flag=True, help="Only take the MCP server out of your own settings."
)
@reports(_show_uninstall)
def uninstall(purge: bool, for_user: bool) -> setup.Setup:
    """Undo what `init` changed, and stop the service. Memory stays unless --purge is given."""
    if for_user and purge:
        raise BadInput("--purge deletes one project's memory. Run it there, without --global.")
    return setup.uninstall_user() if for_user else setup.uninstall(project.here(), purge=purge)
