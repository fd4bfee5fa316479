"""`hosts`."""

import click

from agentix.cli.reporting import limit_option, reader, reports
from agentix.cli.terminal import left_out, say, table
from agentix.health.hosts import HostState, Overview, overview
from agentix.results import age

_COLUMNS = ("host", "hooks", "last event", "tested", "exit codes", "guard", "stop gate", "context")


def _row(host: HostState) -> tuple[str, ...]:
    hooks = "broken" if host.problem else "installed" if host.installed else "-"
    last = age(host.last_event_at) if host.last_event_at else "never"
    can = host.abilities
    return (
        host.name,
        hooks,
        last,
        can.tested,
        can.exit_codes,
        can.guard,
        can.stop_gate,
        can.context,
    )


def _show(found: Overview) -> None:
    table(_COLUMNS, map(_row, found.items))
    left_out(found)
    say(
        "", "Each host's hooks capture prompts, commands with their output, edits, reads and stops."
    )
    say(*dict.fromkeys(f"! {host.problem}" for host in found.items if host.problem))
    if not found.capturing:
        say("! agentix is off here, so nothing is captured or enforced. Run `agentix on`.")


@click.command()
@limit_option(50)
@reports(_show)
def hosts(limit: int) -> Overview:
    """Show what is captured and enforced on each host, and when each last sent an event."""
    return overview(reader().project, limit)
