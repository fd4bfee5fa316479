"""A stretch of one worktree's runs, and the questions that learning rules ask about it."""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from agentix import activity as activities
from agentix.activity import Activity, Origin, Snapshot
from agentix.capture import ingest
from agentix.checks.commands import Sort
from agentix.checks.result import Doubt, Failure, Result, Verdict
from agentix.checks.scripts import likely_clears
from agentix.memory import changes
from agentix.memory import failures as filing
from agentix.memory.changes import FileChange
from agentix.memory.finding import FIRST_HAND, Artifact, Cited
from agentix.memory.hunks import Hunk
from agentix.workspace import Workspace

REACH = 100
REACH_SECONDS = 86400
_MAX_EDITS = 200
_MAX_FAILURES = 200
_REPORTS = (".xml", ".log", ".out", ".lcov", ".sqlite", ".sqlite3", ".db", ".json", ".html", ".txt")


class Check(NamedTuple):
    """One runner's result, or that of a program which is no check."""

    activity_id: int
    at: float
    session: str
    result: Result
    position: int = 0  # In the history.

    @property
    def source(self) -> str:
        """The source of whatever this check completes."""
        return f"check:{self.activity_id}"


class Sighting(NamedTuple):
    """What one check said of one test. A file may have several diagnostics."""

    check: Check
    failures: list[Failure]


class Episode(NamedTuple):
    """A test that kept failing, up to a check in which it failed again or passed."""

    sightings: list[Sighting]
    latest: Check
    cleared: bool


class Recovery(NamedTuple):
    """Tests that began to fail in one check and passed in a later one."""

    failed: Check
    passed: Check
    episodes: list[Episode]

    @property
    def failures(self) -> list[Failure]:
        return [failure for each in self.episodes for failure in each.sightings[0].failures]

    @property
    def last_failed(self) -> Check:
        last = (episode.sightings[-1].check for episode in self.episodes)
        return max(last, key=lambda check: check.position)


class Offer(NamedTuple):
    """Cures that were shown for a failing check, each with its `lines` and its `tests`."""

    host: str
    session: str
    fixes: dict[str, dict[str, list[str]]]


