"""Knowledge for a test to recall."""

import time

from agentix.activity import Origin
from agentix.code.anchors import Anchor
from agentix.memory import knowledge
from agentix.memory.finding import Draft, Finding, Kind, statement_id, title_of
from agentix.memory.rulings import Action, Actor, Ruling
from tests.support import passing_run


def add(repo, text, kind=Kind.NOTE, *, validated=True, paths=(), origin=None, at=None):
    origin = origin or (Origin.PERSON if validated else Origin.AGENT)
    draft = Draft(kind, title_of(text), text, origin, tuple(map(Anchor, paths)))
    finding = Finding(statement_id(kind, text), draft, "test", at or time.time(), validated)
    with repo.store.transaction():
        knowledge.record(repo.store, finding)
    return finding.node_id


def rule_on(repo, id, action):
    with repo.store.transaction():
        knowledge.rule(repo.store, id, Ruling(action, Actor.PERSON, time.time()))
    return id


def pin(repo, id):
    return rule_on(repo, id, Action.PIN)


def learn_a_variant(repo):
    output = "sh: 1: py.test: not found"
    missing = {"type": "command", "command": "py.test -q", "exit_code": 127, "output": output}
    repo.capture(missing, passing_run("python -m pytest -q"))
    repo.drain()


def titles(repo, *arguments):
    return [hit["title"] for hit in repo.ask("recall", *arguments)["items"]]
