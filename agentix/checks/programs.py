"""Reading a command that is no check: it worked, it crashed, or it could not start."""

import re

from agentix.activity import Activity
from agentix.checks import reports, shell, signature, trust
from agentix.checks.commands import SIGNS_OF_A_CRASH, Sort
from agentix.checks.missing import wanting
from agentix.checks.result import Doubt, Failure, Result, Scope, Verdict
from agentix.checks.runners import lines_of

PROGRAM = "program"

_REWRITES = re.compile(
    r"<<|\b(?:git (?:checkout|restore|reset|stash|apply|pull|merge|rebase|switch|revert)"
    r"|(?:sed|perl) -\w*i|patch|mv|cp|rm)\b"
)


def read(activity: Activity) -> Result | None:
    """None for a command that only looks around, such as `grep` or `git log`."""
    line = shell.steps(activity.command)
    doing = [number for number, step in enumerate(line) if trust.may_edit(step)]
    if activity.background or activity.failed or not doing:
        return None
    last = line[doing[-1]]
    command = shell.spelled(line, doing[-1])
    scope = Scope(filters=(" ".join(last.words),), folder=trust.folder(line, activity.cwd))
    rewrites = len(doing) > 1 or last.target or _REWRITES.search(activity.command)
    result = Result(PROGRAM, Verdict.UNVERIFIED, scope=scope, sort=Sort.RUN, command=command)
    result = result._replace(doubts=(Doubt.EDITED_BEFORE,) if rewrites else ())
    if "<<" in activity.command or last.program in ("git", "docker", "kubectl", "gh", "ssh"):
        crash = None  # Each such script is another program, and the others show foreign logs.
    else:
        crash = _crash(activity.output)
    piped = last is not line[-1]
    if crash and (activity.exit_code != 0 or piped):
        failure = crash._replace(test=" ".join(last.words)[:200])
        return result._replace(verdict=Verdict.FAIL, failures=(failure,), complete=True)
    if (activity.exit_code != 0 or piped) and wanting(activity.output, activity.exit_code):
        return result._replace(verdict=Verdict.ERROR)
    ending_shown = all(step.program in ("tail", "tee", "cat") for step in line[doing[-1] + 1 :])
    if activity.exit_code == 0 and not crash and ending_shown and "2>/" not in activity.command:
        return result._replace(verdict=Verdict.PASS, complete=True)
    return result


def _crash(output: str) -> Failure | None:
    """Its signature names the file that raised, so other arguments to the program still match."""
    if not any(sign in output for sign in SIGNS_OF_A_CRASH):
        return None
    from agentix.checks import cargo, go

    lines = lines_of(output)[-400:]
    for reader in (reports.python_error, _node_error, _java_error, cargo.panic, go.panic):
        error, place = reader(lines)
        if error and place:
            return signature.failure(place.rpartition(":")[0], error, place)
    return None


def _node_error(lines: list[str]) -> tuple[str, str]:
    for heading, body in reports.sections(lines, re.compile(r"\w*Error(?: \[\w+\])?: .+")):
        if any(line.startswith("    at ") for line in body):
            return heading[0], reports.js_place(body) or reports.js_place(lines) or "node:0"
    return "", ""


def _java_error(lines: list[str]) -> tuple[str, str]:
    for heading, body in reports.sections(lines, re.compile(r'Exception in thread "\S+" (.+)')):
        frames = (re.match(r"\tat (?!java\.)\S+\((\S+:\d+)\)", line) for line in body)
        return heading[1], next((frame[1] for frame in frames if frame), "")
    return "", ""
