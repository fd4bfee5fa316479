"""What was recalled and what it achieved, over the days that activities are kept."""

from typing import NamedTuple

from agentix.recall.shown import Occasion
from agentix.workspace import Workspace

_MOST_SHOWN = 5


class Briefs(NamedTuple):
    occasion: Occasion
    briefs: int
    items: int
    characters: int


class Often(NamedTuple):
    id: str
    times: int
    title: str


class Savings(NamedTuple):
    outputs: int
    original_bytes: int
    printed_bytes: int
    recoveries: int
    recovered_bytes: int
    saved_bytes: int  # Net of recoveries, so it can be negative.


class Stats(NamedTuple):
    days: float
    shown: list[Briefs]
    most_shown: list[Often]
    cures_offered: int
    cures_worked: int
    compaction: Savings


def stats(workspace: Workspace) -> Stats:
    store = workspace.store

    def totals(sql: str, *values: object) -> list[int]:
        return [int(total or 0) for total in store.rows(sql, *values)[0]]

    shown = []
    for occasion in Occasion:
        where = "WHERE occasion = ?"
        briefs, size = totals(f"SELECT count(*), sum(characters) FROM brief {where}", occasion)
        [items] = totals(f"SELECT count(*) FROM shown {where}", occasion)
        shown.append(Briefs(occasion, briefs, items, size))
    often = store.rows(
        "SELECT node.id, times, title FROM "
        "(SELECT node_id, count(*) AS times FROM shown GROUP BY node_id) AS counted "
        "JOIN node ON node.id = node_id WHERE quarantine = '' ORDER BY times DESC, node.id LIMIT ?",
        _MOST_SHOWN,
    )
    # A cure that is offered at each of three failing runs was tried once.
    offered, worked = totals(
        "SELECT count(*), sum(helped) FROM (SELECT DISTINCT node_id, host, session FROM shown "
        "WHERE as_cure = 1) AS offer LEFT JOIN trial ON trial.node_id = offer.node_id "
        "AND source = 'session:' || host || ':' || session"
    )
    summed = "SELECT count(*), sum(original), sum(printed) FROM saving WHERE original"
    outputs, original, printed = totals(f"{summed} > 0")
    recoveries, _, recovered = totals(f"{summed} = 0")
    saved = original - printed - recovered
    savings = Savings(outputs, original, printed, recoveries, recovered, saved)
    days = workspace.settings.retention.activity_days
    return Stats(days, shown, [Often(*row) for row in often], offered, worked, savings)
