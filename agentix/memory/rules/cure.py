"""A failure that went away after edits, with the edits that survived."""

import re
from collections.abc import Iterator
from itertools import groupby

from agentix.checks.commands import Sort
from agentix.checks.paths import is_test
from agentix.checks.result import Doubt, Failure, Verdict
from agentix.memory import failures as filing
from agentix.memory import hunks
from agentix.memory.changes import FileChange, hunks_of
from agentix.memory.finding import FIRST_HAND, Cited, Draft, Finding, Kind, node_id
from agentix.memory.history import Check, Episode, History, Recovery
from agentix.memory.hunks import Hunk
from agentix.memory.rules import flaky, wording
from agentix.memory.rules.weakening import weakens

_PROSE = (".md", ".rst", ".adoc")
_INSTALL = re.compile(r"\b(?:pip3?|uv|poetry|npm|pnpm|yarn|go) (?:install|sync|add|ci|i|get|mod)\b")
_NOT_INSTALLED = re.compile(r"No module named|Cannot find (?:module|package)|no required module")
_DID_NOT_LOAD = re.compile(r"SyntaxError|IndentationError|ImportError: cannot import name")


def cures(history: History) -> Iterator[Finding]:
    for _, group in groupby(history.recoveries(), key=lambda each: each.passed.position):
        together = [_shortened(history, each) for each in group]
        oldest = history.hunks(together[0].failed, together[0].passed)
        # Where one change has several accounts, the first gives the node its words.
        for recovery in sorted(together, key=lambda each: each.failures[0].cut):
            if flaky.began_by_chance(history, recovery):
                continue
            change = history.net_change(recovery.failed, recovery.passed)
            if change == []:
                yield from _installation(history, recovery)
            elif change and _is_fix(recovery, change) and not _is_a_detour(change, oldest):
                if _was_mended_outside(history, recovery, change):
                    continue
                yield _edit(history, recovery, _relevant_first(history, recovery, change))


def _shortened(history: History, recovery: Recovery) -> Recovery:
    """A test may fail unchanged through much other work. Then the last step is what fixed it."""
    if history.net_change(recovery.failed, recovery.passed) is not None:
        return recovery
    last, ends = recovery.last_failed, [each.sightings[-1] for each in recovery.episodes]
    same = [f.signature for end in ends if end.check == last for f in end.failures]
    if same != [failure.signature for failure in recovery.failures]:
        return recovery
    episodes = [each._replace(sightings=each.sightings[-1:]) for each in recovery.episodes]
    return Recovery(last, recovery.passed, episodes)


def _is_a_detour(change: list[FileChange], oldest: list[Hunk] | None) -> bool:
    """A try at an older failure broke more tests. Undoing it along with the fix is no cure."""
    return bool(oldest) and not hunks.marks(hunks_of(change)) <= hunks.marks(oldest or ())


def _was_mended_outside(history: History, recovery: Recovery, change: list[FileChange]) -> bool:
    """A scratch script is in no snapshot. If it was edited too, the project's edits may be idle."""
    failed, passed, _ = recovery
    own = tuple(file.path for file in change)
    words = failed.result.command.split()[1:]
    if not (outside := [word for word in words if word[0] == "/" and not word.endswith(own)]):
        return False
    runs = (*history.between(failed, passed), passed)
    rewriting = (run for run in runs if Doubt.EDITED_BEFORE in run.result.doubts)
    touched = [
        history.activity(run).command.replace(failed.result.command, "") for run in rewriting
    ]
    touched += [edit.path for edit in history.edits(failed, passed).values()]
    return any(path in each for path in outside for each in touched)


def _is_fix(recovery: Recovery, change: list[FileChange]) -> bool:
    if all(file.path.endswith(_PROSE) for file in change):
        return False
    return not weakens(change, recovery.failures, recovery.failed.result, recovery.passed.result)


