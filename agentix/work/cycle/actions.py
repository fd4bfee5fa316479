"""What an agent does inside a cycle, from a shell or over MCP. These may write the store."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from agentix.capture import snapshot
from agentix.checks.result import Verdict
from agentix.errors import BadInput, Refused, Status
from agentix.gates import ledger
from agentix.memory.finding import Kind
from agentix.memory.remember import remember
from agentix.work.board import claims, planning, proof, reading, subjects, texts, waiting
from agentix.work.board.model import Claim, Draft
from agentix.work.cycle import filing, judging, opening, receipts, state, steps, turns
from agentix.work.cycle.model import LENSES, MAX_LESSONS, Cycle, Mode, Phase, Review
from agentix.work.effort.factors import Factor
from agentix.work.tier import Tier
from agentix.workspace import Workspace

_MAX_REVIEW = 4000


class Said(NamedTuple):
    id: str
    phase: Phase
    text: str
    status: Status = Status.OK


def get(workspace: Workspace, id: str = "") -> Cycle:
    """One that is open, or by its id any."""
    if cycle := state.find(workspace.project, id) or filing.get(workspace.store, id):
        return cycle
    what = f"There is no cycle {id!r}." if id else "No cycle is open here."
    raise BadInput(f"{what} The user opens one with a prompt that starts with `aa:` or `audit:`.")


def show(workspace: Workspace, id: str = "") -> Said:
    """The steps and the brief while it is open, and afterwards the receipt."""
    if (cycle := get(workspace, id)).phase is not Phase.OPEN:
        return Said(cycle.id, cycle.phase, receipts.text(cycle))
    return Said(
        cycle.id, cycle.phase, opening.Opened(cycle, opening.brief_for(workspace, cycle)).text
    )


def review(workspace: Workspace, lens: str, findings: str, id: str = "") -> Said:
    findings = texts.required(workspace, "review", findings, most=_MAX_REVIEW)
    subject = snapshot.take(workspace.project).subject
    with _opened(workspace, id, Mode.TASK, Mode.AUDIT) as cycle:
        known = cycle.plan if cycle.mode is Mode.AUDIT else tuple(LENSES)
        if lens not in known:
            raise BadInput(f"{lens!r} is not one of {', '.join(known)}.")
        cycle = _save(
            workspace, cycle._replace(reviews={**cycle.reviews, lens: Review(subject, findings)})
        )
    left = ", ".join(judging.unreviewed(cycle, subject)) or "none"
    return Said(cycle.id, cycle.phase, f"Noted. Reviews left: {left}.")


def lesson(workspace: Workspace, text: str, paths: Sequence[str] = (), id: str = "") -> Said:
    """It is only proposed, like all that an agent says."""
    with _opened(workspace, id, Mode.TASK) as cycle:
        if len(cycle.lessons) >= MAX_LESSONS:
            raise Refused(f"{cycle.id} has its {MAX_LESSONS} lessons. Nothing was added.")
        node = remember(workspace, text, kind=Kind.LESSON, targets=paths, by_person=False)
        _save(workspace, cycle._replace(lessons=tuple(dict.fromkeys([*cycle.lessons, node.id]))))
    return Said(cycle.id, cycle.phase, f"Lesson {node.id} is {node.state}.")


def raise_tier(workspace: Workspace, tier: Tier, id: str = "") -> Said:
    with _opened(workspace, id, Mode.TASK) as cycle:
        if tier.rank < cycle.tier.rank:
            raise Refused(f"{cycle.id} is {cycle.tier}. A tier can be raised, but not lowered.")
        cycle = _save(workspace, cycle._replace(tier=tier, reasons=("it was raised on request",)))
    return Said(cycle.id, cycle.phase, steps.of(cycle))


def close(workspace: Workspace, id: str = "") -> Said:
    """Only if the gates pass on the files as they are. In a sprint, the next task follows."""
    with _opened(workspace, id, Mode.TASK, Mode.AUDIT) as cycle:
        if corrections := _news(workspace, cycle):
            return Said(cycle.id, cycle.phase, corrections, Status.REFUSED)
        judge = judging.of_task if cycle.mode is Mode.TASK else judging.of_audit
        standing, now = judge(workspace, cycle), time.time()
        if passed := standing.verdict is Verdict.PASS:
            _require_its_own_check(workspace, cycle)
            cycle = standing.closed(now)
            text = receipts.text(cycle)
        else:
            cycle, text = turns.refused(standing, now)
        cycle = _save(workspace, cycle, turns.entries(standing))
        if passed and cycle.sprint:
            following = _next(workspace, cycle)
            return following._replace(text=f"{text}\n\n{following.text}")
    return Said(cycle.id, cycle.phase, text, Status.OK if passed else Status.REFUSED)


def start_sprint(workspace: Workspace, id: str = "") -> Said:
    """Put its tasks on their board, each after the one before, and claim the first."""
    with _opened(workspace, id, Mode.SPRINT) as sprint:
        with workspace.store.transaction():
            after: list[str] = []
            for number, task in enumerate(sprint.plan, 1):
                draft = Draft(f"{sprint.id}.{number}", receipts.title(task), task, after=after)
                draft = draft._replace(tier=Tier.LOW, board=sprint.sprint)  # Rated at its turn.
                after = [planning.add(workspace, draft, by=filing.owner(sprint)).id]
        sprint = state.save(workspace.project, sprint.ended(Phase.DONE, time.time()))
        return _next(workspace, sprint)


@contextmanager
def _opened(workspace: Workspace, id: str, *modes: Mode) -> Iterator[Cycle]:
    found = get(workspace, id)
    path = state.path_of(workspace.project, found)
    with state.locked(workspace.project, path):
        cycle = state.load(path)
        if not cycle or (cycle.id, cycle.phase) != (found.id, Phase.OPEN):
            raise Refused(f"{found.id} is not open. See `agentix cycle show --id {found.id}`.")
        if cycle.worktree != workspace.project.worktree:
            raise Refused(f"{cycle.id} belongs to another worktree.")
        if cycle.mode not in modes:
            raise Refused(f"{cycle.id} is in {cycle.mode} mode, which has no such step.")
        yield cycle


def _save(
    workspace: Workspace,
    cycle: Cycle,
    entries: Sequence[ledger.Entry] = (),
    token: int | None = None,
) -> Cycle:
    """The board goes first: what it refuses has not happened."""
    with workspace.store.transaction():
        filing.file(workspace, cycle._replace(revision=cycle.revision + 1), token)
        for entry in entries:
            ledger.write(workspace, entry._replace(host=cycle.host, session=cycle.session))
    return state.save(workspace.project, cycle)


def _require_its_own_check(workspace: Workspace, cycle: Cycle) -> None:
    """A board's task may have a verify command."""
    if cycle.sprint and (task := reading.get(workspace.store, cycle.board_task)).verify:
        proof.require(workspace, task, task.paths, subjects.present(workspace.project, task.paths))


