"""From a host's payload to the answer for it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from agentix import trouble
from agentix.activity import Activity, Type
from agentix.capture import preparation, spool
from agentix.errors import AgentixError
from agentix.hosts.contract import Answer, Host, Payload, Stamp
from agentix.respond import briefs, cures, cycle, gating, guarding, tasks
from agentix.respond.event import Event
from agentix.workspace import Workspace

_ADVISERS = tuple(module.ADVISERS for module in (guarding, tasks, cycle, gating, cures, briefs))


def respond(
    workspace: Workspace,
    host: Host,
    payload: Payload,
    stamp: Stamp,
    environment: Mapping[str, str] = os.environ,
) -> Payload | None:
    """Each step that fails is recorded, and the others still happen."""
    told = [
        preparation.located(workspace.project, each) for each in host.activities(payload, stamp)
    ]
    kept = [_with_snapshot(workspace, preparation.redacted(workspace, each)) for each in told]
    _spool(workspace, kept)
    advice = []
    for activity, raw in zip(kept, told, strict=True):
        event = Event(workspace, activity, raw, host.can_ask(payload), environment)
        for adviser in (each for table in _ADVISERS for each in table.get(activity.type, ())):
            with recorded(workspace, "answer"):
                if given := adviser(event):
                    advice.append(given)
    _spool(workspace, [record for each in advice for record in each.records])
    parts = zip(*(each.answer for each in advice), strict=True)
    return host.render(payload, Answer(*("\n".join(filter(None, part)) for part in parts)))


def _spool(workspace: Workspace, activities: list[Activity]) -> None:
    if activities:
        with recorded(workspace, "capture"):
            megabytes = workspace.settings.queue.spool_megabytes
            spool.write(workspace.project, activities, megabytes=megabytes)


@contextmanager
def recorded(workspace: Workspace, kind: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        message = (
            str(error) if isinstance(error, AgentixError) else f"{type(error).__name__}: {error}"
        )
        trouble.record(workspace.project, kind, workspace.redactor.text(message)[:500])


def _with_snapshot(workspace: Workspace, activity: Activity) -> Activity:
    if not preparation.is_check(activity):
        return activity
    from agentix.capture import snapshot

    with recorded(workspace, "snapshot"):
        activity = activity._replace(snapshot=snapshot.take(workspace.project))
        if activity.snapshot and activity.type is Type.COMMAND:
            blobs = snapshot.contents(workspace.project, activity.snapshot, workspace.redactor)
            activity = activity._replace(blobs=blobs)
    return activity
