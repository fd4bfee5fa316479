"""`effort`."""

import click

from agentix.cli.options import paths_option
from agentix.cli.reporting import choice, reports, target, workspace
from agentix.cli.terminal import fields, say
from agentix.work.effort import predictions
from agentix.work.effort.router import Effort
from agentix.work.tier import Tier


def _show(result: Effort) -> None:
    say(f"{result.tier}  (difficulty {result.difficulty}, risk {result.risk})", "")
    say(*(f"{each.tier:6}  {each.reason}" for each in result.reasons))
    if more := result.total_reasons - len(result.reasons):
        say(f"and {more} lesser reasons")
    say("")
    fields(gates=", ".join(result.gates), context=f"{result.budget} tokens")


@click.command()
@click.argument("task", nargs=-1)
@paths_option("A file, folder or PATH::symbol that it touches.")
@click.option("--at-least", type=choice(Tier), default=Tier.LOW, help="Raise the tier to this.")
@reports(_show)
def effort(task: tuple[str, ...], paths: tuple[str, ...], at_least: Tier) -> Effort:
    """Rate TASK as LOW, MEDIUM or HIGH: the greater of its difficulty and its risk.

    `agentix stats` grades the tier against what the gates find afterwards.
    """
    here = workspace()
    targets = [target(here, path) for path in paths]
    return predictions.predict(here, " ".join(task), targets, at_least=at_least)
