"""Reading a command's output with the runner that wrote it. Only that runner is imported."""

# ruff: noqa: RUF001
import re
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import NamedTuple

from agentix.activity import Activity
from agentix.checks import shell, trust
from agentix.checks.commands import Invocation, Sort, invocation, invocations
from agentix.checks.result import SCRIPT, TWO_FOLDERS, Doubt, Result, Scope, Verdict

Reader = Callable[[list[str], tuple[str, ...], int | None], Result | None]


class Runner(NamedTuple):
    sort: Sort
    mark: str  # Matches a line that only this runner prints.
    totals_last: bool = True  # One summary covers the whole run.


# Each is a module of this package, with a `Reader` named `read`.
RUNNERS = {
    "pytest": Runner(
        Sort.TEST,
        r"=+ (?:test session starts|short test summary info|FAILURES)|(?:FAILED|ERROR) \S+\.py\b"
        r"|(?:=+ )?\d+ (?:passed|failed|skipped|errors?)\b.* in \d[\d.]*s\b|[.FEsxX]+ +\[100%\]$",
    ),
    "unittest": Runner(Sort.TEST, r"Ran \d+ tests? in \d|(?:FAIL|ERROR): \w+ \([\w.]+\)"),
    "jest": Runner(Sort.TEST, r"Test Suites: .*\d total|  ● .* › "),
    "vitest": Runner(Sort.TEST, r" Test Files  \S| RUN  v\d| FAIL  \S+ > "),
    "mocha": Runner(Sort.TEST, r"  \d+ passing \(\d+\w+\)$| Exception during run: "),
    "node": Runner(Sort.TEST, r"[#ℹ] (?:duration_ms|fail) \d|✖ failing tests:|test at \S+:\d+:\d"),
    "cargo": Runner(Sort.TEST, r"test result: \w+\. \d|error: could not compile `", False),
    "go": Runner(Sort.TEST, r'(?:ok  |FAIL)\t\S|--- FAIL: \S+ \(|\{"Time":.*"Action":', False),
    "maven": Runner(Sort.TEST, r"\[\w+\] (?:Tests run: \d|BUILD (?:FAILURE|SUCCESS))", False),
    "tsc": Runner(Sort.TYPES, r"\S.*(?:\d\):|\d -) error TS\d+: "),
    "mypy": Runner(
        Sort.TYPES,
        r'Found \d+ errors? in \d+ files? \(|Success: no issues found|\{"file": .*"severity"',
    ),
    "ruff": Runner(Sort.LINT, r"Found \d+ errors?(?: \(\d+ fixed.*)?\.$|All checks passed!$"),
}

_COLOUR = r"\x1b\[[0-9;?]*[A-Za-z]"
_COMPACTED = "[agentix compacted "
_MAX_LINE = 4000
_MAX_CHECKS = 20
_SEVERITY = (Verdict.FAIL, Verdict.ERROR, Verdict.UNVERIFIED, Verdict.SKIP, Verdict.PASS)


def read(activity: Activity) -> Result | None:
    """What a finished command proves, if it was a check. Of several checks, the worst."""
    return _worst(read_all(activity))


def read_all(activity: Activity) -> list[Result]:
    """One result for each runner that a finished command ran."""
    if activity.background or invocation(activity.command) is None:
        return []
    line, lines = shell.steps(activity.command), lines_of(activity.output)
    calls = invocations(line)[:_MAX_CHECKS]  # Any others count as foreign steps.
    found = _results(activity, line, calls, lines, activity.exit_code)
    if activity.exit_code and len(found) > 1 and any(result.failures for result in found):
        # The check that failed explains the exit code, which then says nothing against the others.
        found = _results(activity, line, calls, lines, None)
    return found


def read_output(output: str) -> Result | None:
    """What output says of itself when its command is unknown. A pass is then never trusted."""
    if output.lstrip().startswith(("<?xml", "<testsuite")):
        from agentix.checks import junit

        result = junit.read(output.lstrip())
    else:
        result = _worst(list(_recognised(lines_of(output), None)))
    return result and result._replace(doubts=(Doubt.HIDDEN_EXIT,))


def lines_of(output: str) -> list[str]:
    plain = re.sub(_COLOUR, "", output) if "\x1b" in output else output
    text = plain.replace("\r\n", "\n").rstrip()
    return [line.rpartition("\r")[2][:_MAX_LINE].rstrip() for line in text.split("\n")]


def _worst(results: list[Result]) -> Result | None:
    def rank(result: Result) -> tuple[int, bool]:
        return _SEVERITY.index(result.verdict), result.sort is not Sort.TEST

    return min(results, key=rank, default=None)


def _results(
    activity: Activity,
    line: list[shell.Step],
    calls: list[Invocation],
    lines: list[str],
    exit_code: int | None,
) -> list[Result]:
    found: dict[tuple[str, Sort], Result] = {}
    for call in calls:
        setting = trust.setting(line, call, calls, activity.cwd)
        own_exit = None if Doubt.HIDDEN_EXIT in setting.doubts else exit_code
        ours = "agentix" in (word.rpartition("/")[2] for word in line[call.step].words[:4])
        told = _read(call, lines, exit_code)
        # `agentix run` and `verify` record their checks themselves, unless a sandbox stops them.
        if ours and (not told or _COMPACTED in activity.output):
            continue
        for result in told or [_silent(call, activity, own_exit)]:
            result = _doubted(result, setting, activity)
            result = result._replace(command=shell.spelled(line, call.step))
            if other := found.get((result.runner, result.sort)):
                result = _joined(other, result)
            found[result.runner, result.sort] = result
    return list(found.values())


