"""Looking through stored knowledge with today's detectors and the project's privacy settings."""

import time
from typing import NamedTuple

from agentix.memory import knowledge, rulings
from agentix.memory.rulings import Action, Actor, Ruling
from agentix.privacy import hazards
from agentix.store.connection import Store
from agentix.workspace import Workspace

_NODES_PER_QUERY = 2000
_SECRET = "secret"


class Suspicion(NamedTuple):
    id: str
    found: str
    new: bool  # This scan quarantined it.


class Scanned(NamedTuple):
    scanned: int
    items: list[Suspicion]
    total: int


def scan(workspace: Workspace, *, limit: int) -> Scanned:
    """Quarantine what is found, and list all that is in quarantine, the new first."""
    store, redact = workspace.store, workspace.redactor.text
    sql = "SELECT id, title, text, quarantine, state FROM node WHERE id > ? ORDER BY id LIMIT ?"
    found, scanned, last = [], 0, ""
    while rows := store.rows(sql, last, _NODES_PER_QUERY):
        scanned, last = scanned + len(rows), rows[-1][0]
        for id, title, text, quarantine, state in rows:
            shown = text if text.startswith(title.rstrip("…")) else f"{title}\n{text}"
            secret = _SECRET if redact(shown) != shown else ""
            why = ", ".join(filter(None, [hazards.kinds(shown), secret]))
            if why and not quarantine and not _is_cleared(store, id, text, secret=bool(secret)):
                with store.transaction():
                    knowledge.rule(
                        store, id, Ruling(Action.QUARANTINE, Actor.SCAN, time.time(), why)
                    )
                found.append(Suspicion(id, why, new=True))
            elif quarantine and state != "obsolete":
                found.append(Suspicion(id, quarantine, new=False))
    found.sort(key=lambda each: not each.new)
    return Scanned(scanned, found[:limit], len(found))


def _is_cleared(store: Store, id: str, text: str, *, secret: bool) -> bool:
    """A person has vouched for these very words; for a secret, after being told of it."""
    log = rulings.of(store, id)
    vouched = rulings.standing(log).vouched
    told = any(r.action is Action.QUARANTINE and _SECRET in r.reason for r in log)
    return bool(vouched and vouched.draft and vouched.draft.text == text and (told or not secret))
