"""What a person can do. Each is served as `POST /api/v1/<name>`."""

from collections.abc import Callable
from typing import Any

from agentix.dashboard.queries import JobId
from agentix.gates.guard import approvals
from agentix.memory import lifecycle
from agentix.memory.nodes import Node
from agentix.queue import control, doorbell
from agentix.queue.inspection import Filter
from agentix.workers.autostart import wake
from agentix.workspace import Workspace


def retry(here: Workspace, id: JobId) -> control.Retried:
    result = control.retry(here.store, Filter((id,)))
    wake(here)
    return result


def cancel(here: Workspace, id: JobId) -> control.Cancelled:
    return control.cancel(here.store, Filter((id,)))


def pause(here: Workspace, kind: str = "") -> control.Paused:
    return control.pause(here.store, (kind,) if kind else ())


def resume(here: Workspace, kind: str = "") -> control.Paused:
    result = control.resume(here.store, (kind,) if kind else ())
    doorbell.ring(here.project)
    return result


def validate(here: Workspace, id: str) -> Node:
    return lifecycle.validate(here, id)


def edit(here: Workspace, id: str, text: str) -> Node:
    return lifecycle.edit(here, id, text.replace("\r\n", "\n"))


def supersede(here: Workspace, id: str, by: str) -> Node:
    return lifecycle.supersede(here, id, by.strip())


def keep_both(here: Workspace, id: str, other: str) -> Node:
    return lifecycle.keep_both(here, id, other)


def forget(here: Workspace, id: str) -> Node:
    return lifecycle.forget(here, id)


def restore(here: Workspace, id: str) -> Node:
    return lifecycle.restore(here, id)


def approve(here: Workspace, id: str) -> approvals.Approval:
    return approvals.approve(here.project, id)


ACTIONS: dict[str, Callable[..., Any]] = {
    action.__name__: action
    for action in (
        retry,
        cancel,
        pause,
        resume,
        validate,
        edit,
        supersede,
        keep_both,
        forget,
        restore,
        approve,
    )
}
