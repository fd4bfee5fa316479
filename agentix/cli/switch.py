"""`off` and `on`."""

from typing import NamedTuple

import click

from agentix import project
from agentix.cli.reporting import reports
from agentix.cli.terminal import say
from agentix.health.hosts import switch


class Switched(NamedTuple):
    capturing: bool


def _show(now: Switched) -> None:
    if now.capturing:
        say("agentix is on.")
    else:
        say("agentix is off: its hooks capture, say and block nothing until `agentix on`.")


@click.command()
@reports(_show)
def off() -> Switched:
    """Silence the hooks in every worktree of this project. Memory can still be searched."""
    switch(project.here(), on=False)
    return Switched(capturing=False)


@click.command()
@reports(_show)
def on() -> Switched:
    """Capture again."""
    switch(project.here(), on=True)
    return Switched(capturing=True)
