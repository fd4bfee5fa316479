"""`ledger`."""

import re
import time
from typing import Any

import click

from agentix.checks.result import Verdict
from agentix.cli.options import Number
from agentix.cli.reporting import choice, paged, reports, workspace
from agentix.cli.terminal import listing
from agentix.gates import verdicts
from agentix.gates.ledger import Entry
from agentix.gates.verdicts import GateCounts
from agentix.results import Page, age

_EMPTY = "No such verdict is on record."


def _entry_row(entry: Entry) -> tuple[str, ...]:
    subject = re.sub(r"^([0-9a-f]{12})[0-9a-f]{20}$", r"\1", entry.subject.partition("\n")[0][:48])
    reason = entry.reason + (f" Overridden: {entry.override}" if entry.override else "")
    return age(entry.at), entry.gate, entry.verdict, entry.outcome, entry.source, subject, reason


def _counts_row(row: GateCounts) -> tuple[object, ...]:
    def told(counts: dict[str, int]) -> str:
        return ", ".join(f"{count} {name}" for name, count in counts.items())

    tallies = map(told, (row.verdicts, row.outcomes, row.rules))
    return row.gate, row.entries, row.overridden, row.reported, *tallies


def _show(page: Page[Any]) -> None:
    if page.items and isinstance(page.items[0], GateCounts):
        columns = ("gate", "entries", "overridden", "reported", "verdicts", "outcomes", "rules")
        listing(page, columns, _counts_row, empty=_EMPTY)
    else:
        columns = ("when", "gate", "verdict", "outcome", "source", "subject", "reason")
        listing(page, columns, _entry_row, empty=_EMPTY)


@click.command()
@click.option("--gate", metavar="NAME", help="Only this gate.")
@click.option("--verdict", type=choice(Verdict), help="Only this verdict.")
@click.option("--overridden", is_flag=True, help="Only verdicts that a person set aside.")
@click.option("--days", type=Number(1, 100_000), help="The last N days.")
@click.option("--stats", is_flag=True, help="Count the verdicts of each gate instead.")
@paged
@reports(_show)
def ledger(
    gate: str | None,
    verdict: Verdict | None,
    overridden: bool,
    days: int | None,
    stats: bool,
    limit: int,
    offset: int,
) -> Page[Any]:
    """List what the guard and the gates decided, the latest first."""
    here, since = workspace(), time.time() - days * 86400 if days else 0
    if not stats:
        return verdicts.entries(
            here,
            gate=gate,
            verdict=verdict,
            since=since,
            overridden=overridden,
            limit=limit,
            offset=offset,
        )
    if verdict or overridden:
        raise click.UsageError(
            "--stats counts every verdict; leave out --verdict and --overridden."
        )
    counts = verdicts.statistics(here, gate=gate, since=since)
    return Page(counts[offset : offset + limit], len(counts), offset)
