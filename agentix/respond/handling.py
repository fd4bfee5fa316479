"""From a host's payload to the answer for it."""

from collections.abc import Iterator
from contextlib import contextmanager

from agentix import trouble
from agentix.activity import Activity, Type
from agentix.capture import preparation, spool
from agentix.errors import AgentixError
from agentix.hosts.contract import Answer, Host, Payload, Stamp
from agentix.respond.advice import ADVISERS
from agentix.workspace import Workspace


def respond(workspace: Workspace, host: Host, payload: Payload, stamp: Stamp) -> Payload | None:
    """Each step that fails is recorded, and the others still happen."""
    events = [preparation.located(workspace, each) for each in host.activities(payload, stamp)]
    if not events:
        return None
    activities = [_with_snapshot(workspace, preparation.redacted(workspace, e)) for e in events]
    with recorded(workspace, "capture"):
        megabytes = workspace.settings.queue.spool_megabytes
        spool.write(workspace.project, activities, megabytes=megabytes)
    advice = []
    for activity in activities:
        for adviser in ADVISERS.get(activity.type, ()):
            with recorded(workspace, "recall"):
                advice.append(adviser(workspace, activity))
    return host.render(payload, Answer(context="\n".join(filter(None, advice))))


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
