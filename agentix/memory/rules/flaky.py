"""A test that gave both results on the same files."""

from collections.abc import Iterator

from agentix.checks import shell
from agentix.checks.commands import Sort, invocations
from agentix.checks.result import Doubt, Failure
from agentix.memory import failures as filing
from agentix.memory.finding import FIRST_HAND, Draft, Finding, Kind, node_id, title_of
from agentix.memory.history import Check, History, Recovery
from agentix.memory.rules import wording

_KEPT_SECONDS = 30 * 86400
_MAX_AT_ONCE = 5  # More than this is a service that was down.


def flaky_tests(history: History) -> Iterator[Finding]:
    for recovery in history.recoveries():
        passed = recovery.passed
        turned = [
            (failed, failures[0])
            for failed, failures in (episode.sightings[-1] for episode in recovery.episodes)
            if failures[0].signature and _nothing_changed(history, failed, passed)
        ]
        if len(turned) <= _MAX_AT_ONCE:
            yield from (_finding(history, failure, failed, passed) for failed, failure in turned)
    for check in history.judged:
        if 0 < len(check.result.failures) <= _MAX_AT_ONCE:
            for failure in check.result.failures:
                # Without snapshots, a new failure far more often means an edit that we missed.
                passed_run = _passed_just_before(history, failure, check, check)
                if passed_run and history.subject(check):
                    yield _finding(history, failure, check, passed_run)


def began_by_chance(history: History, recovery: Recovery) -> bool:
    """The same files had just passed, so whatever was edited next cannot claim the later pass."""
    failed, passed, _ = recovery
    return bool(history.subject(failed)) and all(
        _passed_just_before(history, failure, failed, passed) for failure in recovery.failures
    )


def _passed_just_before(
    history: History, failure: Failure, failed: Check, judged: Check
) -> Check | None:
    for earlier in history.before(judged):
        if earlier.position >= failed.position:
            continue
        if earlier.result.sort is Sort.RUN or failure in earlier.result.failures:
            break
        if earlier.result.runner == failed.result.runner:
            # A wider run that passed says nothing of a test which was skipped in it.
            sure = earlier.result.scope == failed.result.scope or not earlier.result.skipped
            passed = sure and earlier.result.clears(failure, failed.result)
            return earlier if passed and _nothing_changed(history, earlier, failed) else None
    return None


def _nothing_changed(history: History, first: Check, last: Check) -> bool:
    """Neither the files, nor the way to start the runner, nor anything that a command sets up."""
    if first.result.sort is not Sort.TEST or history.subject(first) != history.subject(last):
        return False
    doubts = (*first.result.doubts, *last.result.doubts)
    if Doubt.EDITED_BEFORE in doubts or Doubt.EDITED_AFTER in doubts:
        return False
    if any(run.result.sort in (Sort.RUN, Sort.BUILD) for run in history.between(first, last)):
        return False
    if _setup(first) != _setup(last):
        return False
    if history.subject(first):  # An ignored file, such as `.env`, is in no subject.
        return not history.edits(first, last)
    return first.session == last.session and not history.edits(first, last)


def _setup(check: Check) -> list[str]:
    """The command without the words that only choose tests or shape the output."""
    line = shell.steps(check.result.command)
    chosen = {*check.result.scope.targets, "-q", "-v", "-vv", "-x", "-s", "--verbose", "-k"}
    calls = invocations(line)
    chosen |= {*check.result.scope.filters} if calls and calls[0].runner else set()
    words = (word for step in line if step.program != "cd" for word in step.variables + step.words)
    return [w for w in words if w.rstrip("/") not in chosen and not w.startswith(("--tb", "-r"))]


def _finding(history: History, failure: Failure, failed: Check, passed: Check) -> Finding:
    latest = max(failed, passed, key=lambda check: check.position)
    origin, proven = history.origin(failed, passed), bool(history.subject(failed))
    where = "on the same files" if proven else "with no edit seen in between"
    draft = Draft(
        Kind.FLAKY,
        title_of(f"Flaky: {failure.test}"),
        f"{wording.headline(failure)} both failed and passed {where}.",
        origin,
        ref=failure.test,
        expires_at=latest.at + _KEPT_SECONDS,
    )
    return Finding(
        node_id(Kind.FLAKY, f"{failure.file.rpartition('/')[2]} {failure.test}"),
        draft,
        latest.source,
        latest.at,
        validated=proven and origin in FIRST_HAND,
        citations=(history.cite("failing run", failed), history.cite("passing run", passed)),
        signatures=filing.keys([failure]),
    )
