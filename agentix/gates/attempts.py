"""Running one of the project's checks for `verify`, and reading what it proves."""

import os
import re
import tempfile
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from agentix import files
from agentix.capture import running, snapshot
from agentix.checks import junit, runners, shell
from agentix.checks.commands import Sort
from agentix.checks.missing import wanting
from agentix.checks.result import SCRIPT, Doubt, Result, Verdict
from agentix.gates import runs, unseen
from agentix.gates.guard.judging import judge_command
from agentix.gates.guard.model import Decision
from agentix.gates.installs import Installs
from agentix.gates.plan import Check
from agentix.gates.receipts import Ran
from agentix.gates.runs import Run
from agentix.memory.finding import Artifact
from agentix.project import Project
from agentix.workspace import Workspace

if TYPE_CHECKING:
    from agentix.code.recording import Recording

# Inherited from the caller's shell, these would leave tests out or turn `assert` off.
_ENVIRONMENT = {"PYTEST_ADDOPTS": "", "PYTHONOPTIMIZE": "", "MOCHA_OPTIONS": "", "NO_COLOR": "1"}
_PRINTERS = ("echo", "printf", "cat", "head", "tail", "true", ":", "exit")
_SHOWN_LINES = 25


class Attempt(NamedTuple):
    run: Run
    told: Ran
    output: str  # Redacted and bounded.


def attempt(
    workspace: Workspace,
    check: Check,
    selected: tuple[str, ...],
    *,
    seconds: float,
    installs: Installs,
    recording: "Recording | None",
    starting: Callable[[str], None],
) -> Attempt:
    shown = workspace.redactor.text(check.line(selected))
    if refusal := _refusal(workspace, check):
        now, result = time.time(), Result(check.runner, Verdict.UNVERIFIED, sort=check.sort)
        taken = snapshot.take(workspace.project)
        run = Run(
            os.urandom(8).hex(), shown, "run", now, now, taken, result, refusal, check.command
        )
        return Attempt(run, Ran(check.sort, shown, None, 0, selected, ""), "")
    starting(shown)
    with tempfile.TemporaryDirectory(prefix="agentix-") as folder:
        # pytest names its passing tests only in a report, which no test's output can imitate.
        wants_report = check.runner == "pytest" and not re.search("junit-?xml", check.command)
        report = os.path.join(folder, "report.xml") if wants_report else ""
        options, env = [f"--junitxml={report}"] * wants_report, dict(_ENVIRONMENT)
        line = check.line(selected, options)
        if recording:  # Through the environment, which also reaches a pytest behind `make`.
            env |= recording.environment | {"PYTEST_ADDOPTS": " ".join(recording.arguments)}
            line = recording.reaching(line)
        if own := installs.python_path(check.command, check.folder):
            rest = env.get("PYTHONPATH") or os.environ.get("PYTHONPATH")
            env["PYTHONPATH"] = os.pathsep.join(filter(None, [*own, rest]))
        ran = running.run(workspace, line, timeout=seconds, check=True, env=env, recorded_as=shown)
        output = workspace.redactor.text(ran.finished.output.decode(errors="replace"))
        result, doubt = _result(check, ran, output)
        if report:
            result, doubt = _with_report(workspace, result, doubt, files.read(report))
    if ran.finished.timed_out:
        doubt = f"it was killed after {seconds:g} s; see `[checks] timeout_seconds`"
    activity = ran.activity
    if written := unseen.within(unseen.file_times(workspace.project), ran.intent.at, activity.at):
        doubt = (
            doubt or f"{written[0]} was written while it ran; if that is output, have git ignore it"
        )
    run = runs.make(activity, ran.intent, result)
    kept = Artifact("output", activity.output)
    run = run._replace(
        doubt=doubt or run.doubt, check=check.command, selected=selected, output=kept.id
    )
    unexplained = result.verdict is not Verdict.PASS and not result.failures
    tail = (
        "\n".join(runners.lines_of(activity.output)[-_SHOWN_LINES:])[-3000:] if unexplained else ""
    )
    told = Ran(
        check.sort, shown, activity.exit_code, round(ran.finished.seconds, 2), selected, tail
    )
    return Attempt(run, told, activity.output)


