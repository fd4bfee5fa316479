"""Looking knowledge up by failure. Every failing check's hook asks, so this imports little.

A failure is filed under its signature and under its test. Where the output was cut before the
error, the test is all that is known; cut shorter still, only the number of failures is, or that
there were some. A match by any of these needs other evidence.
"""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from agentix.checks import signature
from agentix.checks.commands import Sort
from agentix.checks.result import SCRIPT, Failure, Result, Verdict
from agentix.store.connection import Store, marks

SLIP = "failure:slip"  # What a compiler or a linter found, or what kept the code from loading.

_FAILURES_FILED = 200
_IN_USE = "state <> 'obsolete' AND quarantine = ''"


class Match(NamedTuple):
    node_id: str
    exact: frozenset[str]  # The signatures that it shares with these failures.
    tests: int  # How many of the tests it shares, counting those whose error one side lacks.


def tally(result: Result) -> tuple[Failure, ...]:
    """Stand-ins, with no signature, for the number of failing tests and for "some of them"."""
    if (
        result.verdict is not Verdict.FAIL
        or result.sort is not Sort.TEST
        or result.runner == SCRIPT
    ):
        return ()
    count = 0 if result.failed is None else result.failed + (result.errors or 0)
    unnamed = not result.failures
    some = Failure(f"Tests failing in {result.runner}", "", "", "", cut=unnamed and not count)
    number = Failure(f"{count} failing in {result.runner}", "", "", "", cut=unnamed)
    return (number, some) if count else (some,)


def keys(failures: Sequence[Failure]) -> tuple[str, ...]:
    """What to file a node under."""
    return tuple(
        key
        for failure in failures[:_FAILURES_FILED]
        for key in (
            f"test:{signature.of_test(failure)}",
            f"cut:{signature.of_test(failure)}" if failure.cut else failure.signature,
        )
        if key
    )


def any_known(store: Store, failures: Sequence[Failure]) -> bool:
    asked = list(_asked(failures))
    sql = f"SELECT 1 FROM signature WHERE signature IN ({marks(asked)}) LIMIT 1"
    return bool(store.value(sql, *asked))


def known(store: Store, kind: str, failures: Sequence[Failure]) -> list[Match]:
    """The nodes about these failures, those that explain most of them first."""
    tests = _asked(failures)
    shared = defaultdict(set)
    for id, key in store.rows(
        "SELECT node.id, signature.signature FROM signature JOIN node ON node.id = node_id "
        f"WHERE signature.signature IN ({marks(list(tests))}) AND kind = ? AND {_IN_USE} "
        "ORDER BY updated_at DESC, node.id",
        *(*tests, kind),
    ):
        shared[id].add(key)
    matches = [
        Match(id, frozenset(key for key in found if ":" not in key), len({tests[k] for k in found}))
        for id, found in shared.items()
    ]
    return sorted(matches, key=lambda match: (-len(match.exact), -match.tests))


def filed(store: Store, node_id: str, failures: Sequence[Failure]) -> list[Failure]:
    """Those of the failures whose test the node is about."""
    own = _keys_of(store, node_id)
    return [each for each in failures[:_FAILURES_FILED] if f"test:{signature.of_test(each)}" in own]


def signatures(store: Store, node_id: str) -> set[str]:
    """The signatures of all the failures that a node is about."""
    return {key for key in _keys_of(store, node_id) if ":" not in key}


def flaky_tests(store: Store) -> set[str]:
    """The names of the tests that lately both passed and failed on the same files."""
    rows = store.rows(
        "SELECT ref FROM node WHERE kind = 'flaky' AND state = 'validated' AND ref IS NOT NULL "
        "AND (expires_at IS NULL OR expires_at > ?)",
        time.time(),
    )
    return {test for (test,) in rows}


def _asked(failures: Sequence[Failure]) -> dict[str, str]:
    """The keys to look under, each with its test. Two errors seen in full must be the same."""
    tests: dict[str, str] = {}
    for failure in failures[:_FAILURES_FILED]:
        test = signature.of_test(failure)
        asked = [f"test:{test}"] if failure.cut else [f"cut:{test}", failure.signature]
        tests |= dict.fromkeys(filter(None, asked), test)
    return tests


def _keys_of(store: Store, node_id: str) -> set[str]:
    rows = store.rows("SELECT signature FROM signature WHERE node_id = ?", node_id)
    return {key for (key,) in rows}
