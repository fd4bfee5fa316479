"""The `memory` commands that look after all of it: the playbook, upkeep, scan and rebuild."""

from typing import TYPE_CHECKING

import click

from agentix import person
from agentix.cli.options import as_user_option
from agentix.cli.reporting import limit_option, paged, reports, workspace
from agentix.cli.terminal import left_out, listing, progress, say
from agentix.errors import AgentixError, Refused
from agentix.memory import curation
from agentix.memory import playbook as book
from agentix.memory import scan as scanning
from agentix.queue.job import State
from agentix.results import Page

if TYPE_CHECKING:
    from agentix.memory.rebuild import Rebuilt


def _show_playbook(page: Page[book.Entry]) -> None:
    listing(
        page,
        ("id", "state", "helped", "harmed", "lesson"),
        lambda e: (e.id, e.state, e.helped, e.harmed, book.Lesson(*e[-3:]).text),
        empty="No lessons yet. Add one: agentix remember TEXT --kind lesson --when W --test T",
    )


@click.command()
@paged
@reports(_show_playbook)
def playbook(limit: int, offset: int) -> Page[book.Entry]:
    """List the lessons, the most useful first."""
    return book.lessons(workspace(), limit=limit, offset=offset)


def _show_tally(tally: book.Tally) -> None:
    say(f"{tally.id}: helped {tally.helped}, harmed {tally.harmed}.")


@click.command()
@click.argument("id")
@click.argument("outcome", type=click.Choice(["helped", "harmed"]))
@as_user_option
@reports(_show_tally)
def feedback(id: str, outcome: str, as_user: bool) -> book.Tally:
    """Say that a node helped or harmed. It counts once a conversation, or a day."""
    by_person = person.is_person(as_user=as_user)
    return book.feedback(workspace(), id, helped=outcome == "helped", by_person=by_person)


def _show_tended(done: curation.Tended) -> None:
    say(
        f"Retired {len(done.expired)} expired, {len(done.harmful)} harmful and "
        f"{len(done.surplus)} surplus nodes. `agentix memory history` gives each reason."
    )


@click.command()
@reports(_show_tended)
def upkeep() -> curation.Tended:
    """Judge lessons and retire what is due now. The service does this by itself."""
    return curation.tend_now(workspace())


def _show_scanned(done: scanning.Scanned) -> None:
    for id, found, new in done.items:
        say(f"{id}  {found}{' (new)' if new else ''}")
    left_out(done)
    advice = " Go through them with `agentix memory review`, and purge secrets." * bool(done.total)
    say(f"Scanned {done.scanned:,} nodes: {done.total:,} in quarantine.{advice}")


@click.command()
@limit_option(50)
@reports(_show_scanned)
def scan(limit: int) -> scanning.Scanned:
    """Quarantine secrets, injected instructions and invisible Unicode."""
    return scanning.scan(workspace(), limit=limit)


def _show_rebuilt(done: "Rebuilt") -> None:
    say(
        f"Read {done.activities:,} activities again. Nodes: {done.added:,} added, "
        f"{done.changed:,} changed, {done.removed:,} removed, {done.unchanged:,} as they were."
    )


@click.command()
@reports(_show_rebuilt)
def rebuild() -> "Rebuilt":
    """Apply today's rules to the stored activities. Ids, counts and decisions stay."""
    from agentix.memory.rebuild import outcome, start
    from agentix.workers.drain import drain

    here = workspace()
    before = drain(here)
    if before.paused:
        raise Refused("The queue is paused. Run `agentix queue resume` first.")
    plan = start(here)
    with progress("Rebuilding") as advance:
        after = drain(here, advance)
    if any(after.counts[state] > before.counts[state] for state in (State.RETRY, State.DEAD)):
        raise AgentixError("A job failed, so the rebuild is not whole. See `agentix queue list`.")
    return outcome(here, plan)


COMMANDS = [playbook, feedback, upkeep, scan, rebuild]
