"""Tasks, file leases and restore points, in a conversation."""

import os
import time
from typing import TYPE_CHECKING

from agentix import project as projects
from agentix.activity import Type, headline
from agentix.hosts.contract import Answer
from agentix.respond.event import Advice, Advisers, Event

if TYPE_CHECKING:
    from agentix.gates.guard.judging import Effect

_APPROVING = ("approve", "accept")  # On the command line, and over MCP.
_TAKING = ("claim", "next", "lease", "renew")
# A hook that overruns its own deadline would lose the guard's question.
_POINT_SECONDS = 5


def watch_claims(event: Event) -> Advice | None:
    call = event.raw
    if "task" not in (call.command or call.tool):
        return None
    from agentix.work.leases import holders

    project, asked = event.workspace.project, holders.verbs(call)
    if any(verb in _TAKING for verb, _ in asked):
        holders.note(project, call)
    for id in (id for verb, id in asked if verb in _APPROVING and call.type is Type.INTENT):
        from agentix.work.board import reading

        claims = reading.claims(event.workspace.store, id)
        if claims and holders.made(project, call, *max(claims)):
            reason = f"This conversation implemented {id}, so it cannot approve it under any name."
            return _refusal(event, "review", id, reason)
    return None


def keep_leases(event: Event) -> Advice | None:
    call, workspace = event.raw, event.workspace
    if call.action == Type.READ:
        return None
    from agentix.work.leases import horizon

    if not horizon.any_lease(workspace.project):
        return None
    from agentix.gates.guard import judging
    from agentix.work.leases import holders, tenures

    if not (held := [each for each in tenures.live(workspace.store) if each.paths]):
        return None
    if not (effects := judging.effects(workspace, call, event.environment.get("HOME", ""))):
        return None
    own = holders.own(workspace.project, call, held)
    for tenure in (each for each in held if each not in own):
        for path in tenure.paths:
            if any(_reaches(workspace.project, effect, path) for effect in effects):
                reason = (
                    f"{path} is leased by {tenure.holder}. Work on something else meanwhile. If "
                    "the lease is yours, show its token: `agentix task renew --token TOKEN`."
                )
                return _refusal(event, "lease", path, reason)
    return None


def recall_claims(event: Event) -> Advice | None:
    """A conversation that was compacted or resumed may no longer know its tokens."""
    from agentix.work.leases import horizon

    if not horizon.any_lease(project := event.workspace.project):
        return None
    from agentix.work.leases import holders, tenures

    own = holders.own(project, event.raw, tenures.live(event.workspace.store))
    lines = (f"agentix: You hold token {each.token} as {each.holder}." for each in own)
    return Advice(Answer(context="\n".join(lines))) if own else None


def save_first(event: Event) -> str:
    """The guard calls this when it asks about, or lets through, a call that destroys work."""
    from agentix.work.restore import points

    label = f"before {headline(event.activity)}"
    seconds = event.raw.at + _POINT_SECONDS - time.time()
    try:
        told = points.before_loss(event.workspace, label, seconds)
    except Exception as error:  # Whatever fails here, the guard must still ask.
        told = f"No restore point could be made ({error})."
    return event.workspace.redactor.text(told)


def _reaches(project: projects.Project, effect: "Effect", leased: str) -> bool:
    from agentix.gates.guard.model import glob_matches
    from agentix.work.leases.paths import covers

    path = effect.path
    if os.path.isabs(path):  # A lease holds in every worktree, and the project may lie below.
        other = projects.find(path)
        if not other or other.common_dir != project.common_dir:
            return effect.recursive and covers(path, project.root)
        path = other.relative(path)
    if covers(leased, path) or (effect.recursive and covers(path, leased)):
        return True
    if not effect.known:
        return False
    names, depth = leased.split("/"), path.count("/") + 1
    if depth > len(names):
        inside = glob_matches("/".join(path.split("/")[: len(names)]), leased)
        return inside and os.path.isdir(os.path.join(project.root, leased))
    above = effect.recursive and glob_matches(path, "/".join(names[:depth]))
    return above or glob_matches(path, leased)


def _refusal(event: Event, gate: str, subject: str, reason: str) -> Advice:
    from agentix.checks.result import Verdict
    from agentix.gates import ledger

    entry = ledger.Entry(gate, Verdict.FAIL, subject, reason, outcome=ledger.Outcome.BLOCKED)
    record = ledger.as_record(event.workspace, entry, event.activity)
    return Advice(Answer(deny=f"agentix: {reason}"), (record,))


ADVISERS: Advisers = {
    Type.INTENT: (watch_claims, keep_leases),
    Type.SESSION_START: (recall_claims,),
    Type.COMMAND: (watch_claims,),
    Type.TOOL: (watch_claims,),
}