class History:
    def __init__(
        self, workspace: Workspace, worktree: str, earlier: list[Check], judged: list[Check]
    ) -> None:
        """Rules find what the `judged` checks complete. `earlier` is there to look back on."""
        self._workspace, self._worktree = workspace, worktree
        self._activities: dict[int, Activity] = {}
        self._changes: dict[tuple[int, int], list[FileChange] | None] = {}
        self._checks = [check._replace(position=n) for n, check in enumerate(earlier + judged)]
        self.judged = self._checks[len(earlier) :]

    def before(self, check: Check) -> list[Check]:
        """All that a rule may look back on from this check, the latest first."""
        reach = self._checks[max(check.position - REACH, 0) : check.position]
        return [each for each in reversed(reach) if check.at - each.at <= REACH_SECONDS]

    def between(self, first: Check, last: Check) -> list[Check]:
        return self._checks[first.position + 1 : last.position]

    @cached_property
    def episodes(self) -> list[Episode]:
        """One for each judged check and each test with a failing past that it speaks of."""
        found = []
        failing: dict[tuple[str, ...], list[Sighting]] = {}
        for check in filter(self.is_candid, self._checks):
            if not failing and check.result.verdict is not Verdict.FAIL:
                continue
            now = _by_test(check.result)
            judged = check.position >= self.judged[0].position
            for test, streak in list(failing.items()):
                while streak and not _in_reach(streak[0].check, check):
                    del streak[0]
                cleared = bool(streak) and _clears(check.result, streak[-1])
                if judged and streak and (cleared or test in now):
                    found.append(Episode(list(streak), check, cleared))
                if cleared or not streak:
                    del failing[test]
            for test, failures in now.items():
                failing.setdefault(test, []).append(Sighting(check, failures))
        return found

    def recoveries(self) -> Iterator[Recovery]:
        together = defaultdict(list)
        for episode in self.episodes:
            if episode.cleared:
                since = episode.sightings[0].check.position
                together[episode.latest.position, since].append(episode)
        for (passed, failed), episodes in sorted(together.items()):
            yield Recovery(self._checks[failed], self._checks[passed], episodes)

    def is_candid(self, check: Check) -> bool:
        """Whether the files after the command are those that the check ran on."""
        if Doubt.EDITED_AFTER not in check.result.doubts:
            return True
        start, end = self._at_start(check), self.activity(check).snapshot
        same = start is not None and end is not None and start.subject == end.subject
        return same and Doubt.EDITED_BEFORE not in check.result.doubts

    def activity(self, check: Check) -> Activity:
        if check.activity_id not in self._activities:
            self._activities |= ingest.stored(self._workspace.store, [check.activity_id])
        return self._activities[check.activity_id]

    def subject(self, check: Check) -> str:
        snapshot = self.activity(check).snapshot
        return snapshot.subject if snapshot else ""

    def origin(self, *checks: Check) -> Origin:
        """Of the least trusted. A run that the agent typed in, or an import, proves nothing."""
        origins = [self.activity(check).origin for check in checks]
        return next((origin for origin in origins if origin not in FIRST_HAND), origins[-1])

    def cite(self, role: str, check: Check) -> Cited:
        return cited(role, check.activity_id, self.activity(check))

    def edits(self, first: Check, last: Check) -> dict[int, Activity]:
        """The edits that the two checks' conversations made between them, in order."""
        rows = self._workspace.store.rows(
            "SELECT activity.id, body FROM observation JOIN activity ON activity.id = activity_id "
            "WHERE observation.worktree = ? AND kind = 'edit' AND observation.at BETWEEN ? AND ? "
            "AND observation.session IN (?, ?) ORDER BY observation.at, event_id LIMIT ?",
            *(self._worktree, first.at, last.at, first.session, last.session, _MAX_EDITS),
        )
        return {id: activities.loads(body) for id, body in rows}

    def net_change(self, first: Check, last: Check) -> list[FileChange] | None:
        """What differed between two checks. None if that is unknown, or too much to be a fix."""
        key = first.activity_id, last.activity_id
        if key not in self._changes:
            self._changes[key] = [] if key[0] == key[1] else self._net_change(first, last)
        return self._changes[key]

    def hunks(self, first: Check, last: Check) -> list[Hunk] | None:
        change = self.net_change(first, last)
        return None if change is None else changes.hunks_of(change)

    @cached_property
    def offers(self) -> dict[float, Offer]:
        """By the time of the check that each answered."""
        rows = self._workspace.store.rows(
            "SELECT at, host, session, detail FROM observation "
            "WHERE worktree = ? AND kind = 'offer' AND at BETWEEN ? AND ?",
            *(self._worktree, self._checks[0].at, self._checks[-1].at),
        )
        return {at: Offer(host, session, json.loads(fixes)) for at, host, session, fixes in rows}

    def _net_change(self, first: Check, last: Check) -> list[FileChange] | None:
        """Snapshots know. Without them the edits tell, unless a command has rewritten files."""
        before, after = self.activity(first).snapshot, self.activity(last).snapshot
        if before and after:
            return changes.between(self._workspace, before, after, ignoring=self._output_of(last))
        runs = [each for each in self.between(first, last) if each.result.sort is Sort.RUN]
        if any(Doubt.EDITED_BEFORE in each.result.doubts for each in (*runs, last)):
            return None
        edits = list(self.edits(first, last).values())
        return changes.of_edits(self._workspace.store, edits) if len(edits) < _MAX_EDITS else None

    def _output_of(self, check: Check) -> set[str]:
        """The files that the run itself wrote. Those that its command edited first are not that."""
        start, end = self._at_start(check), self.activity(check).snapshot
        written = set(end.changed) - set(start.changed) if start and end else set()
        if check.result.sort is not Sort.RUN:
            return {file.path for file in written if not file.base and file.path.endswith(_REPORTS)}
        edited = Doubt.EDITED_BEFORE in check.result.doubts
        return {file.path for file in written if not (edited and file.base)}

    def _at_start(self, check: Check) -> Snapshot | None:
        run = self.activity(check)
        body = self._workspace.store.value(
            "SELECT body FROM activity WHERE session = ? AND host = ? AND event_id = ?",
            *(run.session, run.host, activities.intent_id(run.call)),
        )
        return activities.loads(body).snapshot if body else None


def cited(role: str, activity_id: int, run: Activity) -> Cited:
    """With its output as evidence."""
    artifact = Artifact("check", f"$ {run.command}\n{run.output}")
    return Cited(role, activity_id, artifact, run.snapshot.subject if run.snapshot else "")


def _in_reach(earlier: Check, later: Check) -> bool:
    return later.position - earlier.position <= REACH and later.at - earlier.at <= REACH_SECONDS


def _clears(result: Result, last: Sighting) -> bool:
    failure, earlier = last.failures[0], last.check.result
    # Failures that were only counted may be any of the tests, so all of them have to pass.
    known = failure.signature or (result.verdict is Verdict.PASS and result.scope == earlier.scope)
    return bool(known) and likely_clears(result, failure, earlier)


def _by_test(result: Result) -> dict[tuple[str, ...], list[Failure]]:
    found: dict[tuple[str, ...], list[Failure]] = defaultdict(list)
    for failure in result.failures[:_MAX_FAILURES] or filing.tally(result)[:1]:
        file = failure.file.rpartition("/")[2]
        found[result.runner, result.scope.folder, file, failure.test].append(failure)
    return found
