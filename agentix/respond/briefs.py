"""What a conversation is told as it goes."""

import os
from typing import TYPE_CHECKING

from agentix import trouble
from agentix.activity import Type
from agentix.checks import shell
from agentix.errors import AgentixError
from agentix.hosts.contract import Answer
from agentix.respond.event import Advice, Advisers, Event
from agentix.workspace import Workspace

if TYPE_CHECKING:
    from agentix.recall.brief import Offer
    from agentix.recall.seen import Seen

_READERS = ("cat", "head", "nl", "sed", "tail")
_LOOKED_AT = 10  # Steps of a command, and words of a step.


def at_start(event: Event) -> Advice | None:
    from agentix.recall import budget, search

    workspace, seen = event.workspace, _seen(event)
    warning = _trouble(workspace)
    if event.activity.text in ("compact", "clear"):
        seen.forget()
    search.warm_up(workspace.project)
    told = Advice()
    if (room := workspace.settings.recall.start_tokens) and _has(workspace, "node"):
        from agentix.recall import brief

        room -= budget.tokens(warning + "\n")
        told = _tell(event, seen, "start", brief.at_start(workspace), room) or told
    context = "\n".join(filter(None, (warning, told.answer.context)))
    return told._replace(answer=Answer(context=context))


def at_prompt(event: Event) -> Advice | None:
    from agentix.recall.terms import query_terms

    workspace, prompt = event.workspace, event.activity.text
    room = workspace.settings.recall.prompt_tokens
    if not (room and query_terms(prompt, unasked=True) and _has(workspace, "node")):
        return None
    from agentix.recall import brief

    seen = _seen(event)
    offer = brief.at_prompt(workspace, prompt, near=seen.files_in_hand(), told=seen.keys())
    return _tell(event, seen, "prompt", offer, room)


def at_file(event: Event) -> Advice | None:
    return _about(event, event.activity.path)


def at_shell_read(event: Event) -> Advice | None:
    """Codex has no other way to read a file. Of several, the first that has a brief gets it."""
    run, project = event.activity, event.workspace.project
    if not any(f"{program} " in run.command for program in _READERS):
        return None
    line = shell.steps(run.command)
    for number, step in enumerate(line[:_LOOKED_AT]):
        if step.program not in _READERS or step.before == "|":
            continue
        from agentix.checks import trust

        folder = trust.folder(line[:number], run.cwd)
        for path in (project.relative(word, folder) for word in step.words[1:_LOOKED_AT]):
            is_file = not os.path.isabs(path) and os.path.isfile(os.path.join(project.root, path))
            if is_file and (advice := _about(event, path)):
                return advice
    return None


def before_command(event: Event) -> Advice | None:
    workspace, run = event.workspace, event.activity
    room = workspace.settings.recall.tool_tokens
    if not (room and run.command and _has(workspace, "node WHERE kind = 'command'")):
        return None
    from agentix.memory.commands import working_variant

    if not (id := working_variant(workspace.store, run.command, run.cwd)):
        return None
    from agentix.recall import brief

    # Counted apart: an agent that runs the command has overlooked what the start brief listed.
    return _tell(event, _seen(event, "command"), "command", brief.at_command(workspace, id), room)


def _about(event: Event, path: str) -> Advice | None:
    workspace = event.workspace
    room = workspace.settings.recall.tool_tokens
    if not (room and path) or event.activity.failed or not (seen := _seen(event)).first_visit(path):
        return None
    from agentix.recall.places import with_folders
    from agentix.store.connection import marks

    places = with_folders(path)
    if not _has(workspace, f"anchor WHERE path IN ({marks(places)})", *places):
        return None
    from agentix.recall import brief

    return _tell(event, seen, "file", brief.at_file(workspace, path), room)


def _tell(event: Event, seen: "Seen", occasion: str, offer: "Offer", room: int) -> Advice | None:
    from agentix.recall import brief, shown

    offer = offer.without(seen.keys())
    told = brief.compose(offer, room)
    while taken := seen.claim(item.id for item in told.items):  # By a hook that runs beside us.
        told = brief.compose(offer := offer.without(taken), room)
    if not told.text:
        return None
    ids = [item.id for item in told.items]
    record = shown.record(event.activity, shown.Occasion(occasion), ids, told.text)
    return Advice(Answer(context=told.text), (record,))


def _seen(event: Event, scope: str = "") -> "Seen":
    from agentix.recall.seen import Seen

    return Seen(event.workspace.project, event.activity, scope)


def _has(workspace: Workspace, rows: str, *values: str) -> bool:
    """False also for a store that cannot be read, which the start of a conversation reports."""
    from agentix.store.connection import StoreError

    try:
        return bool(workspace.store.value(f"SELECT 1 FROM {rows} LIMIT 1", *values))
    except (AgentixError, StoreError):
        return False


def _trouble(workspace: Workspace) -> str:
    from agentix.store.connection import StoreError
    from agentix.store.faults import as_problem

    problems = [workspace.settings_error, *(t.message for t in trouble.recorded(workspace.project))]
    try:
        _ = workspace.store
    except (AgentixError, StoreError) as error:
        problems.insert(0, str(as_problem(error)))
    if not (listed := [f"- {problem[:300]}" for problem in dict.fromkeys(problems) if problem]):
        return ""
    return "\n".join(["agentix (project memory) has trouble; please tell the user:", *listed[:4]])


ADVISERS: Advisers = {
    Type.SESSION_START: (at_start,),
    Type.PROMPT: (at_prompt,),
    Type.INTENT: (before_command,),
    Type.COMMAND: (at_shell_read,),
    Type.READ: (at_file,),
    Type.EDIT: (at_file,),
}
