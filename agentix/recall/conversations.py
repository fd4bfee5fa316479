"""Conversations as they were captured, with what agentix told each."""

from typing import NamedTuple

from agentix import activity as activities
from agentix.activity import Type
from agentix.errors import BadInput
from agentix.recall.budget import tokens_in
from agentix.results import Page
from agentix.store.connection import Store

# One step of the index for each conversation, however many activities it has.
_SESSIONS = """
WITH RECURSIVE known (session) AS (
    SELECT min(session) FROM activity UNION ALL
    SELECT (SELECT min(session) FROM activity WHERE session > known.session)
    FROM known WHERE known.session IS NOT NULL
)
SELECT session, (SELECT max(at) FROM activity WHERE session = known.session) AS last
FROM known WHERE session IS NOT NULL ORDER BY last DESC
"""


class Conversation(NamedTuple):
    session: str
    host: str
    started_at: float
    last_at: float
    activities: int
    prompt: str
    briefs: int
    tokens: int  # Of those briefs, estimated.


class Moment(NamedTuple):
    at: float
    id: int
    type: Type
    summary: str
    failed: bool
    shown: list[str]  # The nodes that a brief held.
    tokens: int


def latest(store: Store, *, limit: int, offset: int = 0) -> Page[Conversation]:
    sessions = store.rows(_SESSIONS)
    return Page(
        [one(store, s) for s, _ in sessions[offset : offset + limit]], len(sessions), offset
    )


def one(store: Store, session: str) -> Conversation:
    own = "FROM activity WHERE session = ?"
    [(first, last, count)] = store.rows(f"SELECT min(at), max(at), count(*) {own}", session)
    if not count:
        raise BadInput("There is no such conversation. Retention may have deleted it.")
    opening = store.rows(f"SELECT host, type, body {own} ORDER BY at LIMIT 10", session)
    prompts = (
        activities.headline(activities.loads(body))
        for _, type, body in opening
        if type == Type.PROMPT
    )
    [(briefs, characters)] = store.rows(
        "SELECT count(*), coalesce(sum(characters), 0) FROM brief "
        f"WHERE activity_id IN (SELECT id {own})",
        session,
    )
    return Conversation(
        session,
        opening[0][0],
        first,
        last,
        count,
        next(prompts, ""),
        briefs,
        tokens_in(int(characters)),
    )


def timeline(store: Store, session: str, *, limit: int, offset: int = 0) -> Page[Moment]:
    """Oldest first. A tool's intent is left out, as its result says the same."""
    own = "FROM activity WHERE session = ? AND type <> 'intent'"
    moments = []
    for id, body in store.rows(
        f"SELECT id, body {own} ORDER BY at, type IN ('shown', 'verdict') LIMIT ? OFFSET ?",
        session,
        limit,
        offset,
    ):
        each = activities.loads(body)
        told = each.arguments if each.type in (Type.SHOWN, Type.VERDICT) else {}
        summary = (
            told.get("occasion")
            or told.get("ledger", {}).get("reason")
            or activities.headline(each)
        )
        failed = each.failed or bool(each.exit_code)
        moments.append(
            Moment(
                each.at,
                id,
                each.type,
                summary,
                failed,
                told.get("ids", []),
                tokens_in(told.get("characters", 0)),
            )
        )
    return Page(moments, store.value(f"SELECT count(*) {own}", session), offset)
