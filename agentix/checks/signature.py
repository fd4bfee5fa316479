"""A failure's identity: the same when a bug returns, different for another bug."""

import hashlib
import re

from agentix.checks.result import Failure

_MAX_ERROR = 1000
_VOLATILE = re.compile(
    r"0x[0-9a-fA-F]{6,}"
    r"|(?:/private)?(?:/tmp|/var/folders|/var/tmp)/[^\s'\"),]*"
    r"|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"
    r"|\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?"
    r"|\b\d{1,9}(?:\.\d{1,9})? ?(?:ms|s|seconds)\b"
    r"|\bline \d+|(?<=\.py):\d+|\bid='\d+'"
)


def failure(test: str, error: str, place: str) -> Failure:
    """A failure with its signature. The place is left out, as traceback styles differ on it."""
    error = error.strip()[:_MAX_ERROR]
    stable = " ".join(_VOLATILE.sub("#", error.partition("\n")[0]).split())
    name = (
        test.rpartition("/")[2]
        if "[" not in test
        else test[test.rfind("/", 0, test.find("[")) + 1 :]
    )
    digest = hashlib.sha256(f"{name}\0{stable}".encode()).hexdigest()[:16]
    return Failure(test, error, place, digest)
