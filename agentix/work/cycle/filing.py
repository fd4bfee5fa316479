"""Bringing the store and the board up to a cycle's state.

A hook spools the whole state, so whichever revision is the latest decides, in any order.
"""

import contextlib
import copy
from itertools import chain

from agentix.activity import Activity, Origin, Type
from agentix.errors import BadInput, Refused
from agentix.gates import pending
from agentix.queue.job import Effect
from agentix.results import Page
from agentix.store.connection import Store
from agentix.work.board import claims, notes, planning, reading, review, subjects
from agentix.work.board.model import Draft, State, Task
from agentix.work.cycle import model, receipts
from agentix.work.cycle.model import Cycle, Mode, Phase
from agentix.work.cycle.receipts import Receipt
from agentix.work.effort import predictions
from agentix.work.leases import holders, tenures
from agentix.workspace import Workspace

BOARD = "aa"  # Not the main one, whose ready tasks any agent may take.
_KEPT = 1000
_MAX_OBJECTIVE = 4000


def owner(cycle: Cycle) -> str:
    return holders.name_of(cycle.host, cycle.session)


def as_record(cycle: Cycle, cause: Activity) -> Activity:
    return Activity(
        *(cause.host, cause.session, f"{cycle.id}:{cycle.revision}", Type.VERDICT),
        *(cause.at, cause.worktree),
        text=f"{cycle.id}: {cycle.phase}",
        arguments={"cycle": _body(cycle)},
    )


def read(workspace: Workspace, record: Activity) -> Effect | None:
    if not (body := _sent_in(record)):
        return None
    cycle = model.loads(body)

    def write(store: Store) -> str:
        if _keep(store, cycle) and cycle.board_task:
            try:
                _move_on_the_board(_in_its_worktree(workspace, cycle), cycle)
            except (BadInput, Refused) as error:  # Somebody has moved the task, or shut its board.
                return f"{cycle.id} {cycle.phase}, but not on the board: {error}"
        return f"{cycle.id} {cycle.phase}"

    return write


def file(workspace: Workspace, cycle: Cycle, token: int | None = None) -> None:
    """In a transaction, for a caller that can write. If the board refuses, that is raised."""
    _keep(workspace.store, cycle)
    if token:
        workspace.store.run("UPDATE cycle SET token = ? WHERE id = ?", token, cycle.id)
    if cycle.board_task:
        _move_on_the_board(workspace, cycle)


def token_of(store: Store, cycle: Cycle) -> int | None:
    """If its claim is still held."""
    token = store.value("SELECT token FROM cycle WHERE id = ?", cycle.id)
    tenure = tenures.find(store, token) if token else None
    return tenure.token if tenure and tenure.live else None


def has_news(store: Store, cycle: Cycle) -> bool:
    """Whether the board has a correction that this conversation has not been given."""
    return notes.has_news(store, cycle.board_task, token_of(store, cycle) or -1)


def get(store: Store, id: str) -> Cycle | None:
    body = store.value("SELECT body FROM cycle WHERE id = ?", id) if id.isprintable() else None
    return model.loads(body) if body else None


def listed(workspace: Workspace, *, limit: int, offset: int = 0) -> Page[Receipt]:
    """The latest first, with the states that no worker has filed yet."""
    sent = chain(
        pending.spooled(workspace.project, "cycle", whole=True),
        pending.unobserved(workspace.store, Type.VERDICT),
    )
    bodies = [*filter(None, map(_sent_in, sent))]
    bodies += [body for (body,) in workspace.store.rows("SELECT body FROM cycle")]
    latest = {each.id: each for each in sorted(map(model.loads, bodies), key=lambda c: c.revision)}
    found = sorted(latest.values(), key=lambda each: (-each.opened_at, each.id))
    return Page([receipts.of(each) for each in found[offset : offset + limit]], len(found), offset)


def _sent_in(record: Activity) -> str:
    ours = (record.type, record.origin) == (Type.VERDICT, Origin.HOOK)
    return str(record.arguments.get("cycle", "")) if ours else ""


