"""What is stored, what waits, and what is wrong. Quick, and it changes nothing."""

import os
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from agentix import __version__, files, settings, trouble
from agentix.capture import spool
from agentix.errors import AgentixError, NoStore, Status
from agentix.health import hosts as wiring
from agentix.install import hosts
from agentix.project import Project
from agentix.queue import statistics
from agentix.queue.job import State
from agentix.recall import model
from agentix.store import opening
from agentix.store.connection import Store, StoreError
from agentix.workers import autostart, presence
from agentix.workers.presence import Service

_LOW_DISK_BYTES = 10_000_000
_LOCK_PATIENCE_SECONDS = 0.5
_COUNTS = (
    # The record of a brief travels as an activity, but is nothing that was captured.
    "SELECT (SELECT count(*) FROM activity) "
    "- (SELECT count(*) FROM brief JOIN activity ON activity.id = brief.activity_id)",
    "SELECT count(*) FROM observation",
    "SELECT count(*) FROM node",
)


class Summary(NamedTuple):
    """Figures that a broken store cannot give are None."""

    status: Status
    project: str
    activities: int | None
    observations: int | None
    knowledge: int | None
    spooled: int
    jobs: statistics.Counts | None
    hosts: list[str]
    service: Service
    trouble: list[str]
    capturing: bool
    search: model.Search


def status(project: Project) -> Summary:
    settings.load(project)
    spooled, service = spool.depth(project), presence.find(project)
    outcome, problems, jobs = Status.OK, [], None
    counts: list[int | None] = [None] * 3
    try:
        with closing(opening.open_store(project, busy_seconds=_LOCK_PATIENCE_SECONDS)) as store:
            counts = [store.value(sql) for sql in _COUNTS]
            jobs = statistics.total(statistics.by_kind(store))
            problems += [*queue_problems(store, jobs), *(_lock_problems(store) if spooled else ())]
    except NoStore:
        raise
    except AgentixError as error:
        outcome, problems = error.status, [str(error)]
    except StoreError as error:
        outcome, problems = Status.ERROR, [opening.explain(error)]
    waiting = spooled + (jobs[State.PENDING] if jobs else 0)
    problems += [
        *disk_problems(project),
        *service_problems(project, service, waiting),
        *capture_problems(project),
    ]
    problems += filter(None, (wiring.problem(project, host) for host in hosts.chosen(project)))
    activities, observations, knowledge = counts
    return Summary(
        *(outcome, project.root, activities, observations, knowledge, spooled, jobs),
        *(hosts.chosen(project), service, list(dict.fromkeys(problems))),
        *(not wiring.is_off(project), model.describe(project)),
    )


def queue_problems(store: Store, jobs: statistics.Counts) -> Iterator[str]:
    if jobs[State.DEAD]:
        yield f"Dead jobs: {jobs[State.DEAD]}. See `agentix queue list --state dead`."
    if paused := statistics.paused(store):
        yield f"The queue is paused ({', '.join(paused)}). Run `agentix queue resume`."


def disk_problems(project: Project) -> Iterator[str]:
    path = opening.store_path(project)
    if not (os.access(project.state, os.W_OK) and os.access(path, os.W_OK)):
        yield f"The store is read-only. Check the permissions of {path} and its folder."
    if hasattr(os, "statvfs"):
        disk = os.statvfs(project.state)
        if disk.f_bavail * disk.f_frsize < _LOW_DISK_BYTES:
            yield "The disk is full, or nearly. Free some space."


def service_problems(project: Project, service: Service, waiting: int) -> Iterator[str]:
    restart = "Run `agentix worker stop`, then `agentix worker start`."
    if not service.running and waiting and not autostart.is_starting(project):
        yield f"The service is not running and {waiting} events wait. Run `agentix worker start`."
    if frozen := [process.role for process in service.processes if process.frozen]:
        yield f"The service is frozen ({', '.join(frozen)}). {restart}"
    if service.running and service.version != __version__:
        yield f"The service is version {service.version}, not {__version__}. Run `agentix update`."


def capture_problems(project: Project) -> Iterator[str]:
    for each in trouble.recorded(project):
        yield each.message + (f" ({each.times} times)" if each.times > 1 else "")
    if count := len(files.names(project.path("unreadable"))):
        yield f"{count} unreadable events are in {project.path('unreadable')}."


def _lock_problems(store: Store) -> Iterator[str]:
    if store.is_locked():
        yield "The store is locked by another process. Events wait in the spool until it lets go."
