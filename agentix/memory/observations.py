"""Reading an activity, and noting what is worth noting."""

import json
import re
from enum import StrEnum
from typing import NamedTuple

from agentix.activity import Activity, Origin, Type
from agentix.checks import programs, runners, writes
from agentix.checks import result as results
from agentix.checks.commands import Sort, invocation
from agentix.checks.result import Result
from agentix.hosts.contract import SENT_BACK
from agentix.memory import knowledge
from agentix.memory.learning import LEARN
from agentix.memory.rules import STATEMENT_RULES
from agentix.queue import producer
from agentix.queue.job import Effect, Priority
from agentix.store.connection import Store
from agentix.workspace import Workspace

_READS_GROUPED_SECONDS = 300
_PROMPT_KEPT = 200
_SHELL_EDITS = 50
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
    RUN = "run"  # Any other command that does more than look around.
    EDIT = "edit"
    SHELL_EDIT = "shell_edit"  # Only the file is known, and not what changed in it.
    PROMPT = "prompt"
    STOP = "stop"
    OFFER = "offer"  # Of a known cure.
    READS = "reads"
    DECISION = "decision"


class Observation(NamedTuple):
    kind: Seen
    summary: str
    detail: str = ""
    group: str | None = None


def observe(workspace: Workspace, activity_id: int, activity: Activity) -> Effect | None:
    if activity.type is Type.INTENT:
        return None
    findings = [found for rule in STATEMENT_RULES for found in rule(activity_id, activity)]
    seen = [Observation(Seen.DECISION, finding.draft.title) for finding in findings[:1]]
    if activity.type is Type.COMMAND:
        seen += [_of_result(workspace, activity, result) for result in _results(activity)]
        seen += _shell_edits(workspace, activity)
    elif reading := _reading(activity):
        seen.append(reading)
    if not seen:
        return None

    def write(store: Store) -> str:
        for each in seen:
            _insert(store, activity_id, activity, each)
        for finding in findings:
            knowledge.record(store, finding)
        return f"{seen[0].kind} observation" + "".join(f", node {f.node_id}" for f in findings)

    return write


def _results(run: Activity) -> list[Result]:
    if invocation(run.command):
        return runners.read_all(run)
    return [result] if (result := programs.read(run)) else []


def _of_result(workspace: Workspace, run: Activity, result: Result) -> Observation:
    folder = _from_root(workspace, run, result.scope.folder)
    result = result._replace(scope=result.scope._replace(folder=folder))
    kind = Seen.RUN if result.sort is Sort.RUN else Seen.CHECK
    return Observation(kind, results.summary(result), results.dumps(result))


def _shell_edits(workspace: Workspace, run: Activity) -> list[Observation]:
    if run.exit_code or run.failed or run.background:
        return []
    paths = (_from_root(workspace, run, path) for path in writes.named(run.command, run.cwd))
    inside = [path for path in paths if not path.startswith(("/", "../"))]
    return [Observation(Seen.SHELL_EDIT, path) for path in inside[:_SHELL_EDITS]]


def _from_root(workspace: Workspace, run: Activity, path: str) -> str:
    """Agents often spell the root in full. A path outside it stays as it is."""
    if not path.startswith("/"):
        return path
    _, in_worktree, inner = f"{path}/".rpartition(f"/{run.worktree.rpartition(':')[2]}/")
    if not in_worktree:
        inner = f"{path}/".removeprefix(workspace.project.common_dir.removesuffix("/.git") + "/")
    return inner.rstrip("/")


def _reading(activity: Activity) -> Observation | None:
    if activity.type is Type.EDIT and not activity.failed:
        return Observation(Seen.EDIT, activity.path)
    if activity.type is Type.READ and not activity.failed:
        # The group follows from the activity alone, so the order of arrival cannot change it.
        stretch = activity.turn or int(activity.at // _READS_GROUPED_SECONDS)
        group = f"reads:{activity.host}:{activity.session}:{stretch}"
        return Observation(Seen.READS, activity.path, group=group)
    if activity.type is Type.PROMPT and (request := _request(activity)):
        return Observation(Seen.PROMPT, request)
    if activity.type in (Type.STOP, Type.SESSION_END) and not activity.agent:
        return Observation(Seen.STOP, activity.type)
    if activity.type is Type.SHOWN and (fixes := activity.arguments.get("fixes")):
        return Observation(Seen.OFFER, ", ".join(fixes), json.dumps(fixes))
    return None


def _request(prompt: Activity) -> str:
    """The start of what the user asked. "ok" and "go on" ask for nothing new."""
    text = prompt.text[: 10 * _PROMPT_KEPT]
    if prompt.agent or SENT_BACK in text[:100]:
        return ""
    text = " ".join(re.sub(r"(?s)<([\w-]+)>.*?(?:</\1>|\Z)", " ", text).split())
    if re.fullmatch(r"(?i)(?:ok|okay|yes|no|thanks?|you|please|continue|go|on|ahead|\W)*", text):
        return ""
    return text if len(text) <= _PROMPT_KEPT else f"{text[:_PROMPT_KEPT]}…"


def stored_texts(store: Store, kind: str, summary: str, detail: str) -> tuple[str, str]:
    """A prompt's words, and commands other than checks, stay on this machine."""
    if kind in (Seen.PROMPT, Seen.RUN):
        return store.private(summary), store.private(detail)
    return summary, detail


def _insert(store: Store, activity_id: int, activity: Activity, seen: Observation) -> None:
    teaches = seen.kind not in (Seen.READS, Seen.DECISION)
    store.run(
        _INSERT,
        *(activity_id, seen.group, seen.kind, activity.host, activity.session, activity.worktree),
        *(
            activity.at,
            int(not teaches),
            *stored_texts(store, seen.kind, seen.summary, seen.detail),
        ),
    )
    if teaches:
        priority = Priority.LIVE if activity.origin is Origin.HOOK else Priority.NORMAL
        producer.enqueue(store, LEARN, activity.worktree, priority=priority, key=activity.worktree)
