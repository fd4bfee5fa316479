"""Writing knowledge. Every function here needs a transaction.

A node is a function of its occurrences and the rulings on it, so their order does not matter.
"""

import json
import time
from collections import defaultdict
from typing import NamedTuple

from agentix.memory import holds, rulings
from agentix.memory.finding import (
    FIRST_HAND,
    Artifact,
    Cited,
    Draft,
    Finding,
    State,
    load_draft,
    text_hash,
)
from agentix.memory.rulings import Ruling, Standing
from agentix.store import meta
from agentix.store.connection import Store

REVISION = "revision"

_VALIDATED = 2  # The weight above first-hand words (1) and hearsay (0).
_WEIGHTS = range(_VALIDATED + 1)
_ONE = "node_id = ? AND source = ?"
_EARLIEST = "SELECT " + ", ".join(
    f"(SELECT min(at) FROM occurrence WHERE node_id = ? AND weight = {n})" for n in _WEIGHTS
)
_DERIVED = (
    "kind state origin title text ref created_at updated_at pinned expires_at quarantine successor"
).split()
_UPSERT = (
    f"INSERT INTO node (id, occurrences, {', '.join(_DERIVED)}) "
    f"VALUES (?, ?{', ?' * len(_DERIVED)}) "
    "ON CONFLICT (id) DO UPDATE SET occurrences = node.occurrences + excluded.occurrences, "
    + ", ".join(f"{column} = excluded.{column}" for column in _DERIVED)
)


class _Lead(NamedTuple):
    draft: Draft
    at: float
    validated: bool


def record(store: Store, finding: Finding) -> bool:
    """Add an occurrence, or correct the one from the same source. False if it was purged."""
    id, source = key = finding.node_id, finding.source
    draft = _without_secrets(finding.draft)
    if is_purged(store, id, draft.text):
        return False
    weight = _VALIDATED if finding.validated else int(draft.origin in FIRST_HAND)
    # Imports bring nodes by the hundred thousand, and a new one has no past to look up.
    is_new = not store.value("SELECT 1 FROM node_change WHERE node_id = ?", id)
    known = not is_new and _erase(store, *key)
    store.run(
        "INSERT INTO occurrence (node_id, source, validated, weight, at, draft) "
        "VALUES (?, ?, ?, ?, ?, ?)",
        *(id, source, int(finding.validated), weight, finding.at, json.dumps(draft)),
    )
    if finding.signatures:
        store.run_many(
            "INSERT INTO signature (node_id, source, signature) VALUES (?, ?, ?)",
            [(*key, signature) for signature in set(finding.signatures)],
        )
    for position, (role, activity_id, artifact, subject) in enumerate(finding.citations):
        store.run(
            "INSERT INTO citation (node_id, source, position, role, activity_id, evidence_id, "
            "subject) VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(*key, position, role, activity_id, artifact and holds.keep(store, artifact), subject),
        )
    if is_new:
        touch(store, id)
        _write(store, id, _Lead(draft, finding.at, finding.validated), Standing(), finding.at, 1)
    elif heir := settle(store, id, added=0 if known else 1).merged_into:
        _pass_on(store, finding, heir)
    return True


def retract(store: Store, node_id: str, source: str) -> None:
    """Take back an occurrence that a late activity has disproved.

    It stands if a purge has emptied one of its sources, as the rules no longer see what it saw.
    """
    sql = f"SELECT activity_id FROM citation WHERE {_ONE} AND activity_id IS NOT NULL"
    if not any(is_emptied(store, id) for (id,) in store.rows(sql, node_id, source)):
        withdraw(store, node_id, source)


def withdraw(store: Store, node_id: str, source: str) -> None:
    if _erase(store, node_id, source) and (heir := settle(store, node_id, added=-1).merged_into):
        withdraw(store, heir, merged_source(node_id, source))


