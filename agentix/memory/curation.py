"""The work that keeps knowledge true."""

import time
from contextlib import closing
from typing import NamedTuple

from agentix.capture.readers import Readers
from agentix.memory import knowledge, outcomes, playbook, rebuild
from agentix.memory.finding import STATED
from agentix.memory.rulings import Action, Actor, Ruling
from agentix.memory.similar import SimilarIndex
from agentix.queue.job import Effect, Task
from agentix.store.connection import Store, marks
from agentix.workspace import Workspace


class Tended(NamedTuple):
    expired: list[str]
    harmful: list[str]
    surplus: list[str]


def tend_now(workspace: Workspace) -> Tended:
    judged = list(outcomes.outcomes(workspace.store))
    with workspace.store.transaction():
        return _tend(workspace, workspace.store, judged)


def tend(workspace: Workspace) -> Effect:
    """The job."""
    with closing(SimilarIndex(workspace)) as index:
        index.catch_up()
    if workspace.settings_error:
        return lambda _: "nothing retired: the broken config may ask to keep more"

    judged = list(outcomes.outcomes(workspace.store))

    def write(store: Store) -> str:
        done = _tend(workspace, store, judged)._asdict()
        return ", ".join(f"{len(ids)} {name}" for name, ids in done.items())

    return write


def _tend(workspace: Workspace, store: Store, judged: list[outcomes.Outcome]) -> Tended:
    for id, source, helped, at in judged:
        knowledge.count_trial(store, id, source, helped=helped, at=at)
    limits, now = workspace.settings.memory, time.time()
    due = "SELECT id FROM node WHERE expires_at <= ? AND state <> 'obsolete'"
    expired = [id for (id,) in store.rows(due, now)]
    for id in expired:
        knowledge.rule(store, id, Ruling(Action.LAPSE, Actor.UPKEEP, now, "it expired"))
    _drop_lapsed(store, before=now - workspace.settings.retention.activity_days * 86400)
    return Tended(
        expired,
        playbook.retire_harmful(store, min_trials=limits.min_trials),
        playbook.retire_surplus(store, max_lessons=limits.max_lessons),
    )


def _drop_lapsed(store: Store, *, before: float) -> None:
    """Old handoffs and the like would pile up, and keep the activities that they cite for ever."""
    for (id,) in store.rows(
        f"SELECT id FROM node WHERE expires_at < ? AND kind NOT IN ({marks(STATED)}) "
        "AND origin <> 'person' "
        "AND NOT EXISTS (SELECT 1 FROM ruling WHERE node_id = node.id AND actor = 'person')",
        *(before, *STATED),
    ):
        for (source,) in store.rows("SELECT source FROM occurrence WHERE node_id = ?", id):
            knowledge.withdraw(store, id, source)
        store.run("DELETE FROM ruling WHERE node_id = ? AND action = 'lapse'", id)


TASKS = (Task(playbook.TEND, tend, 15), Task(rebuild.REBUILD, rebuild.replay))
READERS: Readers = {}
