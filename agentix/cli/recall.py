"""`recall`."""

import click

from agentix.cli.reporting import limit_option, reports, workspace
from agentix.cli.terminal import listing
from agentix.recall import search
from agentix.results import Page


def _show(page: Page[search.Hit]) -> None:
    listing(page, ("id", "kind", "state", "title"), lambda hit: hit[:4], empty="Nothing matches.")


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("query", nargs=-1, required=True)
@limit_option(10)
@reports(_show)
def recall(query: tuple[str, ...], limit: int) -> Page[search.Hit]:
    """Search what has been learned. QUERY is plain text: nothing in it is an operator."""
    return search.recall(workspace(), " ".join(query), limit=limit)
