"""A node with all that stands behind it, as a value that another store can take in."""

from collections.abc import Iterator
from typing import NamedTuple

from agentix.activity import Origin
from agentix.memory import knowledge, rulings
from agentix.memory.finding import Artifact, Draft, Finding
from agentix.memory.rulings import ENDINGS, Action, Ruling
from agentix.privacy.redactor import Redactor
from agentix.store.connection import Store

_IMPORTED = "import:"
# The rulings that can only keep a new node from agents, so a file needs no trust to bring them.
_HARMLESS = (*ENDINGS, Action.RESTORE, Action.EXPIRE, Action.QUARANTINE, Action.LAPSE)


class Trial(NamedTuple):
    source: str
    helped: bool
    at: float


class Dump(NamedTuple):
    """`json.dumps` writes it, and pydantic's `TypeAdapter(Dump)` reads that back."""

    id: str
    occurrences: tuple[Finding, ...]
    rulings: tuple[Ruling, ...] = ()
    trials: tuple[Trial, ...] = ()


def dump(store: Store, id: str) -> Dump:
    """Occurrences that a merge copied here are left out: the merged node's dump brings them."""
    own = (f for f in knowledge.occurrences(store, id) if not f.source.startswith("merged:"))
    sql = "SELECT source, helped, at FROM trial WHERE node_id = ? ORDER BY at, source"
    trials = (Trial(source, helped == 1, at) for source, helped, at in store.rows(sql, id))
    return Dump(id, tuple(own), tuple(rulings.of(store, id)), tuple(trials))


def load(store: Store, given: Dump, redactor: Redactor, *, trusted: bool) -> bool:
    """Take a dump in; again, it changes nothing. False if it was purged. Needs a transaction.

    Unless a person trusts it, it is proposed, and it cannot alter the standing of a node that is
    here already. Activity ids mean nothing in another store, so citations keep only evidence.
    """
    id = given.id
    drafts = [f.draft for f in given.occurrences] + [r.draft for r in given.rulings if r.draft]
    if any(knowledge.is_purged(store, id, draft.text) for draft in drafts):
        return False
    own = "SELECT source, at FROM occurrence WHERE node_id = ? AND source NOT LIKE 'import:%'"
    here: dict[str, float] = dict(store.rows(own, id))
    logged = rulings.of(store, id)
    may_rule = trusted or not store.value("SELECT 1 FROM node WHERE id = ?", id)
    for finding in _findings(given, logged, trusted=trusted):
        if here.get(finding.source) != finding.at:
            _take(store, _cleaned(id, finding, redactor, trusted=trusted))
    if not may_rule:
        return True
    known = {(ruling.action, ruling.at) for ruling in logged}
    for ruling in given.rulings:
        if (ruling.action, ruling.at) in known or not (trusted or _is_harmless(ruling)):
            continue
        draft = _redacted(ruling.draft, redactor) if ruling.draft else None
        knowledge.rule(store, id, ruling._replace(reason=redactor.text(ruling.reason), draft=draft))
    for source, helped, at in given.trials:
        knowledge.count_trial(store, id, redactor.text(source), helped=helped, at=at)
    return True


def _is_harmless(ruling: Ruling) -> bool:
    return ruling.action in _HARMLESS and ruling.draft is None


def _findings(given: Dump, logged: list[Ruling], *, trusted: bool) -> Iterator[Finding]:
    yield from given.occurrences
    vouched = rulings.standing(given.rulings).vouched
    if trusted or not vouched or not vouched.draft or vouched in logged:
        return
    # The words of an edit are kept even though its authority is not.
    if all(finding.draft.text != vouched.draft.text for finding in given.occurrences):
        at = max([vouched.at, *(finding.at + 0.001 for finding in given.occurrences)])
        yield Finding(given.id, vouched.draft, "edited", at)


def _take(store: Store, finding: Finding) -> None:
    sql = "SELECT validated FROM occurrence WHERE node_id = ? AND source = ?"
    if finding.validated or not store.value(sql, finding.node_id, finding.source):
        knowledge.record(store, finding)


def _cleaned(id: str, finding: Finding, redactor: Redactor, *, trusted: bool) -> Finding:
    draft = _redacted(finding.draft, redactor)
    citations = (
        cited._replace(
            activity_id=None,
            artifact=Artifact(*map(redactor.text, cited.artifact)) if cited.artifact else None,
        )
        for cited in finding.citations
    )
    return Finding(
        id,
        draft if trusted else draft._replace(origin=Origin.IMPORT),
        # Rules retract by source, and must not take another store's `check:7` for their own.
        _IMPORTED + redactor.text(finding.source.removeprefix(_IMPORTED)),
        finding.at,
        trusted and finding.validated,
        tuple(citations),
        finding.signatures,
    )


def _redacted(draft: Draft, redactor: Redactor) -> Draft:
    ref = draft.ref and redactor.text(draft.ref)
    return draft._replace(title=redactor.text(draft.title), text=redactor.text(draft.text), ref=ref)
