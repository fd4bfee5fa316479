"""Telling a change that silences a check from one that satisfies it."""

import re

from agentix.checks.commands import Sort
from agentix.checks.paths import is_test
from agentix.checks.result import Failure, Result
from agentix.memory.changes import FileChange, hunks_of

_ASSERTION = re.compile(
    r"\b(?:self\.)?assert|\bexpect\b|\.should\b|\braises\(|\bt\.(?:assert|Err|Fatal|Fail|is\b|ok\b"
    r"|\w*[eE]qual|same|throws)|\brequire\.[A-Z]|\.to[A-Z]\w+\(|\bdef test|\bfunc Test|@Test\b"
    r"|#\[(?:\w+::)?test\]|\b(?:it|test)\(|\bwant\b|\bexpected\b"
)
_INLINE_ASSERTION = re.compile(r"\bassert(?:_eq|_ne)?!|#\[(?:\w+::)?test\]")
_SKIP = re.compile(
    r"\b(?:mark|pytest|unittest|self|it|test|describe|t)\.(?:skip|Skip|xfail|only|todo|fail[si]"
    r"|importorskip|expectedFailure)|@(?:skip|expectedFailure|Disabled|Ignore)\b|\bSkipTest\b"
    r"|\bx(?:it|test|describe)\(|#\[(?:ignore|should_panic)|\b(?:skip|todo): *(?:true|['\"])"
    r"|--deselect|--ignore\b|collect_ignore|testpaths|norecursedirs|testPathIgnore|skipTests"
    r"|__test__ *=|//go:build ignore"
)
_ESCAPE = re.compile(r"(?:except\b|(?:\} *)?catch\b|return;?$|with .*(?:suppress|raises)\()")
_SUPPRESSION = re.compile(
    r"noqa|type: *ignore|mypy: *(?:ignore|disable)|@ts-(?:ignore|expect|nocheck)|eslint-disable"
    r"|#!?\[allow\(|nolint|SuppressWarnings|\bas any\b|\bcast\(Any"
)
_RELAXED = re.compile(r"ignore|exclude|disable|strict|select|[Ss]kip|[nN]oImplicit|noUnused|allow")
_SETTINGS = (".toml", ".ini", ".cfg", ".json", ".yaml", ".yml", ".xml")
_WRONG_VALUE = re.compile(r"(?i)assert|expect|did not raise|\bwant\b|\bgot\b|snapshot|!==?")


def weakens(change: list[FileChange], failures: list[Failure], failed: Result, now: Result) -> bool:
    if failed.sort is Sort.RUN:
        return False
    if failed.sort is not Sort.TEST:
        return any(map(_suppresses, change))
    if _fewer_ran(failed, now) or any(_SKIP.search(x) for f in change for x in _only(f, "+")):
        return True
    tests = [file for file in change if is_test(file.path) or is_test(file.moved_from)]
    own = [f for f in tests if any(_holds(f.moved_from or f.path, each) for each in failures)]
    named = all(failure.file or "." in failure.test for failure in failures)
    if any(map(_hollows, own if named else tests)):
        return True
    inline = (x for file in change if file.path.endswith(".rs") for x in _only(file, "-"))
    if any(map(_INLINE_ASSERTION.search, inline)):
        return True
    if len(tests) < len(change):
        return False
    # Only tests changed. After a wrong value, that is the expectation bending to the code.
    wrong_value = any(f.cut or _WRONG_VALUE.search(f.error) for f in failures)
    setup_only = all(file.path.endswith("conftest.py") for file in tests)
    return (wrong_value and not setup_only) or not any(_only(file, "+") for file in tests)


def _fewer_ran(failed: Result, now: Result) -> bool:
    """Counts compare only between two whole runs of the same tests."""
    if failed.scope != now.scope or not (failed.complete and now.complete):
        return False
    if failed.passed is None or now.passed is None:
        return False
    return now.passed + (now.failed or 0) < failed.passed + (failed.failed or 0)


def _holds(path: str, failure: Failure) -> bool:
    stem = path.rpartition("/")[2].partition(".")[0]
    return any(stem in told for told in (failure.test, failure.file, failure.place))


def _hollows(file: FileChange) -> bool:
    return (
        not file.diff
        or bool(file.moved_from)  # Under its new name it may no longer be run.
        or file.path.endswith(".snap")
        or any(map(_ASSERTION.search, _only(file, "-")))
        or any(map(_ESCAPE.match, _only(file, "+")))
    )


def _suppresses(file: FileChange) -> bool:
    if file.path.endswith(_SETTINGS):
        return bool(_RELAXED.search(file.diff))
    gone = not file.anchors or file.only_moved
    return gone or any(map(_SUPPRESSION.search, _only(file, "+")))


def _only(file: FileChange, sign: str) -> set[str]:
    """The lines that were added, or removed, and not just moved or indented."""
    found = hunks_of([file])
    added, removed = ({x.strip() for hunk in found for x in hunk.side(each)} for each in "+-")
    return added - removed if sign == "+" else removed - added