def rule(store: Store, node_id: str, ruling: Ruling) -> None:
    """Log a ruling and give it effect. A merged node's occurrences count for its heir."""
    before = rulings.standing(rulings.of(store, node_id)).merged_into
    rulings.append(store, node_id, ruling)
    if (after := settle(store, node_id).merged_into) == before:
        return
    for finding in occurrences(store, node_id):
        if before:
            withdraw(store, before, merged_source(node_id, finding.source))
        if after:
            _pass_on(store, finding, after)


def count_trial(store: Store, node_id: str, source: str, *, helped: bool, at: float) -> bool:
    """The node helped or harmed. Each source counts once, by its latest word.

    False if there is no such node.
    """
    if not store.value("SELECT 1 FROM node WHERE id = ?", node_id):
        return False
    if store.run(
        "INSERT INTO trial (node_id, source, helped, at) VALUES (?, ?, ?, ?) "
        "ON CONFLICT (node_id, source) DO UPDATE SET helped = excluded.helped, at = excluded.at "
        "WHERE excluded.at > trial.at "
        "OR (excluded.at = trial.at AND excluded.helped <> trial.helped)",
        *(node_id, source, int(helped), at),
    ):
        _count(store, node_id)
        touch(store, node_id)
    return True


def is_purged(store: Store, node_id: str, text: str) -> bool:
    return bool(store.value("SELECT 1 FROM purged WHERE hash IN (?, ?)", node_id, text_hash(text)))


def emptied(activity_id: int) -> str:
    """The entry in `purged` of an activity whose content is gone."""
    return f"activity:{activity_id}"


def is_emptied(store: Store, activity_id: int) -> bool:
    return bool(store.value("SELECT 1 FROM purged WHERE hash = ?", emptied(activity_id)))


def merged_source(node_id: str, source: str) -> str:
    return f"merged:{node_id}:{source}"


def occurrences(store: Store, node_id: str) -> list[Finding]:
    """A node's occurrences as they were recorded, oldest first. Needs no transaction."""
    citations, signatures = defaultdict(list), defaultdict(list)
    for source, role, activity_id, kind, content, subject in store.rows(
        "SELECT source, role, activity_id, kind, content, subject FROM citation "
        "LEFT JOIN evidence ON evidence.id = evidence_id WHERE node_id = ? ORDER BY position",
        node_id,
    ):
        artifact = None if content is None else Artifact(kind, content)
        citations[source].append(Cited(role, activity_id, artifact, subject))
    sql = "SELECT source, signature FROM signature WHERE node_id = ? ORDER BY signature"
    for source, signature in store.rows(sql, node_id):
        signatures[source].append(signature)
    sql = (
        "SELECT source, at, validated, draft FROM occurrence WHERE node_id = ? ORDER BY at, source"
    )
    return [
        Finding(node_id, load_draft(draft), source, at, validated == 1)._replace(
            citations=tuple(citations[source]), signatures=tuple(signatures[source])
        )
        for source, at, validated, draft in store.rows(sql, node_id)
    ]


def touch(store: Store, node_id: str) -> None:
    """Tell the caches that follow the store."""
    store.run(
        "INSERT INTO node_change (node_id, revision) VALUES (?, ?) "
        "ON CONFLICT (node_id) DO UPDATE SET revision = excluded.revision",
        *(node_id, meta.advance(store, REVISION)),
    )


def settle(store: Store, id: str, *, added: int = 0) -> Standing:
    """Compute a node's row again. Gives what its rulings add up to."""
    touch(store, id)
    store.run("DELETE FROM anchor WHERE node_id = ?", id)
    standing = rulings.standing(rulings.of(store, id))
    if (lead := _lead(store, id, standing)) is None:
        store.run("DELETE FROM node WHERE id = ?", id)
        return standing
    firsts = store.rows(_EARLIEST, *(id for _ in _WEIGHTS))[0]
    created_at = min(first for first in (*firsts, lead.at) if first is not None)
    _write(store, id, lead, standing, created_at, added)
    # A node that was retracted and is learned again has its record still.
    if added > 0 and store.value("SELECT 1 FROM trial WHERE node_id = ? LIMIT 1", id):
        _count(store, id)
    return standing


