"""What a conversation was asked, what it changed and what it left failing."""

from collections.abc import Iterator
from typing import NamedTuple

from agentix.activity import Origin
from agentix.capture import ingest
from agentix.checks import result as results
from agentix.checks.result import Doubt, Failure, Result, Verdict
from agentix.checks.scripts import likely_clears
from agentix.memory.finding import FIRST_HAND, Cited, Draft, Finding, Kind, node_id, title_of
from agentix.memory.rules import wording
from agentix.results import Page
from agentix.store.connection import Store

_KEPT_SECONDS = 30 * 86400
_PROMPTS, _EDITS, _CHECKS = 3, 500, 20
_LISTED, _FAILURES_LISTED = 12, 3


class Conversation(NamedTuple):
    host: str
    session: str
    worktree: str


class Handoff(NamedTuple):
    host: str
    session: str
    at: float
    asked: list[str]  # The first request and the last ones.
    changed: list[str]  # The latest first.
    failing: list[str]
    last_check: str | None
    unchecked: bool  # Files were edited after the last check.


def latest(store: Store, worktree: str, *, session: str | None, limit: int) -> Page[Handoff]:
    """The last conversations as they stand now, including one that was cut short."""
    rows = store.rows(
        "SELECT host, session, max(at) FROM observation WHERE worktree = ? "
        "AND kind IN ('prompt', 'edit', 'shell_edit', 'check') AND host <> 'agentix' "
        "AND session = coalesce(?, session) GROUP BY host, session ORDER BY max(at) DESC, session",
        *(worktree, session),
    )
    found = [_handoff(store, Conversation(h, s, worktree), at) for h, s, at in rows[:limit]]
    return Page(found, len(rows))


def handoffs(store: Store, conversation: Conversation) -> Iterator[Finding]:
    """As of the end of the last turn. A conversation that left no trace hands nothing over."""
    start = _start(store, conversation)
    for activity_id, at, _, _ in _rows(store, conversation, "stop", (start, float("inf")), 1):
        handoff = _handoff(store, conversation, at)
        mended = handoff.last_check and _edited_through_shell(store, conversation, (start, at))
        if handoff.changed or handoff.failing or mended:
            origin: Origin = ingest.stored(store, [activity_id])[activity_id].origin
            about = [
                *handoff.asked,
                ", ".join(handoff.changed[:3]),
                *handoff.failing,
                handoff.last_check,
            ]
            draft = Draft(
                Kind.HANDOFF,
                title_of(f"Handoff: {next(filter(None, about))}"),
                "\n".join(lines(handoff)),
                origin,
                ref=f"{conversation.host}:{conversation.session}",
                expires_at=at + _KEPT_SECONDS,
            )
            source, cited = f"handoff:{activity_id}", (Cited("end of turn", activity_id),)
            yield Finding(
                *(id_of(conversation), draft, source, at, origin in FIRST_HAND, cited),
                signatures=(f"worktree:{conversation.worktree}",),
            )


def id_of(conversation: Conversation) -> str:
    return node_id(Kind.HANDOFF, "\0".join(conversation))


def lines(handoff: Handoff) -> list[str]:
    """What is left to do comes before the later requests, as a brief may cut the end."""
    told = [f"Asked: {text}" for text in handoff.asked[:1]]
    if handoff.failing:
        told.append(f"Left failing: {_some(handoff.failing, _FAILURES_LISTED)}")
    if handoff.changed:  # Not every edit through the shell is seen, so "nothing" is not claimed.
        told.append(f"Changed: {_some(handoff.changed, _LISTED)}")
    if handoff.last_check:
        told.append(f"Last check: {handoff.last_check}")
    if handoff.unchecked:
        told.append("No check ran after the last edit.")
    return told + [f"Then asked: {text}" for text in handoff.asked[1:]]


def _some(names: list[str], most: int) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most} more" * (len(names) > most)


def _handoff(store: Store, conversation: Conversation, until: float) -> Handoff:
    span = _start(store, conversation), until
    prompts = _rows(store, conversation, "prompt", span, 1, order="ASC")
    prompts += _rows(store, conversation, "prompt", span, _PROMPTS - 1)[::-1]
    edits = _rows(store, conversation, "edit", span, _EDITS)
    edits += _rows(store, conversation, "shell_edit", span, _EDITS)
    edits.sort(key=lambda row: -row[1])
    checks = _rows(store, conversation, "check", span, _CHECKS)
    ran = [results.loads(detail) for *_, detail in reversed(checks)]
    changed = [path for _, _, path, _ in edits if not path.startswith("/")]
    changed += _changed_between(store, checks[-1][0], checks[0][0]) if checks else []
    return Handoff(
        conversation.host,
        conversation.session,
        until,
        list(dict.fromkeys(text for _, _, text, _ in prompts)),
        list(dict.fromkeys(changed)),
        _left_failing(ran),
        f"`{ran[-1].command[:200]}`: {results.summary(ran[-1])}" if ran else None,
        bool(edits) and not (checks and checks[0][1] >= edits[0][1]),
    )


def _left_failing(ran: list[Result]) -> list[str]:
    failing: list[tuple[Failure, Result]] = []
    for result in ran:
        if Doubt.EDITED_AFTER in result.doubts:
            continue  # It may have run on stashed or other files.
        again = {failure.test for failure in result.failures}
        failing = [
            (failure, earlier)
            for failure, earlier in failing
            if failure.test not in again and not likely_clears(result, failure, earlier)
        ]
        unnamed = [Failure(result.command[:200], "", "", "")] * (result.verdict is Verdict.FAIL)
        failing += [(failure, result) for failure in result.failures[:200] or unnamed]
    return list(dict.fromkeys(wording.headline(failure) for failure, _ in failing))


def _changed_between(store: Store, first: int, last: int) -> list[str]:
    """Snapshots also show what was edited through the shell."""
    runs = ingest.stored(store, [first, last])
    before, after = runs[first].snapshot, runs[last].snapshot
    if not (before and after):
        return []
    return [file.path for file in after.changed if file.path and file not in before.changed]


def _edited_through_shell(
    store: Store, conversation: Conversation, span: tuple[float, float]
) -> bool:
    rows = (r for kind in ("run", "check") for r in _rows(store, conversation, kind, span, _EDITS))
    return any(Doubt.EDITED_BEFORE.value in detail for *_, detail in rows)


def _start(store: Store, conversation: Conversation) -> float:
    return store.value("SELECT min(at) FROM activity WHERE session = ?", conversation.session) or 0


def _rows(
    store: Store,
    conversation: Conversation,
    kind: str,
    span: tuple[float, float],
    limit: int,
    order: str = "DESC",
) -> list[tuple[int, float, str, str]]:
    return store.rows(
        "SELECT activity_id, at, summary, detail FROM observation WHERE host = ? AND session = ? "
        "AND worktree = ? AND kind = ? AND at BETWEEN ? AND ? "
        f"ORDER BY at {order}, summary LIMIT ?",
        *(*conversation, kind, *span, limit),
    )
