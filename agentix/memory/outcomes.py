"""Judging a lesson by how its test ended in a conversation that was shown the lesson."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from agentix import activity as activities
from agentix.activity import Activity, Origin, Type
from agentix.checks import runners
from agentix.checks.commands import Sort
from agentix.checks.result import Result, Verdict, within
from agentix.memory import nodes, playbook
from agentix.store.connection import Store

# A test that fails in the middle of the work says nothing yet.
_QUIET_SECONDS = 1800
_LOOK_BACK_SECONDS = 7 * 86400
_COMMANDS_READ = 200


class Outcome(NamedTuple):
    node_id: str
    source: str
    helped: bool
    at: float


def outcomes(store: Store) -> Iterator[Outcome]:
    now = time.time()
    for id, text, host, session, shown_at in store.rows(
        "SELECT node.id, min(text), host, session, min(at) "
        "FROM node JOIN shown ON node_id = node.id "
        f"WHERE kind = 'lesson' AND {nodes.IN_USE} AND at > ? GROUP BY node.id, host, session",
        now - _LOOK_BACK_SECONDS,
    ):
        if (test := playbook.lesson(text).test) and _is_over(store, host, session, now):
            for run in _commands(store, host, session, after=shown_at):
                if (passed := _passed(test, run)) is not None:
                    yield Outcome(id, playbook.conversation_source(host, session), passed, run.at)
                    break


def _is_over(store: Store, host: str, session: str, now: float) -> bool:
    sql = "SELECT type, at FROM activity WHERE session = ? AND host = ? ORDER BY at DESC LIMIT 1"
    last = store.row(sql, session, host)
    return bool(last and (last[0] == Type.SESSION_END or last[1] < now - _QUIET_SECONDS))


def _commands(store: Store, host: str, session: str, *, after: float) -> Iterator[Activity]:
    """The latest first. A run that an agent typed in proves nothing."""
    rows = store.rows(
        "SELECT body FROM activity WHERE session = ? AND host = ? AND at > ? AND type = 'command' "
        "ORDER BY at DESC LIMIT ?",
        *(session, host, after, _COMMANDS_READ),
    )
    runs = (activities.loads(body) for (body,) in rows)
    return (run for run in runs if run.origin is not Origin.AGENT)


def _passed(test: str, run: Activity) -> bool | None:
    """None if the run does not say. `test` is a command, or a test or a file of tests by name."""
    command, result = " ".join(run.command.split()), runners.read(run)
    if result is None:
        return run.exit_code == 0 if command == test and run.exit_code is not None else None
    if any(within(failure.test, test) or failure.file == test for failure in result.failures):
        return False
    if command == test or (" " in test and f" {test} " in f" {command} "):
        return {Verdict.PASS: True, Verdict.FAIL: False}.get(result.verdict)
    return True if test in result.passing or _covers(result, test) else None


def _covers(result: Result, test: str) -> bool:
    """A run of a whole suite covers the tests in it, but no command that it never ran."""
    targets, filters, _ = result.scope
    is_name = " " not in test and any(mark in test for mark in "._/")
    if not is_name or filters or result.sort is not Sort.TEST or test in result.skipping:
        return False
    return result.verdict is Verdict.PASS and (not targets or any(within(test, t) for t in targets))
