"""Checking each part for real, apart from the others."""

import os
import shutil
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from agentix import settings, trouble
from agentix.capture import spool
from agentix.code.index import CodeIndex
from agentix.errors import AgentixError, Status
from agentix.health import hosts as wiring
from agentix.health import status
from agentix.install import githooks, hosts, setup
from agentix.install.journal import Outcome
from agentix.memory import nodes
from agentix.project import Project
from agentix.queue import statistics
from agentix.queue.job import State
from agentix.recall.index import SearchIndex
from agentix.store import membership, meta, opening
from agentix.store.connection import StoreError
from agentix.workers import control, presence
from agentix.workspace import Workspace

_STUCK_SECONDS = 120


class Health(StrEnum):
    OK = "ok"
    OFF = "off"  # Not running, and that is in order.
    BROKEN = "broken"


class Part(NamedTuple):
    name: str
    state: Health
    detail: str


class Diagnosis(NamedTuple):
    status: Status
    items: list[Part]
    total: int
    fixed: Sequence[str] = ()
    next_steps: Sequence[str] = ()


Finding = tuple[Health, str]


def doctor(project: Project, *, fix: bool = False) -> Diagnosis:
    project.folder()  # Refuses where agentix is not set up.
    fixed, steps = _fix(project) if fix else ([], [])
    probes = PROBES | ({"git hooks": _git_hooks} if hosts.chosen(project) else {"hooks": _none})
    for host in hosts.chosen(project):
        probes[f"hook {host}"] = partial(_hook, host=host)
        probes[f"mcp {host}"] = partial(_server, host=host)
    return _diagnose(project, probes)._replace(fixed=fixed, next_steps=steps)


def glance(project: Project) -> Diagnosis:
    """The parts that can be judged at once, without writing or running anything."""
    probes = {
        name: PROBES[name]
        for name in ("config", "schema", "capture", "queue", "service", "watcher")
    }
    probes["disk"] = lambda _: _verdict(status.disk_problems(project), "writable")
    for host in hosts.chosen(project):
        probes[f"hook {host}"] = partial(_installed, host=host)
    return _diagnose(project, probes)


def _installed(workspace: Workspace, *, host: str) -> Finding:
    return _verdict([wiring.problem(workspace.project, host) or ""], "installed")


def _diagnose(project: Project, probes: dict[str, Callable[[Workspace], Finding]]) -> Diagnosis:
    parts = [Part(name, *_run(probe, project)) for name, probe in probes.items()]
    broken = any(part.state is Health.BROKEN for part in parts)
    return Diagnosis(Status.DEGRADED if broken else Status.OK, parts, len(parts))


def _run(probe: Callable[[Workspace], Finding], project: Project) -> Finding:
    try:
        with Workspace(project) as workspace:
            return probe(workspace)
    except (AgentixError, OSError) as error:
        return Health.BROKEN, str(error)
    except StoreError as error:
        return Health.BROKEN, opening.explain(error).replace(" Run `agentix doctor`.", "")


def _fix(project: Project) -> tuple[list[str], list[str]]:
    """What was done, and what is left for the user to do."""
    with control.stopped(project):
        shutil.rmtree(project.path("cache"), ignore_errors=True)  # The probes build them again.
    done = setup.refresh(project)
    trouble.clear(project, before=time.time())
    fixed, steps = ["rebuilt the caches", "cleared recorded trouble"], list(done.next_steps)
    for path, outcome, reason in done.changes:
        if outcome is Outcome.SKIPPED:
            steps.append(f"{path} was skipped: {reason}")
        elif outcome is not Outcome.UNCHANGED:
            fixed.append(f"{outcome} {path}")
    return fixed, steps


def _verdict(problems: Iterable[str], otherwise: str) -> Finding:
    found = " ".join(problems)
    return (Health.BROKEN, found) if found else (Health.OK, otherwise)


def _config(workspace: Workspace) -> Finding:
    given = os.path.exists(os.path.join(workspace.project.root, settings.FILE_NAME))
    return _verdict([workspace.settings_error], "valid" if given else "defaults")


def _store(workspace: Workspace) -> Finding:
    with closing(opening.connect(workspace.project)) as store:
        found = store.value("PRAGMA quick_check(1)")
        damage = [] if found == "ok" else [f"Damaged ({found}). Run `agentix db restore`."]
        team = membership.find(workspace.project)
        copy = f", a copy of {team.address}" if team else ""
        return _verdict(damage, f"{os.path.getsize(store.path) / 1e6:.1f} MB, sound{copy}")


