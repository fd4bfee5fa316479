"""`worker` and `watch`."""

import json
import sys
from typing import Any, NamedTuple

import click

from agentix import log
from agentix.cli.options import Number
from agentix.cli.reporting import (
    json_option,
    limit_option,
    report,
    reports,
    set_up_project,
    workspace,
)
from agentix.cli.terminal import fields, left_out, say
from agentix.results import Page, age
from agentix.workers import autostart, presence
from agentix.workers.presence import Service

_workers_option = click.option(
    "--workers", type=Number(1, 64), help="Worker processes; by default [worker] workers."
)


@click.group()
def worker() -> None:
    """Run, start and stop the service. Hooks start it by themselves."""


def _show_service(service: Service) -> None:
    if not service.running or service.started_at is None:
        say("The service is not running.")
        return
    say(f"The service is running: version {service.version}, started {age(service.started_at)}.")
    fields(**{p.role: f"pid {p.pid}" + (", frozen" if p.frozen else "") for p in service.processes})


@worker.command()
@_workers_option
@click.option(
    "--exit-when-idle", is_flag=True, help="Exit after [worker] idle_minutes without work."
)
@reports(_show_service)
def run(workers: int | None, exit_when_idle: bool) -> Service:
    """Run the service in the foreground, until Ctrl-C or SIGTERM."""
    from agentix.workers import service

    service.run(
        workspace(), workers=workers, exit_when_idle=exit_when_idle, echo=sys.stderr.isatty()
    )
    return Service(running=False)


@worker.command()
@_workers_option
@reports(_show_service)
def start(workers: int | None) -> Service:
    """Start the service in the background. It runs until it is stopped."""
    from agentix.workers import control

    return control.start(workspace().project, *([f"--workers={workers}"] if workers else []))


@worker.command()
@reports(_show_service)
def stop() -> Service:
    """Stop the service. Unfinished jobs go back to the queue at no cost."""
    from agentix.workers import control

    return control.stop(set_up_project())


@worker.command()
@reports(_show_service)
def status() -> Service:
    """Show the service's processes."""
    return presence.find(set_up_project())


def _record(line: str) -> dict[str, Any]:
    try:
        return dict(json.loads(line))
    except (ValueError, TypeError):
        return {"event": line}  # A writer was killed mid-line.


def _show_record(record: dict[str, Any]) -> None:
    head = (str(record.pop(name, "")) for name in ("at", "level", "event"))
    say(" ".join([*head, *(f"{name}={value}" for name, value in record.items())]))


def _show_log(page: Page[dict[str, Any]]) -> None:
    for record in page.items:
        _show_record(record)
    if not page.total:
        say("The log is empty.")
    left_out(page)


@worker.command()
@click.option(
    "--follow", "-f", is_flag=True, help="Keep printing new lines; with --json, one object each."
)
@limit_option(50)
@json_option
def logs(follow: bool, limit: int, as_json: bool) -> None:
    """Show the end of the service's log."""
    here = set_up_project()
    lines, total = log.tail(here, limit)
    if not follow:
        report(Page(list(map(_record, lines)), total), _show_log, as_json=as_json)
        return
    for source in (lines, log.follow(here)):
        for line in source:
            click.echo(line) if as_json else _show_record(_record(line))


class Queued(NamedTuple):
    worktree: str


@click.command()
@json_option
def watch(as_json: bool) -> None:
    """Watch the worktrees and queue re-indexing, until Ctrl-C. The service does this too."""
    from agentix.workers.watcher import Watcher

    here = workspace()
    log.configure(here.project, here.redactor.text, echo=sys.stderr.isatty())

    def announce(root: str) -> None:
        report(Queued(root), lambda _: say(f"re-index queued for {root}"), as_json=as_json)
        autostart.wake(here)

    Watcher(here, announce).run()
