"""What `verify` found, and keeping it as evidence."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from agentix.checks.commands import Sort
from agentix.checks.result import Verdict
from agentix.gates import ledger, runs
from agentix.gates.contracts.book import Book
from agentix.gates.contracts.counting import catch_up
from agentix.gates.runs import Run
from agentix.gates.table import GateState
from agentix.memory import holds
from agentix.memory.finding import Artifact
from agentix.results import plain
from agentix.store.connection import UNAVAILABLE
from agentix.workspace import Workspace


class Ran(NamedTuple):
    sort: Sort
    command: str
    exit_code: int | None  # None if it was not run.
    seconds: float
    selected: tuple[str, ...]  # The test files that it was narrowed to.
    output: str  # Its end, where no finding explains the outcome. All, where nothing was stored.


class Receipt(NamedTuple):
    verdict: Verdict
    reason: str
    subject: str
    at: float
    checks: list[Ran]
    gates: list[GateState]
    notes: list[str]
    id: str = ""  # Of the receipt as evidence. Empty where the store could not be written.


def keep_runs(workspace: Workspace, finished: Sequence[Run], outputs: Sequence[Artifact]) -> bool:
    """Store runs and count them now, as only here all their tests' names are known."""
    store, worktree = workspace.store, workspace.project.worktree
    ids = {run.id for run in finished}
    earlier = [run for run in runs.known(workspace).uncounted if run.id not in ids]
    tallies = catch_up(workspace, Book(store, worktree), [*earlier, *finished])
    try:
        with store.transaction():
            book = Book(store, worktree)
            for tally in tallies:
                book.apply(tally)
            book.save()
            for run in (*earlier, *finished):
                runs.save(store, worktree, run, counted=True)
            runs.mark_counted(store, [run.id for run in earlier])
            kept = [holds.keep(store, output) for output in outputs]
            holds.hold(store, f"verify:{worktree}", evidence=kept)
    except UNAVAILABLE:
        return False
    return True


def keep(workspace: Workspace, receipt: Receipt) -> Receipt:
    store, subject = workspace.store, receipt.subject
    content = json.dumps(
        {name: part for name, part in plain(receipt).items() if name != "id"}, indent=1
    )
    with store.transaction():
        id = holds.keep(store, Artifact("receipt", content))
        holds.hold(store, f"receipt:{workspace.project.worktree}", evidence=[id])
        for state in receipt.gates:
            ledger.write(workspace, state.entry(subject))
        ledger.write(
            workspace, ledger.Entry("verify", receipt.verdict, subject, receipt.reason, id)
        )
    return receipt._replace(id=id)
