"""`why`."""

import textwrap

import click

from agentix.cli.options import PATH
from agentix.cli.reporting import paged, reports, target, workspace
from agentix.cli.terminal import left_out, say
from agentix.memory import why as known
from agentix.memory.nodes import Node
from agentix.privacy.redactor import cut
from agentix.results import Page, age

_CHARACTERS_SHOWN = 600


def _show(page: Page[Node]) -> None:
    for node in page.items:
        changed = f"; changed since: {', '.join(node.changed)}" if node.changed else ""
        say(f"{node.kind} {node.id} ({node.state}, {age(node.updated_at)}{changed})")
        say(textwrap.indent(cut(node.text, _CHARACTERS_SHOWN), "  "), "")
    if not page.total:
        say("Nothing is known about it. Add to that with `agentix remember TEXT --path PATH`.")
    left_out(page)


@click.command()
@click.argument("subject", type=PATH, metavar="PATH|SYMBOL|PATH::SYMBOL")
@paged
@reports(_show)
def why(subject: str, limit: int, offset: int) -> Page[Node]:
    """Show what a file, folder or symbol is for, what was decided about it and what broke there."""
    here = workspace()
    wanted = subject if subject.startswith("::") else target(here, subject)
    if subject and "::" not in subject and "/" not in subject and not known.is_path(here, wanted):
        wanted = f"::{subject}"
    return known.why(here, wanted, limit=limit, offset=offset)
