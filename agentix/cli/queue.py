"""`queue`. Commands import what they need when they run, which keeps `status` quick."""

import json
import time
from typing import TYPE_CHECKING, NamedTuple

import click

from agentix.cli.options import Function, Number
from agentix.cli.reporting import choice, json_option, paged, report, reports, workspace
from agentix.cli.terminal import fields, listing, progress, say, table
from agentix.errors import BadInput
from agentix.queue import doorbell, statistics
from agentix.queue.job import State
from agentix.results import Page, age, duration, iso_time
from agentix.workers.autostart import wake
from agentix.workers.overview import Overview, overview
from agentix.workspace import Workspace

if TYPE_CHECKING:
    from agentix.queue.control import Cancelled, Paused, Pruned, Retried
    from agentix.queue.inspection import Filter, JobDetail, ListedJob
    from agentix.workers.drain import Drained

_JOB_ID = Number(1)
_kinds_option = click.option("--kind", "kinds", multiple=True, help="Only this kind of job.")


@click.group()
def queue() -> None:
    """Inspect and control the job queue."""


def _show_status(now: Overview) -> None:
    rows = [*((k.kind + " (paused)" * k.paused, k.counts) for k in now.kinds), ("all", now.counts)]
    table(("kind", *State), ((name, *(f"{n:,}" for n in counts.values())) for name, counts in rows))
    say("")
    latency = now.latency_seconds._asdict().items() if now.latency_seconds else ()
    fields(
        spool=f"{now.spooled:,} waiting, {now.refused:,} refused, {now.unreadable:,} unreadable",
        oldest_job="none waits"
        if now.oldest_age_seconds is None
        else duration(now.oldest_age_seconds),
        throughput=f"{now.jobs_per_second:,.1f} jobs/s over the last minute",
        latency=", ".join(f"{name} {duration(seconds)}" for name, seconds in latency) or None,
        workers=", ".join(f"{each.role} (pid {each.pid})" for each in now.workers) or "none",
        paused=", ".join(now.paused).replace("*", "everything") or "nothing",
    )
    for lease in now.leases:
        left = duration(lease.expires_at - time.time())
        say(
            f"lease {lease.token}: {lease.worker} holds {lease.jobs} {lease.kind} jobs, {left} left"
        )


@queue.command()
@click.option("--watch", is_flag=True, help="Refresh every second; with --json, one document each.")
@json_option
def status(watch: bool, as_json: bool) -> None:
    """Show counts, the spool, throughput, latency, workers and leases."""
    here = workspace()
    while True:
        now = overview(here)
        if watch and not as_json:
            click.clear()
        report(now, _show_status, as_json=as_json)
        if not watch:
            return
        time.sleep(1)


def _filters(function: Function) -> Function:
    state = click.option("--state", type=choice(State), help="Only jobs in this state.")
    kind = click.option("--kind", help="Only this kind of job.")
    error = click.option("--error", metavar="TEXT", help="Only jobs with TEXT in an error.")
    return state(kind(error(function)))


def _selection(
    ids: tuple[int, ...], state: State | None, kind: str | None, error: str | None
) -> "Filter":
    from agentix.queue.inspection import Filter

    if not (ids or state or kind or error):
        raise BadInput("Say which jobs: give their ids, or --state, --kind or --error.")
    return Filter(ids, state, kind, error)


def _show_list(page: "Page[ListedJob]") -> None:
    listing(
        page,
        ("id", "kind", "state", "attempts", "created", "last error"),
        lambda job: (job.id, job.kind, job.state, job.attempts, age(job.created_at), job.error),
        empty="No job matches.",
    )


@queue.command("list")
@_filters
@paged
@reports(_show_list)
def list_(
    state: State | None, kind: str | None, error: str | None, limit: int, offset: int
) -> "Page[ListedJob]":
    """List jobs, the newest first."""
    from agentix.queue.inspection import Filter, list_jobs

    return list_jobs(workspace().store, Filter((), state, kind, error), limit=limit, offset=offset)


def _show_job(job: "JobDetail") -> None:
    fields(
        job=f"{job.id}, {job.kind}, priority {job.priority}",
        state=job.state + (f", due {iso_time(job.due_at)}" if job.due_at else ""),
        payload=json.dumps(job.payload),
        created=iso_time(job.created_at),
        manual_retries=job.manual_retries,
        produced=job.produced or "nothing",
    )
    for each in job.attempts:
        took = f", took {duration(each.finished_at - each.started_at)}" if each.finished_at else ""
        say(
            "",
            f"attempt {each.number}: {each.worker}, token {each.token}, "
            f"{iso_time(each.started_at)}{took}",
        )
        say((each.traceback or each.error or job.state).rstrip())