def _write(
    store: Store, id: str, lead: _Lead, standing: Standing, created_at: float, added: int
) -> None:
    draft, at, validated = lead
    own_expiry = None if standing.pinned else draft.expires_at
    expires_at = standing.expiry.expires_at if standing.expiry else own_expiry
    state = State.VALIDATED if validated else State.PROPOSED
    if standing.ended or (expires_at is not None and expires_at <= time.time()):
        state = State.OBSOLETE
    store.run(
        _UPSERT,
        *(id, added, draft.kind, state, draft.origin, draft.title, draft.text, draft.ref),
        *(created_at, at, int(standing.pinned), expires_at, _quarantine(draft, standing)),
        standing.ended.other if standing.ended else None,
    )
    if draft.anchors:
        store.run_many(
            "INSERT INTO anchor (node_id, path, symbol, hash) VALUES (?, ?, ?, ?) "
            "ON CONFLICT DO NOTHING",
            [(id, *anchor) for anchor in draft.anchors],
        )


def _lead(store: Store, id: str, standing: Standing) -> _Lead | None:
    """The latest validated content leads, so an agent's repeating a node cannot alter it."""
    row = store.row(
        "SELECT draft, at, validated FROM occurrence WHERE node_id = ? "
        "ORDER BY weight DESC, at DESC, draft DESC LIMIT 1",
        id,
    )
    vouched = standing.vouched
    if vouched and vouched.draft and not (row and row[2] and row[1] > vouched.at):
        draft, at, validated = vouched.draft, vouched.at, True
    elif row:
        draft, at, validated = load_draft(row[0]), row[1], row[2] == 1
    else:
        return None
    if edited := standing.edited:  # Newer evidence may move the anchors, but not the words.
        draft = draft._replace(title=edited.title, text=edited.text)
    return _Lead(draft, at, validated)


def _quarantine(draft: Draft, standing: Standing) -> str:
    from agentix.privacy import hazards

    seen = standing.vouched and standing.vouched.draft
    if standing.quarantine or (seen and (seen.title, seen.text) == (draft.title, draft.text)):
        return standing.quarantine
    shown = (draft.text, draft.title, draft.ref or "", *(anchor.path for anchor in draft.anchors))
    return hazards.kinds("\n".join(shown))


def _without_secrets(draft: Draft) -> Draft:
    """Writers redact by the project's settings. This stops what one of them lets through."""
    from agentix.privacy.redactor import built_in

    text = built_in().text(draft.text)
    # A title that is only the text's start may end inside a redaction mark.
    if text == draft.text and text.startswith(draft.title.rstrip("…")):
        return draft
    return draft._replace(title=built_in().text(draft.title), text=text)


def _pass_on(store: Store, finding: Finding, heir: str) -> None:
    """A merge vouches for the heir, so these unvalidated copies never change its words."""
    if merged_source(heir, "") not in finding.source:  # Imported rulings could form a circle.
        source = merged_source(finding.node_id, finding.source)
        record(store, finding._replace(node_id=heir, source=source, validated=False))


def _count(store: Store, id: str) -> None:
    tally = "(SELECT count(*) FROM trial WHERE node_id = node.id AND trial.helped = {})"
    store.run(
        f"UPDATE node SET helped = {tally.format(1)}, harmed = {tally.format(0)} WHERE id = ?", id
    )


def _erase(store: Store, node_id: str, source: str) -> bool:
    if not store.run(f"DELETE FROM occurrence WHERE {_ONE}", node_id, source):
        return False
    store.run(f"DELETE FROM signature WHERE {_ONE}", node_id, source)
    store.run(f"DELETE FROM citation WHERE {_ONE}", node_id, source)
    return True
