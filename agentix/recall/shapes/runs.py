"""Test runs: the counts, and every failing name with its error."""

from collections import defaultdict

from agentix.checks import runners
from agentix.checks.result import Verdict, summary
from agentix.recall.shapes.lines import clip
from agentix.recall.shapes.logs import SEVERE

_OTHER_ERRORS = 10


def shrink(lines: list[str]) -> str | None:
    result = runners.read_output("\n".join(lines))
    if result is None or not (result.failures or result.verdict is Verdict.PASS):
        return None  # What went wrong is somewhere that the runner's reader does not look.
    by_error: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for failure in result.failures:
        by_error[failure.error].append((failure.test, failure.place))
    told = [summary(result)]
    for error, tests in by_error.items():
        (first, place), *same = tests
        told.append(f"{first}{_at(first, place)}: {clip(' '.join(error.split())) or 'failed'}")
        told += [f"  likewise {test}{_at(test, at) * (at != place)}" for test, at in same]
    if (unnamed := (result.failed or 0) + (result.errors or 0) - len(result.failures)) > 0:
        told.append(f"[{unnamed:,} more failures are counted but not named]")
    # Another step of the same command may have failed before or after the tests.
    others = [] if result.failures else [line for line in lines if SEVERE.search(line[:1000])]
    last = [line for line in lines[-3:] if not any(f.test in line for f in result.failures)]
    told += [clip(line.strip("= ")) for line in dict.fromkeys(others[:_OTHER_ERRORS] + last)]
    return "\n".join(filter(None, told))


def _at(test: str, place: str) -> str:
    path, _, line = place.rpartition(":")
    if not place:
        return ""
    return f" (line {line})" if path and test.startswith(path) else f" ({place})"
