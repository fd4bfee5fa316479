"""From a host's payload to the answer for it."""

import os
from collections.abc import Mapping

from agentix.activity import Activity
from agentix.capture import crashes, preparation, spool
from agentix.hosts.contract import Answer, Host, Payload, Stamp
from agentix.respond import briefs, cures, cycle, gating, guarding, tasks
from agentix.respond.event import Event
from agentix.workspace import Workspace

_ADVISERS = tuple(module.ADVISERS for module in (guarding, tasks, cycle, gating, cures, briefs))
# A host may print an answer, and an answer quotes stored text.
_WITHOUT_ESCAPES = dict.fromkeys([*range(9), *range(11, 32), *range(127, 160)])


def respond(
    workspace: Workspace,
    host: Host,
    payload: Payload,
    stamp: Stamp,
    environment: Mapping[str, str] = os.environ,
) -> Payload | None:
    """Each step that fails is recorded, and the others still happen."""
    named = map(workspace.redactor.names, host.activities(payload, stamp))
    told = [preparation.located(workspace.project, each) for each in named]
    kept = [_with_snapshot(workspace, preparation.redacted(workspace, each)) for each in told]
    _spool(workspace, kept)
    advice = []
    for activity, raw in zip(kept, told, strict=True):
        event = Event(workspace, activity, raw, host.can_ask(payload), environment)
        for adviser in (each for table in _ADVISERS for each in table.get(activity.type, ())):
            with workspace.noting_trouble("answer"):
                if given := adviser(event):
                    advice.append(given)
    _spool(workspace, [record for each in advice for record in each.records])
    parts = zip(*(each.answer for each in advice), strict=True)
    texts = ("\n".join(filter(None, part)).translate(_WITHOUT_ESCAPES) for part in parts)
    return host.render(payload, Answer(*texts))


def _spool(workspace: Workspace, activities: list[Activity]) -> None:
    if activities:
        with workspace.noting_trouble("capture"):
            megabytes = workspace.settings.queue.spool_megabytes
            spool.write(workspace.project, activities, megabytes=megabytes)


def _with_snapshot(workspace: Workspace, activity: Activity) -> Activity:
    if not (preparation.is_check(activity) or crashes.follow(workspace.project, activity)):
        return activity
    from agentix.capture import snapshot

    return snapshot.attached(workspace, activity)