def _schema(workspace: Workspace) -> Finding:
    opening.require_current(workspace.store)
    return Health.OK, opening.known_migrations()[-1]


def _write(workspace: Workspace) -> Finding:
    if problems := " ".join(status.disk_problems(workspace.project)):
        return Health.BROKEN, problems
    with (
        closing(opening.open_store(workspace.project, busy_seconds=0.5)) as store,
        store.transaction(),
    ):
        meta.advance(store, "doctor")
    return Health.OK, "committed a row"


def _capture(workspace: Workspace) -> Finding:
    project = workspace.project
    return _verdict(status.capture_problems(project), f"{spool.depth(project)} events in the spool")


def _queue(workspace: Workspace) -> Finding:
    store = workspace.store
    jobs = statistics.total(statistics.by_kind(store))
    waiting = jobs[State.PENDING] + jobs[State.RETRY]
    problems = list(status.queue_problems(store, jobs))
    if (
        (statistics.oldest_age(store) or 0) > _STUCK_SECONDS
        and not statistics.throughput(store)
        and jobs[State.PENDING]
    ):
        problems.append(f"{waiting} jobs wait and none is finishing. Run `agentix queue drain`.")
    return _verdict(problems, f"{waiting} waiting, {jobs[State.DONE]} done")


def _service(workspace: Workspace) -> Finding:
    service = presence.find(workspace.project)
    problems = list(
        status.service_problems(workspace.project, service, spool.depth(workspace.project))
    )
    if not service.running and not problems:
        autostart = workspace.settings.worker.autostart
        return Health.OFF, "the next hook starts it" if autostart else "autostart is off"
    return _verdict(problems, f"pid {service.pid}")


def _watcher(workspace: Workspace) -> Finding:
    service = presence.find(workspace.project)
    if not service.running or not workspace.settings.worker.watch:
        return Health.OFF, "queries check the files themselves"
    if pids := [
        each.pid for each in service.processes if each.role == "watcher" and not each.frozen
    ]:
        return Health.OK, f"pid {pids[0]}"
    return Health.BROKEN, "It is not running. See `agentix worker logs`."


def _code(workspace: Workspace) -> Finding:
    with closing(CodeIndex(workspace)) as index:
        return Health.OK, f"{index.sweep().files} files"


def _search(workspace: Workspace) -> Finding:
    store = workspace.store
    try:
        with closing(SearchIndex(workspace)) as index:
            index.search(["doctor"], 1)
            indexed = index.catch_up()
    except StoreError as error:
        return Health.BROKEN, f"The index cannot be used ({error}). Run `agentix doctor --fix`."
    stored = store.value(f"SELECT count(*) FROM node WHERE {nodes.IN_USE}")
    gap = f"It has {indexed} of {stored} nodes. Run `agentix doctor --fix`."
    return _verdict([gap] if indexed != stored else [], f"{indexed} nodes")


def _hook(workspace: Workspace, *, host: str) -> Finding:
    project = workspace.project
    if problem := wiring.problem(project, host):
        return Health.BROKEN, problem
    if wiring.is_off(project):
        return Health.OFF, "silent until `agentix on`"
    return _verdict([wiring.test_event_problem(project, host) or ""], "answered a test event")


def _server(workspace: Workspace, *, host: str) -> Finding:
    return _verdict([wiring.server_problem(workspace.project, host) or ""], "registered")


def _none(workspace: Workspace) -> Finding:
    return Health.OFF, "none is installed, so nothing is captured until `agentix init`"


def _git_hooks(workspace: Workspace) -> Finding:
    if githooks.lines_to_add(workspace.project):
        return (
            Health.OFF,
            "git takes them from a folder that agentix leaves alone; see `agentix init`",
        )
    return _verdict([githooks.problem(workspace.project) or ""], "installed")


PROBES: dict[str, Callable[[Workspace], Finding]] = {
    "config": _config,
    "store": _store,
    "schema": _schema,
    "write": _write,
    "capture": _capture,
    "queue": _queue,
    "service": _service,
    "watcher": _watcher,
    "code index": _code,
    "search": _search,
}
