"""What a check's output proves."""

import json
from enum import StrEnum
from typing import NamedTuple


class Verdict(StrEnum):
    PASS = "PASS"
    FAIL = "FAIL"
    SKIP = "SKIP"
    UNVERIFIED = "UNVERIFIED"
    ERROR = "ERROR"


class Failure(NamedTuple):
    test: str
    error: str
    place: str  # `path:line`, where the output says.
    signature: str


class Scope(NamedTuple):
    """The tests that a command asked for. No targets means all of them."""

    targets: tuple[str, ...] = ()
    filters: tuple[str, ...] = ()  # Options that leave tests out in ways that we cannot follow.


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

    def clears(self, test: str, earlier: "Result") -> bool:
        """Whether this run shows that a test which failed in `earlier` passes."""
        if self.runner != earlier.runner or not (self.complete and self.passed):
            return False
        if any(_within(test, f.test) or _within(f.test, test) for f in self.failures):
            return False
        if self.scope == earlier.scope:
            return True
        targets, filters = self.scope
        return not filters and (not targets or any(_within(test, target) for target in targets))


def _within(test: str, target: str) -> bool:
    return test.startswith(target) and test[len(target) :][:1] in ("", "/", ":", ".", "[")


def judge(*, passed: int | None, bad: int, exit_code: int | None) -> Verdict:
    """An exit code can spoil a pass but never prove one: a pipe hides the runner's own."""
    if bad:
        return Verdict.FAIL
    return Verdict.PASS if passed and not exit_code else Verdict.UNVERIFIED


def summary(result: Result) -> str:
    counts = {name: getattr(result, name) for name in ("passed", "failed", "errors", "skipped")}
    told = ", ".join(f"{count} {name}" for name, count in counts.items() if count)
    return f"{result.runner} {result.verdict}" + (f": {told}" if told else "")


def dumps(result: Result) -> str:
    return json.dumps(result)


def loads(text: str) -> Result:
    runner, verdict, passed, failed, errors, skipped, failures, complete, scope = json.loads(text)
    return Result(
        runner,
        Verdict(verdict),
        passed,
        failed,
        errors,
        skipped,
        tuple(map(Failure._make, failures)),
        complete,
        Scope(tuple(scope[0]), tuple(scope[1])),
    )
