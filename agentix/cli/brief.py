"""`brief`."""

import click

from agentix.cli.options import budget_option, paths_option
from agentix.cli.reporting import reader, reports, target
from agentix.cli.terminal import say
from agentix.gates import briefing
from agentix.recall import brief as briefs
from agentix.recall.brief import Brief


def _show(result: Brief) -> None:
    too_small = f"{result.status}: {result.needed} tokens are needed."
    say(result.text or (too_small if result.needed else "Nothing is known that bears on this."))


@click.command()
@click.argument("task", nargs=-1)
@paths_option("A file that it will touch.")
@budget_option(900)
@reports(_show)
def brief(task: tuple[str, ...], paths: tuple[str, ...], budget: int) -> Brief:
    """Show what an agent would be told about TASK, or without one, at the start."""
    here = reader()
    if not (task or paths):
        return briefs.compose(briefs.at_start(here), budget)
    touched = [target(here, path).partition("::")[0] for path in paths]
    return briefing.for_task(here, " ".join(task), touched, budget=budget)
