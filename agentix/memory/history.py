"""A stretch of one worktree's checks, and the questions that learning rules ask about it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from agentix import activity as activities
from agentix.activity import Activity
from agentix.capture import ingest
from agentix.checks.result import Failure, Result
from agentix.memory import changes
from agentix.memory.changes import FileChange
from agentix.workspace import Workspace

REACH = 50
REACH_SECONDS = 86400
_MAX_EDITS = 200


class Check(NamedTuple):
    activity_id: int
    at: float
    session: str
    result: Result

    @property
    def source(self) -> str:
        """The source of whatever this check completes."""
        return f"check:{self.activity_id}"


class Recovery(NamedTuple):
    """Tests that began to fail in one check and passed in a later one."""

    failed: Check
    passed: Check
    failures: list[Failure]


class History:
    def __init__(
        self, workspace: Workspace, worktree: str, earlier: list[Check], judged: list[Check]
    ) -> None:
        """Rules find what the `judged` checks complete. `earlier` is there to look back on."""
        self._workspace, self._worktree = workspace, worktree
        self._activities: dict[int, Activity] = {}
        self.earlier, self.judged = earlier, judged

    def recoveries(self) -> Iterator[Recovery]:
        checks = [*self.earlier, *self.judged]
        failing: dict[str, list[tuple[int, Failure]]] = defaultdict(list)
        for position, check in enumerate(checks):
            began: dict[int, list[Failure]] = defaultdict(list)
            for test, streak in list(failing.items()):
                streak[:] = [
                    (since, failure)
                    for since, failure in streak
                    if position - since <= REACH and check.at - checks[since].at <= REACH_SECONDS
                ]
                if not streak:
                    del failing[test]
                elif check.result.clears(streak[-1][1], checks[streak[-1][0]].result):
                    since, failure = failing.pop(test)[0]
                    began[since].append(failure)
            if position >= len(self.earlier):
                yield from (Recovery(checks[since], check, began[since]) for since in sorted(began))
            for failure in check.result.failures:
                failing[failure.test].append((position, failure))

    def activity(self, check: Check) -> Activity:
        if check.activity_id not in self._activities:
            self._activities |= ingest.stored(self._workspace.store, [check.activity_id])
        return self._activities[check.activity_id]

    def edits(self, first: Check, last: Check) -> dict[int, Activity]:
        """The edits that the two checks' conversations made between them, in order."""
        rows = self._workspace.store.rows(
            "SELECT activity.id, body FROM observation JOIN activity ON activity.id = activity_id "
            "WHERE observation.worktree = ? AND kind = 'edit' AND observation.at BETWEEN ? AND ? "
            "AND observation.session IN (?, ?) ORDER BY observation.at, activity.id LIMIT ?",
            *(self._worktree, first.at, last.at, first.session, last.session, _MAX_EDITS),
        )
        return {id: activities.loads(body) for id, body in rows}

    def net_change(self, first: Check, last: Check) -> list[FileChange]:
        """What differed between two checks. Snapshots know; without them, the edits tell."""
        before, after = self.activity(first).snapshot, self.activity(last).snapshot
        if before and after:
            return changes.between(self._workspace, before, after, self._at_start(last))
        edits = list(self.edits(first, last).values())
        return changes.of_edits(self._workspace.store, edits) if len(edits) < _MAX_EDITS else []

    def _at_start(self, check: Check) -> activities.Snapshot | None:
        run = self.activity(check)
        body = self._workspace.store.value(
            "SELECT body FROM activity WHERE session = ? AND host = ? AND event_id = ?",
            *(run.session, run.host, activities.intent_id(run.call)),
        )
        return activities.loads(body).snapshot if body else None
