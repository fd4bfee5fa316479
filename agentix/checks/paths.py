"""Telling test files from the code that they test."""

import re

_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|__mocks__|__snapshots__|specs?|e2e|testdata|fixtures|js_tests)/"
    r"|(?:^|/)(?:test_[^/]*|tests|conftest)\.py$|[._](?:test|spec)\.\w+$"
    r"|[a-z]Tests?\.(?:java|kt|cs)$|(?:^|/)test\.[cm]?[jt]s$"
)


def is_test(path: str) -> bool:
    """A test, or something that only tests use."""
    return _TEST.search(path) is not None
