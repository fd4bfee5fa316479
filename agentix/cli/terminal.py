"""Printing for people. Stored text never reaches the terminal as an escape sequence."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    return re.sub(_CONTROL, lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def say(*lines: str) -> None:
    for line in lines:
        click.echo(printable(line))


def fields(**values: object) -> None:
    """Aligned names and values. None is shown as unknown."""
    width = max(map(len, values))
    for name, value in values.items():
        shown = "unknown" if value is None else f"{value:,}" if isinstance(value, int) else value
        say(f"{name.replace('_', ' '):{width}}  {shown}")


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """The last column takes what room is left."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False, header_style="dim")
    for name in columns:
        grid.add_column(name, no_wrap=name != columns[-1], overflow="fold")
    for row in rows:
        grid.add_row(*(Text(printable("" if cell is None else str(cell))) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 10_000)
    with console.capture() as drawn:
        console.print(grid)
    click.echo("\n".join(line.rstrip() for line in drawn.get().splitlines()))


def listing(
    page: Any, columns: Sequence[str], row: Callable[[Any], Sequence[object]], *, empty: str
) -> None:
    """A page of a list, and how to get what it leaves out."""
    if page.items:
        table(columns, map(row, page.items))
    elif not page.total:
        say(empty)
    left_out(page)


def left_out(page: Any) -> None:
    if len(page.items) < page.total:
        say(f"{len(page.items):,} of {page.total:,} shown. Raise --limit for more.")


@contextmanager
def progress(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, and nothing in a pipe. Gives the function that advances it."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(description, total=total)
        yield lambda count: bar.advance(task, count)
