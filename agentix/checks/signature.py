"""A failure's identity: the same when a bug returns, different for another bug."""

import re
from _blake2 import blake2b  # `hashlib` would load OpenSSL into every failing check's hook.

from agentix.checks.result import Failure

_MAX_ERROR = 1000
_VOLATILE = (
    r"0x[0-9a-fA-F]{6,}|(?<=\.\.\.)[0-9a-fx]{4,}(?=>)|(?<= at )0x[0-9a-f]*(?=\.\.\.)"
    r"|(?:/private)?(?:/tmp|/var/folders|/var/tmp)/[^\s'\"),]*"
    r"|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"
    r"|\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?"
    r"|\b\d{1,9}(?:\.\d{1,9})? ?(?:ms|s|seconds)\b"
    r"|\bline \d+|\bid='\d+'|(?<=localhost:)\d+|(?<=127\.0\.0\.1:)\d+|(?<=[a-z])@[0-9a-f]{6,8}\b"
)
_LINE_NUMBER = r"(\.(?:py|[cm]?[jt]sx?|rs|go|java))(?::\d+)+"
# Each checkout has its own path to the same source file.
_SOURCE_FOLDER = (
    r"(?<![\w./])(?:file://)?/(?:[\w.@+-]+/)+(?=[\w.-]+\.(?:py|[cm]?[jt]sx?|rs|go|java)\b)"
)


def failure(test: str, error: str, place: str, *, lines: int = 1, file: str = "") -> Failure:
    """A failure with its signature. The place is left out, as traceback styles differ on it.

    `lines` is how many lines of the error tell it from others, and stay the same in every style.
    """
    error = error.strip()[:_MAX_ERROR]
    told = " ".join([line for line in error.split("\n") if line.strip()][:lines])
    # Compiling a pattern costs a hook more than using it, so each waits for a sign of its need.
    stable = re.sub(_SOURCE_FOLDER, "", told) if "/" in told else told
    stable = re.sub(_LINE_NUMBER, r"\1", stable) if "." in told and ":" in told else stable
    stable = re.sub(_VOLATILE, "#", stable)
    return Failure(test, error, place, _digest(test, " ".join(stable.split())), not error, file)


def of_test(failure: Failure) -> str:
    """What all failures of one test share."""
    return _digest(failure.test, "")


def _digest(test: str, error: str) -> str:
    # The folder in front of a test's file depends on where the run started.
    name = re.sub(r"^[^\s\[:]*/(?=[^\s/]+\.\w)| \(line \d+\)$", "", test)
    return digest(f"{name}\0{error}")


def digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
