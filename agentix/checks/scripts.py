"""What a project's test script most likely ran.

A script may leave tests out without a word, so this is for learning. Gates ask `Result.clears`.
"""

import re

from agentix.checks import arguments
from agentix.checks.commands import invocation
from agentix.checks.result import Failure, Result, Scope

# The script that stands for all tests, and not one such as `test:unit`.
_SUITE = re.compile(
    r"(?:(?:npm|pnpm|yarn|bun|make|just|task|hatch|pdm)(?: -s| --silent| -j\d*| run-script)*"
    r" (?:tests?|check)|tox|nox|(?:\S*/)?(?:run[-_]?)?tests?\.sh)(?P<rest>(?: \S+)*)"
)
_SELECTS_NOTHING = re.compile(
    r"--|-[qsvx]+|-j\d*|--(?:run|silent|verbose|ci|coverage|runInBand|no-color)"
    r"|--(?:reporter|tb|watch|watchAll)=\S+"
)


def likely_clears(result: Result, failure: Failure, earlier: Result) -> bool:
    """As `Result.clears`, taking the test script to run all tests, or the files named."""
    if result.clears(failure, earlier):
        return True
    scope = _asked(result)
    if scope is None or _is_another_suite(earlier):
        return False
    if not scope.targets and _count(result) < _count(earlier):
        return False  # With fewer tests than the failing run had, it is not all of them.
    return result._replace(scope=scope).clears(failure, earlier)


def _asked(result: Result) -> Scope | None:
    """None unless it ran through the test script."""
    if not (script := _SUITE.fullmatch(" ".join(result.scope.filters))):
        return None
    words = tuple(word for word in script["rest"].split() if not _SELECTS_NOTHING.fullmatch(word))
    return arguments.scope(words, filters="-", values="")._replace(folder=result.scope.folder)


def _is_another_suite(result: Result) -> bool:
    call = invocation(result.command)
    return call is not None and call.runner is None and _asked(result) is None


def _count(result: Result) -> int:
    return (result.passed or 0) + (result.failed or 0)
