"""How the project is really tested, type-checked, linted and built."""

import re
from collections.abc import Iterator

from agentix.capture.running import COMPOSED
from agentix.checks import shell
from agentix.checks.commands import Sort
from agentix.checks.result import Result, Verdict
from agentix.memory import commands
from agentix.memory.finding import FIRST_HAND, Cited, Draft, Finding, Kind, node_id, title_of
from agentix.memory.history import Check, History
from agentix.memory.rules.variant import worked

_MAX_COMMAND = 200
_VERBS = {Sort.TEST: "Test", Sort.TYPES: "Check types", Sort.LINT: "Lint", Sort.BUILD: "Build"}
_NARROW = re.compile(
    r"::|\.(?:py|[cm]?[jt]sx?|go|rs|java)$|^(?:-[kt]|-run|-pl?|--lf|--sw|--fix|-u|--update\S*)$"
    r"|^(?:--test[-NP]|-Dtest|--deselect|--filter|--last-|--changed|--select|--ignore|-run=|/tmp/)"
)


def project_commands(history: History) -> Iterator[Finding]:
    """One occurrence for each spell of use, not for each run."""
    for check in history.judged:
        result = check.result
        if not _is_whole(result) or _is_known(history, check):
            continue
        run, line = history.activity(check), shell.steps(result.command)
        # `verify` picks its own spelling and options, so its line has a node and a rank of its own.
        fallback = () if _was_typed(history, check) else (commands.FALLBACK,)
        command = _from_root(result, line)
        text = f"{_VERBS[result.sort]} with `{command}`"
        starts = commands.starts_of(line, len(line) - 1, run.cwd)
        works = (f"{commands.WORKS}:{key}" for key in starts)
        yield Finding(
            node_id(Kind.COMMAND, " ".join((*fallback, result.sort, _identity(command)))),
            Draft(Kind.COMMAND, title_of(text), text, run.origin, ref=command),
            check.source,
            check.at,
            validated=run.origin in FIRST_HAND,
            citations=(Cited("working run", check.activity_id),),
            signatures=(f"sort:{result.sort}", *fallback, *works),
        )


def _identity(command: str) -> str:
    """Neither options nor words that say what is the default make another way to run it."""
    short = re.sub(r"\b(npm|pnpm|yarn) run(?:-script)? ", r"\1 ", command)
    return " ".join(word for word in short.split() if not re.fullmatch(r"-.*|\.|\d+", word))


def _proves(result: Result) -> bool:
    return worked(result) and (result.verdict is not Verdict.FAIL or bool(result.passed))


def _is_whole(result: Result) -> bool:
    if result.sort is Sort.RUN or not _proves(result) or len(result.command) > _MAX_COMMAND:
        return False
    line = shell.steps(result.command)
    return bool(line) and not _is_narrow(result, line[-1])


def _is_known(history: History, check: Check) -> bool:
    """The same command was typed lately. For a run of `verify`, any of its sort will do."""
    result = check.result
    earlier = [each for each in history.before(check) if each.result.sort is result.sort]
    if not _was_typed(history, check):
        return any(_is_whole(each.result) for each in earlier)
    same = (each for each in earlier if each.result.command == result.command)
    return any(_proves(each.result) and _was_typed(history, each) for each in same)


def _was_typed(history: History, check: Check) -> bool:
    return history.activity(check).tool != COMPOSED


def _from_root(result: Result, line: list[shell.Step]) -> str:
    folder = result.scope.folder
    own = shell.spelled([step for step in line if step.program != "cd"], -1)
    return f"cd {shell.quoted(folder)} && {own}" if folder else own


def _is_narrow(result: Result, step: shell.Step) -> bool:
    """A run of a few tests, or in another project, says nothing of how to check this one."""
    targets, filters, folder = result.scope
    scripts = ("manage.py", "runtests.py")
    if folder.startswith(("/", "..", "~", "$")) or any(
        _NARROW.search(word) for word in step.words[1:] if not word.endswith(scripts)
    ):
        return True
    if result.runner == "unittest":
        return bool(targets)
    if step.program in ("go", "cargo"):
        return any(not word.startswith("-") for word in filters)
    return result.runner == "pytest" and "-m" in filters
