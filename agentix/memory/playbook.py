"""Lessons, feedback on knowledge, and retiring what does not earn its place."""

import re
import time
from typing import NamedTuple

from agentix.errors import Refused
from agentix.memory import knowledge, nodes, rulings
from agentix.memory.finding import State
from agentix.memory.rulings import Action, Actor, Ruling
from agentix.queue import producer
from agentix.queue.job import Kind, Priority
from agentix.results import Page
from agentix.store.connection import Store
from agentix.workspace import Workspace

TEND = Kind("tend_knowledge", timeout=1800, long=True)

_TRIED = f"{nodes.IN_USE} AND harmed > 0 AND helped + harmed >= ?"
# Gates read validated rules and values, so an agent's complaints must not be able to remove one.
PROTECTED = "(pinned = 1 OR (state = 'validated' AND kind IN ('rule', 'value')))"

_LESSONS = f"kind = 'lesson' AND {nodes.IN_USE}"
# An agent's proposals cannot crowd out what a person vouched for or brought back.
_MOST_USEFUL_FIRST = (
    "ORDER BY pinned DESC, "
    "CASE WHEN id IN (SELECT node_id FROM ruling WHERE action = 'restore') THEN 0 "
    "WHEN state = 'validated' THEN 1 ELSE 2 END, "
    "(helped + 1.0) / (helped + harmed + 2) DESC, updated_at DESC, id"
)


class Lesson(NamedTuple):
    """Kept as one text, so that search, briefs, `edit` and `export` all have its three parts."""

    advice: str
    trigger: str = ""
    test: str = ""  # A command, or the name of a test.

    @property
    def text(self) -> str:
        parts = {"When": self.trigger, "Test": self.test}
        lines = (f"\n{name}: {' '.join(v.split())}" for name, v in parts.items() if v.strip())
        return self.advice.strip() and self.advice.strip() + "".join(lines)


class Entry(NamedTuple):
    id: str
    state: State
    pinned: bool
    helped: int
    harmed: int
    advice: str
    trigger: str
    test: str


class Tally(NamedTuple):
    id: str
    helped: int
    harmed: int


def lesson(text: str) -> Lesson:
    parts = re.fullmatch(r"((?s:.*?))(?:\nWhen: (.*))?(?:\nTest: (.*))?", text)
    return Lesson(*parts.groups("")) if parts else Lesson(text)


def lessons(workspace: Workspace, *, limit: int, offset: int = 0) -> Page[Entry]:
    """The playbook, the most useful lesson first."""
    store = workspace.store
    current = f"FROM node WHERE {_LESSONS} AND {nodes.UNEXPIRED}"
    sql = f"SELECT id {current} {_MOST_USEFUL_FIRST} LIMIT ? OFFSET ?"
    found = nodes.load(workspace, [id for (id,) in store.rows(sql, time.time(), limit, offset)])
    items = [Entry(n.id, n.state, n.pinned, n.helped, n.harmed, *lesson(n.text)) for n in found]
    return Page(items, store.value(f"SELECT count(*) {current}", time.time()), offset)


def feedback(workspace: Workspace, id: str, *, helped: bool, by_person: bool) -> Tally:
    """An agent's word counts once for its conversation, and a person's once a day."""
    store, now = workspace.store, time.time()
    node = nodes.one(workspace, id)
    if node.state is State.OBSOLETE:
        raise Refused(f"{node.id} is obsolete already, so it takes no feedback.")
    source = f"{'person' if by_person else 'agent'}:{time.strftime('%F', time.gmtime(now))}"
    # Neither a shell nor MCP says which conversation calls. It is the one that was heard last.
    latest = "SELECT host, session FROM activity WHERE worktree = ? AND received_at > ?"
    if not by_person and (
        row := store.row(
            f"{latest} AND id > (SELECT max(id) FROM activity) - 1000 ORDER BY id DESC LIMIT 1",
            *(workspace.project.worktree, now - 86400),
        )
    ):
        source = conversation_source(*row)
    with store.transaction():
        knowledge.count_trial(store, node.id, source, helped=helped, at=now)
        request_upkeep(store)
    return Tally(*store.rows("SELECT id, helped, harmed FROM node WHERE id = ?", node.id)[0])


def conversation_source(host: str, session: str) -> str:
    """Outcome and feedback share it, so that one conversation is one trial."""
    return f"session:{host}:{session}"


def request_upkeep(store: Store) -> None:
    producer.enqueue(store, TEND, priority=Priority.BULK, key="[]")


def retire_harmful(store: Store, *, min_trials: int) -> list[str]:
    retired = []
    for id, why in harmful(store, f"NOT {PROTECTED}", min_trials=min_trials):
        knowledge.rule(store, id, Ruling(Action.RETIRE, Actor.UPKEEP, time.time(), why))
        retired.append(id)
    return retired


def harmful(store: Store, condition: str, *, min_trials: int) -> list[tuple[str, str]]:
    """Ids with their record. Trials from before a person's last word for a node do not count."""
    found, tried = [], "SELECT node_id FROM trial"
    sql = f"SELECT id FROM node WHERE id IN ({tried}) AND {_TRIED} AND {condition} ORDER BY id"
    for (id,) in store.rows(sql, min_trials):
        pardons = (r.at for r in rulings.of(store, id) if r.draft or r.action is Action.RESTORE)
        sql = "SELECT count(*), sum(helped) FROM trial WHERE node_id = ? AND at > ?"
        trials, helped = store.rows(sql, id, max(pardons, default=0))[0]
        if trials >= min_trials and trials >= 2 * helped:
            found.append((id, f"harmed {trials - helped} times and helped {helped}"))
    return found


def retire_surplus(store: Store, *, max_lessons: int) -> list[str]:
    rows = store.rows(
        f"SELECT id, pinned, helped, harmed FROM node WHERE {_LESSONS} {_MOST_USEFUL_FIRST}"
    )
    retired = []
    for id, pinned, helped, harmed in rows[max_lessons:]:
        if not pinned:
            why = f"not among the best {max_lessons} lessons: helped {helped}, harmed {harmed}"
            knowledge.rule(store, id, Ruling(Action.RETIRE, Actor.UPKEEP, time.time(), why))
            retired.append(id)
    return retired