def _read(call: Invocation, lines: list[str], exit_code: int | None) -> list[Result]:
    if call.runner is None:
        scope = Scope(filters=call.arguments)
        return [result._replace(scope=scope) for result in _recognised(lines, exit_code)]
    result = _reader(call.runner)(lines, call.arguments, exit_code)
    return [result._replace(sort=call.sort)] if result else []


def _recognised(lines: list[str], exit_code: int | None) -> Iterator[Result]:
    lines = _by_package(lines)
    text = "\n".join(line[:300] for line in lines)
    for name, runner in RUNNERS.items():
        if re.search(f"(?m)^(?:{runner.mark})", text) and (
            result := _reader(name)(lines, (), exit_code)
        ):
            yield result._replace(sort=runner.sort)


def _by_package(lines: list[str]) -> list[str]:
    """`pnpm -r` mixes the output of its packages, and starts each line with whose it is."""
    started = (re.match(r"(\S+ [\w:-]+)\$ ", line) for line in lines if "$ " in line)
    packages: dict[str, list[str]] = {found[1]: [] for found in started if found}
    if not packages:
        return lines
    rest: list[str] = []
    for line in lines:
        owner, _, said = f"{line} ".partition(": ")
        packages.get(owner, rest).append(said.rstrip() if owner in packages else line)
    return [line for part in (*packages.values(), rest) for line in part]


def _reader(name: str) -> Reader:
    reader: Reader = import_module(f"agentix.checks.{name}").read
    return reader


def _silent(call: Invocation, activity: Activity, own_exit: int | None) -> Result:
    """With no output to read, an exit code vouches for a build or a linter, never for tests."""
    from agentix.checks.missing import wanting

    # Behind `| head`, a compiler that printed nothing found nothing.
    dropped = re.search(r"grep|>(?!&)|tail -(?:n ?)?[1-4]\b", activity.command)
    printed = activity.output.strip() or activity.exit_code != 0
    mute = call.runner in ("tsc", "go") and not (printed or dropped)
    excused = "--exit-zero" in call.arguments or "No Python files found" in activity.output
    if activity.exit_code != 0 and wanting(activity.output, activity.exit_code):
        verdict = Verdict.ERROR
    elif call.sort is not Sort.TEST and (own_exit == 0 or mute) and not excused:
        verdict = Verdict.PASS
    else:
        verdict = Verdict.FAIL if own_exit and call.runner is None else Verdict.UNVERIFIED
    asked = tuple(word for word in call.arguments if word not in ("--noEmit", "--offline", "-q"))
    scope = Scope(filters=() if asked == ("./...",) else asked)
    complete = verdict is Verdict.PASS
    return Result(call.runner or SCRIPT, verdict, complete=complete, scope=scope, sort=call.sort)


def _doubted(result: Result, setting: trust.Setting, activity: Activity) -> Result:
    doubts = set(setting.doubts)
    doubts |= {Doubt.CUT_OUTPUT} if activity.truncated else set()
    doubts |= {Doubt.HIDDEN_EXIT} if activity.exit_code is None else set()
    result = result._replace(
        doubts=tuple(doubt for doubt in Doubt if doubt in doubts),
        scope=result.scope._replace(folder=setting.folder),
    )
    in_parts = result.runner in RUNNERS and not RUNNERS[result.runner].totals_last
    if Doubt.CUT_OUTPUT in doubts and (in_parts or result.runner == "tsc"):
        result = result._replace(
            passed=None if result.passed else result.passed,
            failed=None,
            skipped=None,
            complete=result.complete and result.verdict is Verdict.PASS,
        )
    lost = setting.ending_lost or (activity.truncated and Doubt.HIDDEN_EXIT in doubts)
    if setting.forgeable or (in_parts and lost and result.sort is Sort.TEST):
        verdict = Verdict.UNVERIFIED if result.verdict is Verdict.PASS else result.verdict
        return result._replace(verdict=verdict, complete=False, passing=())
    return result


def _joined(first: Result, second: Result) -> Result:
    """Two runs of one runner share the output, so their passes are not known apart."""
    if first.scope == second.scope:
        return second
    both = min(first, second, key=lambda result: _SEVERITY.index(result.verdict))
    doubts = tuple(doubt for doubt in Doubt if doubt in first.doubts + second.doubts)
    if Doubt.HIDDEN_EXIT in doubts and both.verdict is Verdict.PASS:  # One may have died unseen.
        both = both._replace(verdict=Verdict.UNVERIFIED, complete=False)
    apart = [TWO_FOLDERS] * (first.scope.folder != second.scope.folder)
    scope = Scope((), (repr(first.scope), repr(second.scope), *apart), first.scope.folder)
    return both._replace(scope=scope, doubts=doubts)
