"""Erasing a node for good: its rows, its sources, and every quotation of it in the state folder.

Stop the service first, since a worker may hold the text and write it again.
"""

import secrets
import time
from collections.abc import Sequence
from typing import NamedTuple

from agentix.capture import ingest
from agentix.errors import Status
from agentix.memory import knowledge, nodes, residue, rulings, scrubbing
from agentix.memory.finding import STATED, Draft, Kind, State, statement_id, text_hash, wording
from agentix.memory.rulings import Action, Actor, Ruling
from agentix.memory.scrubbing import Scrubber
from agentix.store import meta
from agentix.store.connection import Store, marks
from agentix.workspace import Workspace


class Erased(NamedTuple):
    nodes: list[str]  # With those that say the same under another kind.
    activities: int  # Sources that were emptied.
    evidence: int
    quotations: int  # Other rows that the text was taken out of.


class Purged(NamedTuple):
    status: Status  # DEGRADED if something is `remaining`.
    id: str
    dry_run: bool
    erased: Erased
    searched: bool  # False for a text so common that only its own sources were erased.
    backups: list[str]  # They still hold it.
    remaining: list[str]  # Other files that still do.


class _Rehearsed(Exception):
    """Rolls a dry run back."""


def purge(workspace: Workspace, id: str, *, dry_run: bool = False) -> Purged:
    """Purging an id again finishes what was interrupted, and names the backups once more."""
    project, store = workspace.project, workspace.store
    id = nodes.resolve(store, id, or_purged=True)
    while not dry_run and ingest.ingest_spool(workspace):
        pass
    ids = _with_twins(store, id)
    drafts = [draft for each in ids for draft in _drafts(store, each)]
    texts = _texts(store, ids, drafts)
    scrubber = Scrubber(texts)
    try:
        with store.transaction():
            erased = _erase(store, ids, drafts, scrubber)
            if dry_run:
                raise _Rehearsed
    except _Rehearsed:
        remaining = []
    else:
        remaining = residue.clean_files(workspace, scrubber)
    backups = residue.backups_with(project, ids, scrubber)
    searched = not (texts and all(map(scrubbing.is_common, texts)))
    status = Status.DEGRADED if remaining else Status.OK
    return Purged(status, id, dry_run, erased, searched, backups, remaining)


def follow(workspace: Workspace, ids: list[str], drafts: list[Draft]) -> None:
    """Finish a teammate's purge in what only this machine can read."""
    store = workspace.store
    scrubber = Scrubber(_texts(store, ids, drafts))
    with store.transaction():
        quotations = residue.scrub_tables(store, scrubber)
        store.run_many(
            "INSERT INTO purged (hash) VALUES (?) ON CONFLICT DO NOTHING",
            [(knowledge.emptied(key["id"]),) for table, key in quotations if table == "activity"],
        )
    residue.clean_files(workspace, scrubber)


def _drafts(store: Store, id: str) -> list[Draft]:
    """Every wording that it has had, but not those of nodes that were merged into it."""
    own = (f.draft for f in knowledge.occurrences(store, id) if not f.source.startswith("merged:"))
    return list({*own, *(ruling.draft for ruling in rulings.of(store, id) if ruling.draft)})


def _with_twins(store: Store, id: str) -> list[str]:
    texts = {draft.text for draft in _drafts(store, id)}
    stated = {statement_id(kind, text) for kind in Kind for text in texts}
    same = (
        twin
        for twin, text in store.rows("SELECT id, text FROM node WHERE id <> ?", id)
        if twin in stated or text in texts
    )
    return [id, *same]


def _texts(store: Store, ids: list[str], drafts: list[Draft]) -> set[str]:
    """What to search for. Others quote a text whole, cut short, by its title or by the line."""
    stated = [draft for draft in drafts if draft.kind in STATED]
    learned = [draft for draft in drafts if draft.kind not in STATED]
    return _stated_parts(store, ids, stated) | _learned_parts(store, ids, learned)


