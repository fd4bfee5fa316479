"""`capture`."""

from typing import IO

import click

from agentix import person
from agentix.activity import Origin
from agentix.capture import lines
from agentix.cli.reporting import by_status, reports, workspace
from agentix.cli.terminal import say
from agentix.errors import BadInput, Status
from agentix.workers.autostart import wake


def _show(result: lines.Captured) -> None:
    say(*(f"line {line}: {error}" for line, error in result.errors))
    say(f"{result.captured} captured, {result.duplicate} duplicate, {result.rejected} rejected")
    if result.refused:
        say(
            f"BACKPRESSURE: the queue is full, so {result.refused} more were not taken. "
            "Run `agentix queue drain`, then send the same file again."
        )


def _exit_code(result: lines.Captured) -> int:
    return BadInput.exit_code if result.status is Status.ERROR else by_status(result)


@click.command()
@click.argument("file", type=click.File("rb"))
@reports(_show, _exit_code)
def capture(file: IO[bytes]) -> lines.Captured:
    """Take in activities from FILE, or - for standard input, one JSON object a line.

    Each has host, session, id and type, and by type: prompt or decision (text), command (command,
    exit_code, output), edit (path, old, new), read (path). Good lines are kept when others are
    rejected, and sending a line again adds nothing.
    """
    here = workspace()
    result = lines.capture(here, file, Origin.AGENT if person.inside_host() else Origin.CAPTURE)
    if result.captured:
        wake(here)
    return result