def _relevant_first(
    history: History, recovery: Recovery, change: list[FileChange]
) -> list[FileChange]:
    """Code before tests and prose; then what changed last, and what the failure points at."""
    last = {file.path for file in history.net_change(recovery.last_failed, recovery.passed) or ()}
    told = " ".join(f"{each.test} {each.place} {each.error}" for each in recovery.failures[:20])

    def rank(file: FileChange) -> tuple[bool, ...]:
        stem = file.path.rpartition("/")[2].partition(".")[0]
        named = stem in told or any(
            a.symbol.rpartition(".")[2] in told for a in file.anchors if a.symbol
        )
        aside = file.path.endswith(_PROSE), is_test(file.path), file.only_moved
        return *aside, file.path not in last, not named

    return sorted(change, key=rank)


def _edit(history: History, recovery: Recovery, change: list[FileChange]) -> Finding:
    paths = [file.path for file in change]
    failures = _best_told(history, recovery)
    diff = wording.diff((file.path, _told(file)) for file in change)
    draft = Draft(
        Kind.CURE,
        wording.title(failures[0], "fixed in", paths),
        "\n".join([*wording.failed(failures), "Passed after this change:", diff]),
        history.origin(recovery.failed, recovery.passed),
        tuple(anchor for file in change for anchor in file.anchors),
    )
    edits = history.edits(recovery.failed, recovery.passed)
    steps = [Cited("edit", id) for id, edit in edits.items() if edit.path in paths]
    return _finding(history, recovery, _identity(change), draft, failures, steps)


def _told(file: FileChange) -> str:
    """The note comes last, as `hunks.of_text` reads no further in a file."""
    return f"{file.diff}\n(moved from {file.moved_from})".lstrip() if file.moved_from else file.diff


def _installation(history: History, recovery: Recovery) -> Iterator[Finding]:
    """With no file changed, only a missing package and the command that brought it are a cure."""
    installs = [
        run
        for run in history.between(recovery.last_failed, recovery.passed)
        if run.result.verdict is Verdict.PASS and _INSTALL.search(run.result.command)
    ]
    failures = _best_told(history, recovery)
    if installs and all(_NOT_INSTALLED.search(failure.error) for failure in failures):
        commands = list(dict.fromkeys(run.result.command for run in installs))
        draft = Draft(
            Kind.CURE,
            wording.title(failures[0], "fixed by", commands),
            "\n".join([*wording.failed(failures), "Passed after running:", *commands]),
            history.origin(recovery.failed, *installs, recovery.passed),
        )
        steps = [Cited("command", run.activity_id) for run in installs]
        yield _finding(history, recovery, "\n".join(commands), draft, failures, steps)


def _finding(
    history: History,
    recovery: Recovery,
    identity: str,
    draft: Draft,
    failures: list[Failure],
    steps: list[Cited],
) -> Finding:
    failed, passed, _ = recovery
    ran = failed.result.sort in (Sort.TEST, Sort.RUN)
    slip = not ran or bool(_DID_NOT_LOAD.match(failures[0].error))
    return Finding(
        node_id(Kind.CURE, identity),
        draft,
        passed.source,
        passed.at,
        validated=draft.origin in FIRST_HAND,
        citations=(
            history.cite("failing run", failed),
            *steps,
            history.cite("passing run", passed),
        ),
        signatures=filing.keys([*filing.tally(failed.result), *failures]) + (filing.SLIP,) * slip,
    )


def _best_told(history: History, recovery: Recovery) -> list[Failure]:
    """Those whose error is known come first."""
    told = (each for episode in recovery.episodes for each in in_full(history, episode))
    return sorted(told, key=lambda failure: failure.cut)


def in_full(history: History, episode: Episode) -> list[Failure]:
    """How the test first failed. A cut-off error may be seen whole in a rerun of the same code."""
    first: Check = episode.sightings[0].check
    for check, failures in episode.sightings:
        if not failures[0].cut and history.net_change(first, check) == []:
            return failures
    return episode.sightings[0].failures


def _identity(change: list[FileChange]) -> str:
    """The same lines in the same function are the same cure, wherever in the file that is."""
    parts = []
    for file in sorted(change, key=lambda file: file.path):
        # Only a snapshot always shows the function. An edit does if its file was at hand.
        symbols = [anchor.symbol for anchor in file.anchors if file.diff.startswith("@@ line")]
        changed = [line for line in file.diff.split("\n") if line.startswith(("+", "-"))]
        parts += [file.path, *symbols, *changed]
    return "\n".join(parts)
