"""Reading the ledger, with the verdicts of hooks that no worker has written into it yet."""

from collections import Counter, defaultdict
from itertools import chain
from typing import Any, NamedTuple

from agentix.activity import Type
from agentix.checks.result import Verdict
from agentix.gates import ledger, pending
from agentix.gates.ledger import Entry, Source
from agentix.results import Page
from agentix.store.connection import Store
from agentix.workspace import Workspace

_TOP_RULES = 5


class GateCounts(NamedTuple):
    gate: str
    entries: int
    verdicts: dict[str, int]
    outcomes: dict[str, int]
    overridden: int
    reported: int
    rules: dict[str, int]  # Those that decided most often.
    last_at: float


def entries(
    workspace: Workspace,
    *,
    gate: str | None = None,
    verdict: Verdict | None = None,
    since: float = 0,
    overridden: bool = False,
    limit: int,
    offset: int = 0,
) -> Page[Entry]:
    """The latest first."""
    store, sent = workspace.store, _sent(workspace)
    wanted = {name: value for name, value in (("gate", gate), ("verdict", verdict)) if value}
    conditions = ["at >= ?", *(f"{name} = ?" for name in wanted), *["override <> ''"] * overridden]
    source, values = f"ledger WHERE {' AND '.join(conditions)}", (since, *wanted.values())
    with store.reading():
        late = [
            each
            for each in _unwritten(store, sent, since)
            if wanted.items() <= each._asdict().items() and (each.override or not overridden)
        ]
        # Each late one may push a row onto the page from the pages before it.
        skipped = max(offset - len(late), 0)
        rows = store.rows(
            f"SELECT {ledger.COLUMNS} FROM {source} ORDER BY at DESC, id DESC LIMIT ? OFFSET ?",
            *(*values, offset - skipped + limit, skipped),
        )
        total = store.value(f"SELECT count(*) FROM {source}", *values) + len(late)
    stored = [ledger.typed(Entry(*row)) for row in rows]
    merged = sorted([*late, *stored], key=lambda each: -each.at)
    return Page(merged[offset - skipped :][:limit], total, offset)


def statistics(workspace: Workspace, *, gate: str | None, since: float) -> list[GateCounts]:
    store, sent, groups = workspace.store, _sent(workspace), defaultdict(list)
    with store.reading():
        late = [
            (e.gate, e.verdict, e.outcome, e.source, e.rule, 1, bool(e.override), e.at)
            for e in _unwritten(store, sent, since)
        ]
        rows = store.rows(
            "SELECT gate, verdict, outcome, source, rule, count(*), count(nullif(override, '')), "
            "max(at) FROM ledger WHERE at >= ? GROUP BY gate, verdict, outcome, source, rule",
            since,
        )
    for name, *counted in (*rows, *late):
        if gate in (None, name):
            groups[name].append(counted)
    return [_counts(name, counted) for name, counted in sorted(groups.items())]


def _sent(workspace: Workspace) -> dict[str, Entry]:
    records = chain(
        pending.spooled(workspace.project, "ledger", whole=True),
        pending.unobserved(workspace.store, Type.VERDICT),
    )
    return dict(filter(None, map(ledger.of_record, records)))


def _unwritten(store: Store, sent: dict[str, Entry], since: float) -> list[Entry]:
    return [
        entry
        for event, entry in sent.items()
        if entry.at >= since and not store.value("SELECT 1 FROM ledger WHERE event = ?", event)
    ]


def _counts(gate: str, rows: list[list[Any]]) -> GateCounts:
    verdicts, outcomes, sources, rules = tallies = [Counter[str]() for _ in range(4)]
    for *keys, count, _, _ in rows:
        for tally, key in zip(tallies, keys, strict=True):
            tally[key] += count
    del rules[""]
    return GateCounts(
        *(gate, verdicts.total(), dict(verdicts), dict(outcomes)),
        overridden=sum(row[-2] for row in rows),
        reported=sources[Source.REPORTED],
        rules=dict(rules.most_common(_TOP_RULES)),
        last_at=max(row[-1] for row in rows),
    )
