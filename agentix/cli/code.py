"""`code`."""

from contextlib import closing

import click

from agentix.cli.reporting import limit_option, reports, target, workspace
from agentix.cli.terminal import listing, say
from agentix.code import links
from agentix.code.index import CodeIndex, Indexed
from agentix.code.symbols import Symbol
from agentix.results import Page


@click.group()
def code() -> None:
    """Query the code index. Each query brings what it reads up to date first."""


def _show_indexed(result: Indexed) -> None:
    say(f"{result.files:,} files: {result.changed:,} indexed now, {result.removed:,} removed.")


@code.command()
@reports(_show_indexed)
def index() -> Indexed:
    """Bring the whole index up to date."""
    with closing(CodeIndex(workspace())) as code_index:
        indexed = code_index.sweep()
        links.catch_up(code_index)
        return indexed


def _show_symbols(page: Page[Symbol]) -> None:
    listing(
        page,
        ("lines", "kind", "name"),
        lambda symbol: (f"{symbol.start_line}-{symbol.end_line}", symbol.kind, symbol.name),
        empty="The file has no symbols.",
    )


@code.command()
@click.argument("path")
@limit_option(1000)
@reports(_show_symbols)
def symbols(path: str, limit: int) -> Page[Symbol]:
    """List the symbols of a file."""
    here = workspace()
    with closing(CodeIndex(here)) as code_index:
        found = code_index.symbols(target(here, path))
    return Page(found[:limit], len(found))
