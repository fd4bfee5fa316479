"""A command that failed for want of a tool, a script or a flag, and the variant that worked."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from agentix.checks import shell
from agentix.checks.commands import Sort, invocations
from agentix.checks.missing import wanting
from agentix.checks.result import SCRIPT, Doubt, Result, Verdict
from agentix.memory import commands
from agentix.memory.finding import FIRST_HAND, Draft, Finding, Kind, node_id, title_of
from agentix.memory.history import Check, History

_WITHIN_RUNS = 5
_WITHIN_SECONDS = 600
_KEPT_SECONDS = 30 * 86400
_MAX_COMMAND = 300
_SETUP = re.compile(r"\b(?:install|sync|add|ci|venv|virtualenv|chmod)\b(?!/)")
_SHELL_PREFIX = r"^\S*sh: (?:(?:line )?\d+: )?"
_KIN = ({"npm", "pnpm", "yarn", "bun"}, {"mvn", "mvnw"}, {"docker", "podman"})


def variants(history: History) -> Iterator[Finding]:
    for run in history.judged:
        if not worked(run.result) or Doubt.EDITED_BEFORE in run.result.doubts:
            continue
        own = [each for each in history.before(run) if each.session == run.session]
        for earlier in own[:_WITHIN_RUNS]:
            result = earlier.result
            if run.at - earlier.at > _WITHIN_SECONDS or (
                # The variant has had its turn, or the tool has been installed since.
                worked(result) and (_is_close(result, run.result) or _SETUP.search(result.command))
            ):
                break
            if _may_want(result) and _is_close(result, run.result):
                yield from _finding(history, earlier, run)


def worked(result: Result) -> bool:
    """It did its work, even if that was to find a fault."""
    unread = result.runner == SCRIPT and result.verdict is Verdict.UNVERIFIED and not result.doubts
    found_fault = result.sort is not Sort.RUN and bool(result.failures) and not _may_want(result)
    return result.verdict is Verdict.PASS or bool(result.passed) or unread or found_fault


def _may_want(result: Result) -> bool:
    imports = [failure for failure in result.failures if "No module named" in failure.error]
    return result.verdict is Verdict.ERROR or 0 < len(imports) == len(result.failures)


def _is_close(failed: Result, working: Result) -> bool:
    if failed.sort is not working.sort:
        return False
    if failed.sort is not Sort.RUN:
        return failed.runner == working.runner or SCRIPT in (failed.runner, working.runner)
    installs = _SETUP.search(working.command) and not _SETUP.search(failed.command)
    return not installs and _is_respelled(_words(failed), _words(working))


def _words(result: Result) -> list[str]:
    line = shell.steps(result.command)
    return [line[-1].program, *line[-1].words[1:]] if line else [""]


def _is_respelled(old: list[str], new: list[str]) -> bool:
    """The same words behind a launcher, or with one of them changed or dropped."""
    if new[-len(old) :] == old or "-".join(new[:2]) == old[0]:
        return True
    edits = [op for op in SequenceMatcher(None, old, new).get_opcodes() if op[0] != "equal"]
    if len(edits) != 1 or len(old) < 2:
        return False
    _, start, end, first, last = edits[0]
    was, now = " ".join(old[start:end]), " ".join(new[first:last])
    if start and was.startswith("-"):
        return end - start <= 2 and last - first <= 2
    if sorted(was) == sorted(now):  # Swapped letters are a slip, and say nothing of the project.
        return False
    kin = any({was, now} <= names for names in _KIN)
    return kin or SequenceMatcher(None, was, now).ratio() >= 0.6


def _finding(history: History, failed: Check, run: Check) -> Iterator[Finding]:
    old, new = failed.result.command, run.result.command
    activity = history.activity(failed)
    errors = [failure.error.partition("\n")[0] for failure in failed.result.failures]
    reason = errors[0] if errors else wanting(activity.output, activity.exit_code)
    line = shell.steps(old)
    part = _culprit(line[-1].words, reason, imports=bool(errors)) if line else ()
    if not part or max(len(old), len(new)) > _MAX_COMMAND or history.edits(failed, run):
        return
    key = commands.key_of(line, len(line) - 1, activity.cwd, part)
    working = shell.steps(new)
    if key in commands.starts_of(working, len(working) - 1, history.activity(run).cwd):
        return  # What was blamed is still there, so something else made the difference.
    origin = history.origin(failed, run)
    yield Finding(
        node_id(Kind.COMMAND, f"variant {key}"),
        Draft(
            Kind.COMMAND,
            title_of(f"Use `{new}`, not `{old}`"),
            f"`{old}` fails here ({re.sub(_SHELL_PREFIX, '', reason)}). `{new}` works.",
            origin,
            ref=new,
            expires_at=run.at + _KEPT_SECONDS,
        ),
        run.source,
        run.at,
        validated=origin in FIRST_HAND,
        citations=(history.cite("failing run", failed), history.cite("working run", run)),
        signatures=(f"{commands.FAILS}:{key}",),
    )


def _culprit(words: tuple[str, ...], reason: str, *, imports: bool) -> tuple[str, ...]:
    """The part of the command that the error blames. Any command with that part will fail too."""
    if imports:  # The interpreter is the wrong one, whatever it was asked to run.
        calls = invocations([shell.Step(words, "")])
        return words[: len(words) - len(calls[0].arguments)] if calls and calls[0].runner else words
    named = set(re.split(r"""[\s:'"`=,]+""", reason.rstrip(".")))
    for number, word in reversed(list(enumerate(words))):
        flag = word.partition("=")[0]
        if word.startswith("-") and (flag in named or (len(flag) == 2 and flag[1] in named)):
            return words[0], flag
        if word in named:
            return words[: number + 1]
    return ()
