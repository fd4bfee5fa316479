"""The `aa:` cycle. Outside one, each adviser costs a look at a folder."""

import os
from typing import TYPE_CHECKING

from agentix.activity import Type
from agentix.hosts.contract import Answer
from agentix.respond.event import Advice, Advisers, Event

if TYPE_CHECKING:
    from agentix.work.cycle.model import Cycle

_OPENINGS = ("aa:", "audit:", "/aa", "$aa")


def _cycle(event: Event) -> "Cycle | None":
    project, activity = event.workspace.project, event.activity
    if not os.path.isdir(project.path("cycles")):
        return None
    from agentix.work.cycle import state_path

    if not os.path.exists(path := state_path(project, activity.host, activity.session)):
        return None
    from agentix.work.cycle import state

    return state.load(path)


def holds_the_stop(event: Event) -> bool:
    """An unfinished task asks more of a stop than the stop gate, which has nothing to add."""
    cycle = _cycle(event)
    return bool(cycle and cycle.mode == "task" and cycle.phase in ("open", "blocked"))


def at_prompt(event: Event) -> Advice | None:
    opens = event.activity.text[:200].lstrip().lower().startswith(_OPENINGS)
    if not (opens or _cycle(event)):
        return None
    from agentix.work.cycle import turns

    told = turns.at_prompt(event.workspace, event.activity)
    return Advice(Answer(context=told.text), told.records)


def after_compaction(event: Event) -> Advice | None:
    if event.activity.text != "compact" or not (cycle := _cycle(event)):
        return None
    from agentix.work.cycle import steps

    return Advice(Answer(context=steps.of(cycle))) if cycle.phase == "open" else None


def keep_read_only(event: Event) -> Advice | None:
    if event.raw.action == Type.READ or not ((cycle := _cycle(event)) and cycle.mode.read_only):
        return None
    from agentix.work.cycle import read_only

    workspace = event.workspace
    if not (written := read_only.write_in(workspace, event.raw, event.environment.get("HOME", ""))):
        return None
    from agentix.checks.result import Verdict
    from agentix.gates import ledger

    written = workspace.redactor.text(written)
    reason = f"This turn is read-only ({cycle.mode}), and the call would change {written}."
    entry = ledger.Entry("guard", Verdict.FAIL, written, reason, rule="read-only")
    record = ledger.as_record(
        workspace, entry._replace(outcome=ledger.Outcome.BLOCKED), event.activity
    )
    return Advice(Answer(deny=f"agentix: {reason} Describe the change instead."), (record,))


def at_stop(event: Event) -> Advice | None:
    if event.activity.agent or not _cycle(event):
        return None
    from agentix.work.cycle import turns

    told = turns.at_stop(event.workspace, event.activity)
    return Advice(Answer(send_back=told.text), told.records)


ADVISERS: Advisers = {
    Type.SESSION_START: (after_compaction,),
    Type.PROMPT: (at_prompt,),
    Type.INTENT: (keep_read_only,),
    Type.STOP: (at_stop,),
}
