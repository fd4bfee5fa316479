"""What a check's output proves."""

import json
from enum import StrEnum
from typing import NamedTuple

from agentix.checks.commands import Sort

SCRIPT = "script"  # The runner of a check whose output no known runner wrote.
# Among a scope's filters, these stand for what no argument of the runner shows.
DESELECTED, TWO_FOLDERS = "deselected", "in two folders"

_NAMES_STORED = 300


class Verdict(StrEnum):
    PASS = "PASS"
    FAIL = "FAIL"
    SKIP = "SKIP"
    UNVERIFIED = "UNVERIFIED"
    ERROR = "ERROR"


class Doubt(StrEnum):
    """A way in which the command line, or the host, stands between a check and its reader."""

    HIDDEN_EXIT = "the exit code is not the check's own"
    CUT_OUTPUT = "part of the output is missing"
    FOREIGN_OUTPUT = "another command may have written the output"
    EDITED_BEFORE = "the command may have changed files before the check"
    EDITED_AFTER = "the command may have changed files after the check"


class Failure(NamedTuple):
    test: str  # As the output spells it. For a diagnostic or a suite that did not load, the file.
    error: str
    place: str  # `path:line`, where the output says.
    signature: str
    cut: bool = False  # The error is missing or shortened, so the signature is not the true one.
    file: str = ""  # The file or Go package that holds the test, where its name does not say.


class Scope(NamedTuple):
    """The tests that a command asked for. No targets means all of them."""

    targets: tuple[str, ...] = ()
    filters: tuple[str, ...] = ()  # Options that leave tests out in ways that we cannot follow.
    folder: str = ""  # Where it ran; empty at the root.


class Result(NamedTuple):
    """A count that the output does not give is None."""

    runner: str
    verdict: Verdict
    passed: int | None = None
    failed: int | None = None
    errors: int | None = None
    skipped: int | None = None
    failures: tuple[Failure, ...] = ()
    complete: bool = False  # Every selected test ran, and every failure is named.
    scope: Scope = Scope()
    sort: Sort = Sort.TEST
    passing: tuple[str, ...] = ()  # The names that the output gives, which may be some or none.
    skipping: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    command: str = ""  # Its own step of the command line, without pipes and redirections.

    @property
    def trusted(self) -> bool:
        """A pass that nothing else in the command could have faked or outdated."""
        return self.verdict is Verdict.PASS and not self.doubts

    def clears(self, failure: Failure, earlier: "Result") -> bool:
        """Whether this run shows that what failed in `earlier` passes."""
        # Behind a script, a tool such as tsc shows itself only while it finds something.
        same_script = self.runner == SCRIPT and self.scope.filters and self.scope == earlier.scope
        if same_script and self.verdict is Verdict.PASS and self.sort is not Sort.TEST:
            return True
        if (self.runner, self.scope.folder) != (earlier.runner, earlier.scope.folder):
            return False
        test = failure.test
        if test in self.skipping or any(_overlap(failure, other) for other in self.failures):
            return False
        # Two files may each have a test of this name, so a bare name counts only in one scope.
        if test in self.passing and (not failure.file or self.scope == earlier.scope):
            return True
        if not self.complete or not (self.passed or self.verdict is Verdict.PASS or self.errors):
            return False
        if self.sort is Sort.TEST and self.passed == 0:
            return False
        if self.scope == earlier.scope:
            return True
        targets, filters, _ = self.scope
        names = (test, failure.file)
        return not filters and (not targets or any(within(n, t) for n in names for t in targets))


def _overlap(one: Failure, other: Failure) -> bool:
    """One is the other, or a file or a group that holds it."""
    return (
        within(one.test, other.test)
        or within(other.test, one.test)
        or other.test == one.file
        or one.test == other.file
    )


def within(test: str, target: str) -> bool:
    rest = test[len(target) :]
    return test.startswith(target) and (not rest or rest.startswith(("/", ":", ".", "[", " > ")))


def judge(*, passed: int | None, bad: int, exit_code: int | None) -> Verdict:
    """An exit code can spoil a pass but never prove one: a pipe hides the runner's own."""
    if bad:
        return Verdict.FAIL
    return Verdict.PASS if passed and not exit_code else Verdict.UNVERIFIED


def counted(
    runner: str,
    counts: tuple[int, int, int, int],
    failures: tuple[Failure, ...],
    exit_code: int | None,
    *,
    stopped: bool = False,
) -> Result:
    """The result of a run that printed its totals: passed, failed, errors and skipped."""
    passed, failed, errors, _ = counts
    bad = failed + errors
    verdict = judge(passed=0 if stopped else passed, bad=bad, exit_code=exit_code)
    complete = not stopped and len(failures) >= bad and bool(bad or not exit_code)
    return Result(runner, verdict, *counts, failures if bad else (), complete)


def uncounted(runner: str, failures: tuple[Failure, ...]) -> Result | None:
    """The result of a run whose totals are missing."""
    return Result(runner, Verdict.FAIL, failures=failures) if failures else None


def diagnosed(
    runner: str,
    failures: tuple[Failure, ...],
    total: int | None,
    exit_code: int | None,
    *,
    stopped: bool = False,
) -> Result | None:
    """The result of a type checker or a linter. `total` is its own count of what it found."""
    if total is None and not failures:
        return None
    errors = max(total or 0, len(failures))
    verdict = judge(passed=1, bad=errors, exit_code=exit_code)
    complete = total == len(failures) and not stopped and verdict is not Verdict.UNVERIFIED
    return Result(runner, verdict, errors=errors, failures=failures, complete=complete)


def summary(result: Result) -> str:
    counts = {name: getattr(result, name) for name in ("passed", "failed", "errors", "skipped")}
    told = ", ".join(f"{count} {name}" for name, count in counts.items() if count)
    return f"{result.runner} {result.verdict}" + (f": {told}" if told else "")


def dumps(result: Result) -> str:
    """Only the first few hundred names of passing and skipped tests are kept."""
    passing, skipping = result.passing[:_NAMES_STORED], result.skipping[:_NAMES_STORED]
    return json.dumps(result._replace(passing=passing, skipping=skipping))


def loads(text: str) -> Result:
    fields = json.loads(text)
    runner, verdict, passed, failed, errors, skipped, failures, complete = fields[:8]
    (targets, filters, folder), sort, passing, skipping, doubts, command = fields[8:]
    return Result(
        runner,
        Verdict(verdict),
        passed,
        failed,
        errors,
        skipped,
        tuple(map(Failure._make, failures)),
        complete,
        Scope(tuple(targets), tuple(filters), folder),
        Sort(sort),
        tuple(passing),
        tuple(skipping),
        tuple(map(Doubt, doubts)),
        command,
    )