def _body(cycle: Cycle) -> str:
    return model.dumps(cycle._replace(base=None, last_stop=()))


def _keep(store: Store, cycle: Cycle) -> bool:
    """False if a later revision is there."""
    if not store.value(
        "INSERT INTO cycle (id, revision, at, body) VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE "
        "SET revision = excluded.revision, body = excluded.body "
        "WHERE cycle.revision < excluded.revision RETURNING id",
        *(cycle.id, cycle.revision, cycle.opened_at, _body(cycle)),
    ):
        return False
    oldest = "SELECT at FROM cycle ORDER BY at DESC LIMIT 1 OFFSET ?"
    store.run(f"DELETE FROM cycle WHERE at <= ({oldest})", _KEPT)
    if cycle.mode is Mode.TASK:
        predicted = (receipts.title(cycle.task), cycle.predicted, cycle.worktree, cycle.opened_at)
        predictions.keep(store, predictions.Prediction(cycle.id, *predicted))
    return True


def _in_its_worktree(workspace: Workspace, cycle: Cycle) -> Workspace:
    """A worker serves all worktrees. The copy shares its store, and so its transaction."""
    there = copy.copy(workspace)
    there.project = subjects.place(workspace.project, cycle.worktree)
    return there


def _move_on_the_board(workspace: Workspace, cycle: Cycle) -> None:
    store, id, by = workspace.store, cycle.board_task, owner(cycle)
    task = reading.find(store, id) or _added(workspace, cycle)
    if cycle.tier.rank > task.tier.rank:
        planning.raise_tier(workspace, id, cycle.tier, by=by)
    token = claimed(workspace, cycle)
    if cycle.phase is Phase.OPEN:
        tenures.prolong(workspace, tenures.current(store, token), None)
    elif cycle.phase is Phase.BLOCKED:
        claims.block(workspace, id, cycle.note, token=token)
    elif cycle.phase is Phase.CANCELLED:
        claims.release(workspace, token, id, reason=cycle.note)
        if not cycle.sprint:
            planning.archive(workspace, id, by=by)
    else:
        _hand_in(workspace, cycle, token)
    if cycle.phase is not Phase.OPEN and not cycle.sprint:
        # The claim began when a worker got to it, and ran on while the agent waited.
        store.run("UPDATE task SET worked = ? WHERE id = ?", cycle.worked, id)


def _added(workspace: Workspace, cycle: Cycle) -> Task:
    draft = Draft(cycle.board_task, receipts.title(cycle.task), cycle.task[:_MAX_OBJECTIVE])
    return planning.add(workspace, draft._replace(tier=cycle.tier, board=BOARD), by=owner(cycle))


def claimed(workspace: Workspace, cycle: Cycle) -> int:
    """Again, where the claim ran out or the user went on with a blocked task."""
    if token := token_of(workspace.store, cycle):
        return token
    task = reading.get(workspace.store, cycle.board_task)
    if task.state is State.BLOCKED and (cycle.resumed or not cycle.sprint):
        planning.retry(workspace, task.id, by=owner(cycle))
    conversation = (cycle.host, cycle.session)
    token = claims.claim(workspace, task.id, owner(cycle), conversation=conversation).token
    workspace.store.run("UPDATE cycle SET token = ? WHERE id = ?", token, cycle.id)
    return token


def _hand_in(workspace: Workspace, cycle: Cycle, token: int) -> None:
    from agentix.memory import holds
    from agentix.memory.finding import Artifact

    # This ties an approval to the changed files. If one is leased, it is tied to the whole tree.
    with contextlib.suppress(BadInput, Refused):
        claims.extend(workspace, token, cycle.changed)
    evidence = holds.keep(workspace.store, Artifact("receipt", receipts.text(cycle)))
    review.close_by_gates(workspace, cycle.board_task, token, cycle.subject, evidence=evidence)