def _news(workspace: Workspace, cycle: Cycle) -> str:
    """Corrections from the board that this conversation has not been given."""
    if not filing.has_news(workspace.store, cycle):
        return ""
    with workspace.store.transaction():
        claim = claims.renew(workspace, filing.claimed(workspace, cycle))
    return "\n".join([f"{cycle.id} cannot close yet.", *_corrections(claim)])


def _corrections(claim: Claim) -> list[str]:
    return [
        f"Correction from {note.author or 'the board'}: {note.text}" for note in claim.corrections
    ]


def _next(workspace: Workspace, last: Cycle) -> Said:
    who = (last.host, last.session)
    claim = waiting.next_task(workspace, filing.owner(last), board=last.sprint, conversation=who)
    if not isinstance(claim, Claim) or claim.task is None:
        why = "" if isinstance(claim, Claim) else claim.reason
        again = f"If tasks wait for an approval, `aa: sprint {last.sprint}` goes on after it."
        return Said(last.id, last.phase, f"The sprint ends here. {why} {again}")
    task = claim.task
    words = (
        task.objective
        if task.objective.startswith(task.title)
        else f"{task.title}\n{task.objective}"
    )
    cycle = Cycle(
        f"aa-{os.urandom(4).hex()}", Mode.TASK, words.strip(), *who, last.worktree, time.time()
    )
    cycle = cycle._replace(board_task=task.id, sprint=last.sprint)
    opened = opening.begin(workspace, cycle, task.paths, Factor(task.tier, "the board says so"))
    cycle = _save(workspace, opened.cycle, token=claim.token)
    lines = [*_corrections(claim), f"Task {task.id}: {cycle.task}"]
    lines += [f"Acceptance: {task.acceptance}"] * bool(task.acceptance)
    lines += [f"Before closing, run `agentix task verify {task.id}`."] * bool(task.verify)
    return Said(cycle.id, cycle.phase, "\n".join([*lines, opened.text]))
