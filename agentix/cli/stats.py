"""`stats`."""

from typing import Any

import click

from agentix.cli.reporting import reports, workspace
from agentix.cli.terminal import fields, say, table
from agentix.recall import stats as statistics
from agentix.recall.stats import Stats
from agentix.work.effort import predictions
from agentix.work.effort.predictions import Accuracy


class Report:
    """One document: the fields of `Stats`, and `effort`."""

    def __init__(self, recalled: Stats, effort: Accuracy) -> None:
        self.recalled, self.effort = recalled, effort

    def _asdict(self) -> dict[str, Any]:
        return {**self.recalled._asdict(), "effort": self.effort}


def _show(report: Report) -> None:
    _show_recalled(report.recalled)
    if (effort := report.effort).predictions:
        grades = ", ".join(f"{count} {grade}" for grade, count in effort.grades.items())
        say("", f"Effort predictions: {grades}")
    if effort.misses:
        rows = ((m.tier, m.needed, ", ".join(m.failed), m.task) for m in effort.misses)
        table(("predicted", "needed", "failed", "task"), rows)


def _show_recalled(result: Stats) -> None:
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
def stats() -> Report:
    """Show what agents were told, which cures worked, the bytes saved and the tiers missed."""
    here = workspace()
    return Report(statistics.stats(here), predictions.accuracy(here.store))
