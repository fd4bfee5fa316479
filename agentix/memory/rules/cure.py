"""A failure that went away after edits, with the edits that survived."""

from collections.abc import Iterator

from agentix.activity import Origin
from agentix.checks.result import Failure
from agentix.memory.changes import FileChange
from agentix.memory.finding import Artifact, Cited, Draft, Finding, Kind, node_id, title_of
from agentix.memory.history import Check, History, Recovery
from agentix.privacy.redactor import cut

_MAX_DIFF = 6000
_FAILURES_NAMED = 3


def cures(history: History) -> Iterator[Finding]:
    for recovery in history.recoveries():
        # With no change the test is flaky: the same code gave both results.
        if change := history.net_change(recovery.failed, recovery.passed):
            yield _cure(history, recovery, change)


def _cure(history: History, recovery: Recovery, change: list[FileChange]) -> Finding:
    failed, passed, failures = recovery
    origin = history.activity(passed).origin
    paths = [file.path for file in change]
    title = title_of(f"{_headline(failures[0])}, fixed in {', '.join(paths)}")
    anchors = tuple(anchor for file in change for anchor in file.anchors)
    edits = [id for id, edit in history.edits(failed, passed).items() if edit.path in paths]
    return Finding(
        node_id(Kind.CURE, _identity(change)),
        Draft(Kind.CURE, title, _text(failures, change), origin, anchors),
        passed.source,
        passed.at,
        validated=origin is not Origin.AGENT,  # A run that the agent typed in proves nothing.
        citations=(
            _run("failing run", history, failed),
            *(Cited("edit", id) for id in edits),
            _run("passing run", history, passed),
        ),
        signatures=tuple(failure.signature for failure in failures),
    )


def _identity(change: list[FileChange]) -> str:
    """The same fix is the same cure wherever in the file it lands."""
    return "\n".join(
        line
        for file in change
        for line in (file.path, *(x for x in file.diff.split("\n") if x.startswith(("+", "-"))))
    )


def _text(failures: list[Failure], change: list[FileChange]) -> str:
    lines = [f"Failed: {_headline(failure)}" for failure in failures[:_FAILURES_NAMED]]
    if len(failures) > _FAILURES_NAMED:
        lines.append(f"Failed: {len(failures) - _FAILURES_NAMED} more tests")
    diff = "\n".join(f"--- {file.path}\n{file.diff or '(content not kept)'}" for file in change)
    return "\n".join([*lines, "Passed after this change:", cut(diff, _MAX_DIFF)])


def _headline(failure: Failure) -> str:
    error = failure.error.partition("\n")[0][:200]
    return f"{failure.test} ({error})" if error else failure.test


def _run(role: str, history: History, check: Check) -> Cited:
    run = history.activity(check)
    artifact = Artifact("check", f"$ {run.command}\n{run.output}")
    return Cited(role, check.activity_id, artifact, run.snapshot.subject if run.snapshot else "")