def _refusal(workspace: Workspace, check: Check) -> str:
    """A cloned agentix.toml names these commands, so each is judged as an agent's would be."""
    if workspace.redactor.text(check.command) != check.command:
        return "it holds a secret; read that from the environment"
    judged = judge_command(workspace, check.command)
    return "" if judged.decision is Decision.ALLOW else f"the guard stops it: {judged.reason}"


def _result(check: Check, ran: running.Ran, output: str) -> tuple[Result, str]:
    """What the whole output says, and why that cannot be believed."""
    code, line = ran.finished.exit_code, shell.steps(check.command)
    activity = ran.activity._replace(output=output, truncated=ran.finished.truncated)
    read = runners.read_all(activity)
    own = [result for result in read if result.sort is check.sort and result.runner != SCRIPT]
    told = (
        []
        if own or check.sort is not Sort.TEST
        else list(filter(None, [runners.read_output(output)]))
    )
    candidates = own or [each._replace(doubts=()) for each in told if each.sort is Sort.TEST]
    failing = (
        result
        for result in (*candidates, *read)
        if result.verdict is Verdict.FAIL and result.failures
    )
    unread = Verdict.UNVERIFIED if check.sort is Sort.TEST else Verdict.PASS
    doubtful = (each for each in candidates if each.verdict is not Verdict.PASS)
    result = next(failing, None) or next(doubtful, None) or next(iter(candidates), None)
    result = result or Result(SCRIPT, Verdict.FAIL if code else unread, complete=not code)
    # That the files stayed as they were is measured here, and need not be guessed from the words.
    doubts = [each for each in result.doubts if each in (Doubt.HIDDEN_EXIT, Doubt.CUT_OUTPUT)]
    if not own and any(step.before not in ("", "&&") for step in line):
        doubts.append(Doubt.HIDDEN_EXIT)
    scope = result.scope._replace(folder=check.folder or result.scope.folder)
    result = result._replace(sort=check.sort, scope=scope, doubts=tuple(doubts))
    if code and not result.failures and (lacking := wanting(output, code)):
        return result, f"it could not start: {lacking}"
    if code and result.verdict is Verdict.PASS:
        result = result._replace(verdict=Verdict.UNVERIFIED)
    only_prints = all(step.program in _PRINTERS for step in line)
    if only_prints or (check.sort is Sort.TEST and runners.read_output(_spoken(line))):
        return result, "it only prints a result, and checks nothing"
    if check.sort is Sort.TEST and result.runner == SCRIPT and not code:
        return result, "its output is no test runner's that agentix can read"
    return result, ""


def _spoken(line: list[shell.Step]) -> str:
    """Each text that a command's own words could print, on a line of its own."""
    words = (word for step in line for word in step.words)
    return "\n".join(part for word in words for part in re.split(r"""['"]|\\n""", word))


def _with_report(
    workspace: Workspace, result: Result, doubt: str, report: bytes | None
) -> tuple[Result, str]:
    reported = junit.read(report) if report else None
    if reported is None:
        passes = result.verdict is Verdict.PASS
        return result, doubt or ("it ended without writing its report" if passes else "")
    if result.verdict is Verdict.PASS and reported.verdict is not Verdict.PASS:
        doubt = doubt or "its summary and its report disagree"
    passing, skipping = (
        tuple(map(workspace.redactor.text, names))
        for names in (reported.passing, reported.skipping)
    )
    return result._replace(passing=passing, skipping=skipping), doubt


def drop_stale_bytecode(project: Project) -> None:
    """Python tells a changed source by its size and its second, and so misses a quick edit."""
    times = unseen.file_times(project)
    for folder in {os.path.dirname(path) for path in times if path.endswith(".py")}:
        cache = os.path.join(project.root, folder, "__pycache__")
        for name in files.names(cache) if not os.path.islink(cache) else ():
            source = "/".join(filter(None, (folder, f"{name.partition('.')[0]}.py")))
            compiled = os.path.join(cache, name)
            if name.endswith(".pyc") and os.lstat(compiled).st_ctime <= times.get(source, 0):
                files.remove(compiled)
