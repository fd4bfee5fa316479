"""A cycle at the two ends of a turn: the user's prompt, and the agent's stop."""

import os
from typing import NamedTuple
from zlib import crc32

from agentix import files
from agentix.activity import Activity
from agentix.capture import snapshot
from agentix.checks.result import Verdict
from agentix.gates import ledger, turns
from agentix.recall import shown
from agentix.recall.seen import Seen
from agentix.work.board.model import MAIN_BOARD
from agentix.work.cycle import filing, judging, opening, prompts, receipts, state, state_path, steps
from agentix.work.cycle.judging import Standing
from agentix.work.cycle.model import MAX_REMINDERS, MAX_REPAIRS, Cycle, Mode, Phase
from agentix.work.cycle.prompts import Control, Order
from agentix.work.tier import Tier
from agentix.workspace import Workspace

_FILES_NAMED = 5


class Told(NamedTuple):
    text: str = ""
    records: tuple[Activity, ...] = ()


def at_prompt(workspace: Workspace, prompt: Activity) -> Told:
    path, order = (
        state_path(workspace.project, prompt.host, prompt.session),
        prompts.parse(prompt.text),
    )
    if not (order or os.path.exists(path)):
        return Told()
    with state.locked(workspace.project, path):
        earlier = _still_open(workspace, path, prompt)
        if order is None or order.mode is Control.CONTINUE:
            return _go_on(workspace, path, earlier, prompt, asked=bool(order))
        if order.mode is Control.HELP:
            return Told(steps.HELP)
        dropped: tuple[Activity, ...] = ()
        if earlier and isinstance(order.mode, Mode) and order.mode.read_only:
            state.save(workspace.project, earlier)  # A question does not cost the task.
            os.replace(path, path + state.SHELVED)
        elif earlier:
            ended = earlier.ended(Phase.CANCELLED, prompt.at, "the user ended it")
            dropped = _saved(workspace, ended, prompt)
            files.remove(path)
        if isinstance(order.mode, Mode):
            told = _open(workspace, order, order.mode, prompt)
            return told._replace(records=(*dropped, *told.records))
        what = f"{earlier.id} is cancelled, and its files stay" if earlier else "no task is open"
        return Told(f"agentix: {what}. Tell the user.", dropped)


def at_stop(workspace: Workspace, stop: Activity) -> Told:
    path = state_path(workspace.project, stop.host, stop.session)
    with state.locked(workspace.project, path):
        cycle, stamp = state.load(path), f"{stop.id} {stop.at}"
        if cycle and cycle.last_stop[:1] == (stamp,):
            return Told(cycle.last_stop[1], _records(cycle, stop))
        if not cycle or cycle.phase is not Phase.OPEN:
            return Told()
        told = Told()
        if not stop.failed and cycle.worktree == stop.worktree:
            cycle, told = _judged(workspace, cycle, stop)
        cycle = (cycle if told.text else cycle.paused(stop.at))._replace(
            last_stop=(stamp, told.text)
        )
        return told._replace(records=(*told.records, *_saved(workspace, cycle, stop)))


def entries(standing: Standing) -> list[ledger.Entry]:
    """For the ledger, from which a prediction is graded."""
    cycle, passed = standing.cycle, standing.verdict is Verdict.PASS
    if cycle.mode is not Mode.TASK:
        return []
    own = ledger.Entry("cycle", standing.verdict, cycle.subject, standing.reason, cycle.id)
    own = own._replace(outcome=ledger.Outcome.ALLOWED if passed else ledger.Outcome.BLOCKED)
    return [*(each.entry(cycle.subject) for each in standing.failing), own]


def refused(standing: Standing, at: float) -> tuple[Cycle, str]:
    """A red gate uses up a repair. After the last one, the task is blocked."""
    cycle = standing.cycle
    if standing.verdict is not Verdict.FAIL:
        return cycle, f"{cycle.id} cannot close yet.\n{standing.wanted}"
    if cycle.repairs >= MAX_REPAIRS:
        cycle = cycle.ended(Phase.BLOCKED, at, f"{MAX_REPAIRS} repairs failed. {standing.reason}")
        return cycle, f"Stop here, and give the user this receipt.\n{receipts.text(cycle)}"
    cycle = cycle._replace(repairs=cycle.repairs + 1)
    count = f"{cycle.id} cannot close while a gate is red. Repair {cycle.repairs} of {MAX_REPAIRS}."
    return cycle, f"{standing.wanted}\n{count}"


def _still_open(workspace: Workspace, path: str, prompt: Activity) -> Cycle | None:
    """A prompt ends a read-only turn, and clears away what has ended."""
    cycle = state.load(path)
    if cycle and cycle.phase is Phase.BLOCKED:
        os.replace(path, path + state.SHELVED)
    elif cycle and (
        cycle.phase is not Phase.OPEN or cycle.mode.read_only or cycle.id == _id(prompt)
    ):
        files.remove(path)
        if (shelved := state.load(path + state.SHELVED)) and shelved.phase is Phase.OPEN:
            os.replace(path + state.SHELVED, path)
    if not (cycle := state.load(path)) or not cycle.turn_began:
        return cycle
    # The user broke the last turn off, so no stop told its end.
    done = turns.ending(workspace, prompt._replace(at=prompt.at - 0.001)).activities
    return cycle.paused(done[-1].at if done else cycle.turn_began)