def _stated_parts(store: Store, ids: list[str], drafts: list[Draft]) -> set[str]:
    """A statement that only has parts in common keeps them: it may be the corrected version."""
    wholes = {wording(draft.text) for draft in drafts}
    sql = (
        f"SELECT text, state FROM node WHERE kind IN ({marks(STATED)}) AND id NOT IN ({marks(ids)})"
    )
    rows = ((wording(text), state) for text, state in store.rows(sql, *STATED, *ids))
    others = [(text, state) for text, state in rows if not any(whole in text for whole in wholes)]
    said = "\n".join(text for text, _ in others)
    vouched = "\n".join(text for text, state in others if state == State.VALIDATED)
    found = set()
    for draft in drafts:
        lines = scrubbing.line_pieces([draft.title.rstrip("…"), *draft.text.split("\n")])
        found |= {p for p in (*scrubbing.pieces(draft.text), *lines) if wording(p) not in vouched}
        found |= {p for p in scrubbing.beginnings(draft.text) if wording(p) not in said}
    return found


def _learned_parts(store: Store, ids: list[str], drafts: list[Draft]) -> set[str]:
    """Not a diff's context, which is the project's code, nor lines that its like have too."""
    if not drafts:
        return set()
    own = (line for draft in drafts for line in (draft.title, *draft.text.split("\n")))
    lines = {_bare(line) for line in own if not line.startswith((" ", "@@", "---"))}
    sql = f"SELECT title, text FROM node WHERE kind = ? AND id NOT IN ({marks(ids)})"
    for title, text in store.rows(sql, drafts[0].kind, *ids):
        lines.difference_update(map(_bare, [title, *text.split("\n")]))
    wholes = (scrubbing.pieces(draft.text) for draft in drafts)
    return {*scrubbing.line_pieces(lines), *(whole[0] for whole in wholes if len(whole) == 1)}


def _bare(line: str) -> str:
    return line.lstrip("+-").strip()


def _erase(store: Store, ids: list[str], drafts: list[Draft], scrubber: Scrubber) -> Erased:
    mine = f"node_id IN ({marks(ids)})"
    cited = store.rows(
        f"SELECT activity_id, evidence_id FROM citation WHERE {mine} "
        "AND source NOT LIKE 'merged:%'",
        *ids,
    )
    sources = sorted({id for id, _ in cited if id is not None})
    evidence = sorted({(id,) for _, id in cited if id is not None})
    for id in ids:
        _erase_node(store, id)
    _empty(store, sources)
    store.run_many("DELETE FROM evidence WHERE id = ?", evidence)
    store.run_many("UPDATE citation SET evidence_id = NULL WHERE evidence_id = ?", evidence)
    # With the mark itself, so that nothing is learned from an activity that held only the text.
    hashes = {text_hash(text) for text in (scrubbing.MARK, *(draft.text for draft in drafts))}
    quotations = residue.scrub_tables(store, scrubber)
    altered = {*sources, *(key["id"] for table, key in quotations if table == "activity")}
    store.run_many(
        "INSERT INTO purged (hash) VALUES (?) ON CONFLICT DO NOTHING",
        [(each,) for each in (*ids, *hashes, *map(knowledge.emptied, altered))],
    )
    meta.put(store, meta.EPOCH, secrets.randbits(62))  # Every cache of the store starts again.
    return Erased(ids, len(sources), len(evidence), len(quotations))


def _erase_node(store: Store, id: str) -> None:
    copies = "SELECT node_id, source FROM occurrence WHERE source LIKE ?"
    for heir, source in store.rows(copies, knowledge.merged_source(id, "%")):
        knowledge.withdraw(store, heir, source)
    for table in ("occurrence", "signature", "citation", "ruling", "trial"):
        store.run(f"DELETE FROM {table} WHERE node_id = ?", id)
    knowledge.rule(store, id, Ruling(Action.PURGE, Actor.PERSON, time.time()))


def _empty(store: Store, ids: Sequence[int]) -> None:
    """The rows stay, so that an event which is sent again is still known as a duplicate."""
    for id in ids:
        for source in ingest.stored(store, [id]).values():
            left = source._replace(text="", command="", output="", old="", new="", arguments=None)
            body = ingest.body(store, left._replace(private=True))
            store.run("UPDATE activity SET body = ? WHERE id = ?", body, id)
            store.run("DELETE FROM blob WHERE id = ?", source.blob)
        store.run("DELETE FROM observation WHERE activity_id = ?", id)
