"""Reading an activity, and noting what is worth noting."""

from enum import StrEnum
from typing import NamedTuple

from agentix.activity import Activity, Origin, Type
from agentix.checks import result as results
from agentix.checks import runners
from agentix.memory import knowledge
from agentix.memory.learning import LEARN
from agentix.memory.rules import STATEMENT_RULES
from agentix.queue import producer
from agentix.queue.job import Effect, Priority
from agentix.store.connection import Store
from agentix.workspace import Workspace

_READS_GROUPED_SECONDS = 300
_INSERT = (
    "INSERT INTO observation (activity_id, group_key, kind, host, session, worktree, at, "
    "learned, summary, detail) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
    "ON CONFLICT (group_key) WHERE group_key IS NOT NULL DO UPDATE SET "
    "count = observation.count + 1, "
    + ", ".join(
        f"{column} = CASE WHEN excluded.at < observation.at "
        f"THEN excluded.{column} ELSE observation.{column} END"
        for column in ("activity_id", "summary", "at")
    )
)


class Seen(StrEnum):
    CHECK = "check"
    EDIT = "edit"
    READS = "reads"
    DECISION = "decision"


class Observation(NamedTuple):
    kind: Seen
    summary: str
    detail: str = ""
    group: str | None = None


def observe(_workspace: Workspace, activity_id: int, activity: Activity) -> Effect | None:
    findings = [found for rule in STATEMENT_RULES for found in rule(activity_id, activity)]
    seen = Observation(Seen.DECISION, findings[0].draft.title) if findings else _reading(activity)
    if seen is None:
        return None

    def write(store: Store) -> str:
        _insert(store, activity_id, activity, seen)
        for finding in findings:
            knowledge.record(store, finding)
        return f"{seen.kind} observation" + "".join(f", node {f.node_id}" for f in findings)

    return write


def _reading(activity: Activity) -> Observation | None:
    if activity.type is Type.COMMAND and (result := runners.read(activity)):
        return Observation(Seen.CHECK, results.summary(result), results.dumps(result))
    if activity.type is Type.EDIT and not activity.failed:
        return Observation(Seen.EDIT, activity.path)
    if activity.type is Type.READ and not activity.failed:
        # The group follows from the activity alone, so the order of arrival cannot change it.
        stretch = activity.turn or int(activity.at // _READS_GROUPED_SECONDS)
        group = f"reads:{activity.host}:{activity.session}:{stretch}"
        return Observation(Seen.READS, activity.path, group=group)
    return None


def _insert(store: Store, activity_id: int, activity: Activity, seen: Observation) -> None:
    teaches = seen.kind in (Seen.CHECK, Seen.EDIT)
    store.run(
        _INSERT,
        *(activity_id, seen.group, seen.kind, activity.host, activity.session, activity.worktree),
        *(activity.at, int(not teaches), seen.summary, seen.detail),
    )
    if teaches:
        priority = Priority.LIVE if activity.origin is Origin.HOOK else Priority.NORMAL
        producer.enqueue(store, LEARN, activity.worktree, priority=priority, key=activity.worktree)