def _go_on(
    workspace: Workspace, path: str, cycle: Cycle | None, prompt: Activity, *, asked: bool
) -> Told:
    if asked and not cycle and (cycle := state.load(path + state.SHELVED)):
        files.remove(path + state.SHELVED)
        cycle = cycle._replace(phase=Phase.OPEN, ended_at=None, note="", repairs=0, resumed=True)
    if not cycle:
        return Told("agentix: there is no task to continue. Tell the user." * asked)
    cycle = cycle._replace(turn_began=prompt.at, reminders=0)
    text = steps.of(cycle) if asked else f"agentix: {cycle.id} is still open (`aa: stop` ends it)."
    return Told(text, _saved(workspace, cycle, prompt))


def _id(prompt: Activity) -> str:
    return f"aa-{crc32(f'{prompt.session} {prompt.id} {prompt.at}'.encode()):08x}"


def _open(workspace: Workspace, order: Order, mode: Mode, prompt: Activity) -> Told:
    id = _id(prompt)
    cycle = Cycle(id, mode, order.task, prompt.host, prompt.session, prompt.worktree, prompt.at)
    cycle = cycle._replace(plan=order.plan, board_task=id if mode is Mode.TASK else "")
    if mode is Mode.SPRINT:
        cycle = cycle._replace(sprint=id if order.plan else order.task or MAIN_BOARD)
    # The guard and the gates must hold even if what follows fails or runs out of time.
    unrated = cycle._replace(predicted=Tier.MEDIUM, tier=Tier.MEDIUM, reasons=("it was not rated",))
    state.save(workspace.project, unrated._replace(turn_began=prompt.at))
    state.sweep(workspace.project)
    opened = opening.begin(workspace, cycle)
    records = _saved(workspace, opened.cycle, prompt)
    if opened.brief and opened.brief.text:
        ids = [item.id for item in opened.brief.items]
        # As another event's, so that the prompt's ordinary brief does not repeat them.
        cause = prompt._replace(id=f"{prompt.id}:cycle")
        Seen(workspace.project, cause).claim(ids)
        records += (shown.record(cause, shown.Occasion.PROMPT, ids, opened.brief.text),)
    return Told(opened.text, records)


def _saved(workspace: Workspace, cycle: Cycle, cause: Activity) -> tuple[Activity, ...]:
    return _records(state.save(workspace.project, cycle), cause)


def _records(cycle: Cycle, cause: Activity) -> tuple[Activity, ...]:
    return (filing.as_record(cycle, cause),) if cycle.mode in (Mode.TASK, Mode.AUDIT) else ()


def _judged(workspace: Workspace, cycle: Cycle, stop: Activity) -> tuple[Cycle, Told]:
    if cycle.mode is Mode.SPRINT:
        return _reminded(cycle, steps.of(cycle))
    if cycle.mode.read_only and (slip := _slip(workspace, cycle)):
        return _reminded(cycle._replace(base=None), slip)
    if cycle.mode in (Mode.EXPLORE, Mode.DRY_RUN):
        return cycle, Told()
    standing = (judging.of_task if cycle.mode is Mode.TASK else judging.of_audit)(workspace, cycle)
    cycle = standing.cycle
    # Without a change the agent may be asking a question, and in the background a check may run.
    if standing.verdict is Verdict.SKIP or (
        stop.background and standing.verdict is Verdict.UNVERIFIED
    ):
        return cycle, Told()
    # The next claim, and giving a correction, both write to the store.
    if standing.verdict is Verdict.PASS and (
        cycle.sprint or filing.has_news(workspace.store, cycle)
    ):
        return _reminded(cycle, f"The gates pass. Run `agentix cycle close --id {cycle.id}`.")
    records = [ledger.as_record(workspace, entry, stop) for entry in entries(standing)]
    if standing.cure and standing.cure.text:
        records.append(
            shown.record(stop, shown.Occasion.CURE, standing.cure.ids, standing.cure.text)
        )
    if standing.verdict is Verdict.PASS:
        cycle = standing.closed(stop.at)
        return cycle, Told(f"Give the user this, and end.\n{receipts.text(cycle)}", tuple(records))
    cycle, text = refused(standing, stop.at)
    cycle, told = (cycle, Told(text)) if standing.failing else _reminded(cycle, text)
    return cycle, told._replace(records=tuple(records))


def _reminded(cycle: Cycle, text: str) -> tuple[Cycle, Told]:
    if cycle.reminders >= MAX_REMINDERS:
        return cycle, Told()
    return cycle._replace(reminders=cycle.reminders + 1), Told(text)


def _slip(workspace: Workspace, cycle: Cycle) -> str:
    """The guard cannot see what a program writes of its own accord."""
    present = snapshot.take(workspace.project)
    if not cycle.base or cycle.base.subject == present.subject:
        return ""
    if not (changed := judging.changed_since(workspace, cycle, present)):
        return ""
    named = workspace.redactor.text(", ".join(changed[:_FILES_NAMED]))
    return f"This turn was read-only, but files changed ({len(changed)}): {named}. Tell the user."
