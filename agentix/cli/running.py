"""`run`."""

import os
import shutil

import click

from agentix.capture import running, spool
from agentix.cli.compact import write
from agentix.cli.options import PATH, timeout_option
from agentix.cli.reporting import reports, set_up_project
from agentix.cli.terminal import warn
from agentix.errors import BadInput
from agentix.recall import runs
from agentix.recall.runs import Run
from agentix.respond.cures import known_cure
from agentix.respond.event import Event
from agentix.workers.autostart import wake
from agentix.workspace import Workspace


def _show(result: Run) -> None:
    write(result.text)
    if result.timed_out:
        warn(f"agentix stopped the command after {result.seconds:.0f} s.")


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, type=PATH)
@timeout_option("Then kill it with its children, and exit 124.")
@reports(_show, exit_code=lambda result: result.exit_code)
def run(command: tuple[str, ...], timeout: float | None) -> Run:
    """Run COMMAND, record it as evidence, print its output compactly and exit as it did.

    No shell is involved. For pipes and the like: agentix run -- sh -c 'make | tee log'
    """
    project = set_up_project()
    if not shutil.which(command[0]):
        raise BadInput(f"There is no program {command[0]!r}. Give it and its arguments as words.")
    # A broken store or config must not keep the command from running.
    with Workspace(project) as here:
        result, ran = runs.run(here, command, cwd=os.getcwd(), timeout=timeout)
        if result.compacted:  # The host's hook cannot read the failures now, so the cure is ours.
            result = result._replace(text=result.text + _cure(here, ran))
        if ran.recorded:
            with here.noting_trouble("service"):
                wake(here)
    return result


def _cure(here: Workspace, ran: running.Ran) -> str:
    with here.noting_trouble("answer"):
        advice = known_cure(Event(here, ran.activity, ran.activity, False, os.environ))
        if advice and advice.answer.context:
            if advice.records:
                megabytes = here.settings.queue.spool_megabytes
                spool.write(here.project, advice.records, megabytes=megabytes)
            return f"{advice.answer.context}\n"
    return ""
