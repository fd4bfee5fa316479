"""Printing for people. Stored text never reaches the terminal as an escape sequence."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_NARROWEST_COLUMN = 24


def printable(text: str) -> str:
    return re.sub(_CONTROL, lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def say(*lines: str) -> None:
    if lines:
        click.echo("\n".join(map(printable, lines)))


def warn(line: str) -> None:
    """For what is no part of the result, and so stays out of a pipe."""
    click.echo(printable(line), err=True)


def fields(**values: object) -> None:
    """Aligned names and values. None is shown as unknown."""
    width = max(map(len, values))
    for name, value in values.items():
        shown = "unknown" if value is None else f"{value:,}" if isinstance(value, int) else value
        say(f"{name.replace('_', ' '):{width}}  {shown}")


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """One line for each row, and no cell is cut. A terminal folds the last column where it can."""
    cells = [columns, *([_one_line(cell) for cell in row] for row in rows)]
    widths = [max(_width(row[n]) for row in cells) + 2 for n in range(len(columns) - 1)]
    indent, lines = sum(widths), []
    for *first, last in cells:
        padded = (cell + " " * (n - _width(cell)) for cell, n in zip(first, widths, strict=True))
        lines.append(("".join(padded) + _folded(last, indent)).rstrip())
    click.echo("\n".join(lines))


def _folded(text: str, indent: int) -> str:
    if not sys.stdout.isatty():
        return text
    import shutil
    import textwrap

    room = shutil.get_terminal_size().columns - indent
    parts = textwrap.wrap(text, room) if room >= _NARROWEST_COLUMN else [text]
    return f"\n{' ' * indent}".join(parts)


def _one_line(cell: object) -> str:
    return "" if cell is None else re.sub(r"\s*[\n\t]\s*", " ", printable(str(cell)))


def _width(text: str) -> int:
    if text.isascii():  # Importing rich takes longer than most queries.
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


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
    shown, skipped = len(page.items), getattr(page, "offset", 0)
    if shown < page.total:
        after = f", after the first {min(skipped, page.total):,}" if skipped else ""
        more = " Raise --limit for more." if skipped + shown < page.total else ""
        say(f"{shown:,} of {page.total:,} shown{after}.{more}")


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, and nothing in a pipe. Gives the function that advances it."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    counted = [MofNCompleteColumn()] if total else []
    columns = (TextColumn(description), BarColumn(), *counted, TimeElapsedColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total or None)
        yield lambda count: bar.advance(task, count)
