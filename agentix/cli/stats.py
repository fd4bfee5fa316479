"""`stats`."""

import click

from agentix.cli.reporting import reports, workspace
from agentix.cli.terminal import fields, say, table
from agentix.recall import stats as statistics
from agentix.recall.stats import Stats


def _show(result: Stats) -> None:
    say(f"In the last {result.days:g} days:", "")
    table(("shown at", "briefs", "items", "characters"), result.shown)
    if result.most_shown:
        say("")
        table(("most shown", "times", "title"), result.most_shown)
    say("")
    saved = result.compaction
    fields(
        cures_offered=result.cures_offered,
        cures_that_worked=result.cures_worked,
        outputs_compacted=saved.outputs,
        recoveries=saved.recoveries,
        bytes_saved=f"{saved.saved_bytes:,} of {saved.original_bytes:,}, net of recoveries",
    )


@click.command()
@reports(_show)
def stats() -> Stats:
    """Show what agents were told, which cures worked, and the bytes that compaction saved."""
    return statistics.stats(workspace())
