"""Reading a command's output with the runner that wrote it."""

import re
from collections.abc import Callable

from agentix.activity import Activity
from agentix.checks import pytest, unittest
from agentix.checks.commands import invocation
from agentix.checks.result import Result, Scope, Verdict

Reader = Callable[[list[str], tuple[str, ...], int | None], Result | None]

RUNNERS: dict[str, Reader] = {"pytest": pytest.read, "unittest": unittest.read}

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


def read(activity: Activity) -> Result | None:
    """What a finished command proves, if it was a check."""
    call = None if activity.background else invocation(activity.command)
    if call is None:
        return None
    lines = _COLOUR.sub("", activity.output).splitlines()
    if call.runner:
        result = RUNNERS[call.runner](lines, call.arguments, activity.exit_code)
        return result or Result(call.runner, Verdict.UNVERIFIED)
    for reader in RUNNERS.values():
        if result := reader(lines, (), activity.exit_code):
            return result._replace(scope=Scope(filters=call.arguments))
    return None
