"""`compact` and `recover`."""

import os
import sys
from typing import BinaryIO

import click

from agentix.capture.running import MAX_OUTPUT_BYTES
from agentix.cli.options import Number, budget_option, task_option
from agentix.cli.reporting import reports, workspace
from agentix.cli.terminal import printable, warn
from agentix.errors import BadInput
from agentix.recall import compaction, recovery
from agentix.recall.compaction import Compacted
from agentix.recall.recovery import Recovered


def write(text: str) -> None:
    """Exactly, into a pipe or a file. A terminal gets no escape sequence."""
    if sys.stdout.isatty():
        text = printable(text)
    click.echo(text, nl=False, color=True)


def _show(result: Compacted) -> None:
    write(result.text)


def _show_recovered(result: Recovered) -> None:
    write(result.text)
    if result.message or not result.text:
        warn(f"{result.status}: {result.message or 'Nothing there matches.'}")


@click.command()
@click.argument("file", type=click.File("rb"))
@reports(_show)
def compact(file: BinaryIO) -> Compacted:
    """Shrink a test run, a log, JSON, search results or a document, and keep the original.

    FILE may be - for standard input. Source code and anything else passes whole.
    """
    here, content = workspace(), file.read(MAX_OUTPUT_BYTES + 1)
    if len(content) > MAX_OUTPUT_BYTES:
        raise BadInput(f"That is over {MAX_OUTPUT_BYTES:,} bytes. Pass a part, as with `tail`.")
    try:
        text = content.decode()
    except UnicodeDecodeError as error:
        raise BadInput(f"That is not UTF-8 text (byte {error.start}). Convert it first.") from error
    name = getattr(file, "name", "")
    path = here.project.relative(os.path.realpath(name)) if os.path.isfile(name) else ""
    return compaction.compact(here, text, name=path)


@click.command()
@click.argument("reference")
@click.option("--lines", default="", metavar="A-B", help="Only these lines, counted from 1.")
@click.option("--pattern", default="", metavar="REGEX", help="Only lines that match, numbered.")
@click.option("--context", type=Number(0), default=0, help="And N around each.")
@click.option("--json-path", default="", metavar="PATH", help="Only this value: $.items[3].name.")
@budget_option()
@task_option
@reports(_show_recovered)
def recover(
    reference: str,
    lines: str,
    pattern: str,
    context: int,
    json_path: str,
    budget: int | None,
    task: str | None,
) -> Recovered:
    """Print the redacted original of a compacted output, or any evidence, checked by its hash."""
    part = recovery.Part(lines, pattern, json_path, context)
    return recovery.recover(workspace(), reference, part, budget=budget, task=task)