@queue.command()
@click.argument("id", type=_JOB_ID)
@reports(_show_job)
def show(id: int) -> "JobDetail":
    """Show a job's payload, every attempt, and what it produced."""
    from agentix.queue.inspection import show_job

    return show_job(workspace().store, id)


def _show_retried(result: "Retried") -> None:
    say(f"{result.retried} retried. {result.message}".strip())


@queue.command()
@click.argument("ids", nargs=-1, type=_JOB_ID)
@_filters
@click.option("--all-dead", is_flag=True, help="Every dead job.")
@click.option("--force", is_flag=True, help="Also jobs that were retried 3 times already.")
@reports(_show_retried)
def retry(
    ids: tuple[int, ...],
    state: State | None,
    kind: str | None,
    error: str | None,
    all_dead: bool,
    force: bool,
) -> "Retried":
    """Give jobs a fresh set of attempts. Without ids or --state, dead jobs are meant."""
    from agentix.queue import control

    if all_dead or (not ids and not state and (kind or error)):
        state = State.DEAD
    here = workspace()
    result = control.retry(here.store, _selection(ids, state, kind, error), force=force)
    if result.retried:
        wake(here)
    return result


def _show_cancelled(result: "Cancelled") -> None:
    say(f"{result.cancelled} cancelled.")


@queue.command()
@click.argument("ids", nargs=-1, type=_JOB_ID)
@_filters
@reports(_show_cancelled)
def cancel(
    ids: tuple[int, ...], state: State | None, kind: str | None, error: str | None
) -> "Cancelled":
    """Cancel jobs that are not done. A running job's writes are refused."""
    from agentix.queue import control

    return control.cancel(workspace().store, _selection(ids, state, kind, error))


def _show_paused(result: "Paused") -> None:
    say(f"Paused: {', '.join(result.paused).replace('*', 'everything') or 'nothing'}.")


def _known(here: Workspace, kinds: tuple[str, ...]) -> tuple[str, ...]:
    if unknown := set(kinds) - {each.kind for each in statistics.by_kind(here.store)}:
        from agentix.workers import tasks

        declared = [task.kind.name for task in tasks.TASKS]
        if wrong := sorted(unknown - set(declared)):
            raise BadInput(f"There is no kind of job {wrong[0]!r}. Kinds: {', '.join(declared)}.")
    return kinds


@queue.command()
@_kinds_option
@reports(_show_paused)
def pause(kinds: tuple[str, ...]) -> "Paused":
    """Stop handing out jobs. Capture goes on, and running jobs finish."""
    from agentix.queue import control

    here = workspace()
    return control.pause(here.store, _known(here, kinds))


@queue.command()
@_kinds_option
@reports(_show_paused)
def resume(kinds: tuple[str, ...]) -> "Paused":
    """Hand out jobs again."""
    from agentix.queue import control

    here = workspace()
    result = control.resume(here.store, _known(here, kinds))
    doorbell.ring(here.project)
    return result


def _show_drained(result: "Drained") -> None:
    counts = ", ".join(f"{count:,} {state}" for state, count in result.counts.items() if count)
    say(f"Ran {result.processed:,} jobs. In the queue: {counts or 'nothing'}.")
    if result.paused:
        say("Paused jobs were left. Run `agentix queue resume`.")


@queue.command()
@reports(_show_drained)
def drain() -> "Drained":
    """Work until the spool and all due jobs are done. Needs no service."""
    from agentix.workers import drain

    here = workspace()
    with progress("Draining", drain.waiting(here)) as advance:
        return drain.drain(here, advance)


def _show_pruned(result: "Pruned") -> None:
    say(f"{result.pruned:,} jobs deleted.")


@queue.command()
@click.option(
    "--older-than",
    "days",
    type=Number(0, 100_000, float),
    metavar="DAYS",
    help="Default: [retention] job_days.",
)
@click.option("--dead", is_flag=True, help="Dead letters too.")
@reports(_show_pruned)
def prune(days: float | None, dead: bool) -> "Pruned":
    """Delete done and cancelled jobs."""
    from agentix.queue import control

    here = workspace()
    days = here.settings.retention.job_days if days is None else days
    return control.prune(here.store, before=time.time() - days * 86400, dead=dead)


class Metrics(NamedTuple):
    text: str


def _show_metrics(result: Metrics) -> None:
    say(result.text.rstrip())


@queue.command()
@reports(_show_metrics)
def metrics() -> Metrics:
    """Print the queue's figures in Prometheus's text format."""
    from agentix.workers.metrics import exposition

    return Metrics(exposition(overview(workspace())))
