"""How the rules put statements, failures and changes into a node's words."""

import re
from collections.abc import Iterable, Sequence

from agentix.activity import Activity
from agentix.checks.result import Failure
from agentix.memory.finding import MAX_TITLE, Cited, Draft, Finding, Kind, statement_id, title_of
from agentix.memory.moves import in_title
from agentix.privacy.redactor import cut

_MAX_DIFF = 6000
_FAILURES_NAMED = 3


def said(kind: Kind, text: str, activity_id: int, activity: Activity) -> Finding:
    """Somebody's own words, as they stand."""
    draft, cited = Draft(kind, title_of(text), text, activity.origin), Cited("stated", activity_id)
    source = f"said:{activity_id}"
    return Finding(statement_id(kind, text), draft, source, activity.at, citations=(cited,))


def title(failure: Failure, relation: str, paths: Sequence[str]) -> str:
    """The failure gives way, so that the path at the end stays in view."""
    ending = f", {relation} {in_title(paths[0])}" + (
        f" and {len(paths) - 1} more" if paths[1:] else ""
    )
    start, room = headline(failure), MAX_TITLE - len(ending)
    if len(start) > room:
        test = re.sub(r"^[^\s\[]*(?:::|/)", "", failure.test)
        most = max(room - (len(start) - len(failure.test[:200])), room // 2)  # The error has half.
        start = headline(failure._replace(test=_within(test, most)))
    return _within(start, room) + ending


def headline(failure: Failure) -> str:
    lines = failure.error.split("\n")
    # Jest, Node and Rust open with a line that is the same for every assertion.
    generic = lines[0].startswith(("expect(", "Expected values", "assertion `"))
    error = " ".join(" ".join(lines[: 3 if generic else 1]).split())[:200]
    stub = failure.cut and re.fullmatch(r"\S*(?: \S{0,6})?\.\.\.", error)  # As "Asserti...".
    return f"{failure.test[:200]} ({error})" if error and not stub else failure.test[:200]


def failed(failures: Sequence[Failure]) -> list[str]:
    lines = [f"Failed: {headline(failure)}" for failure in failures[:_FAILURES_NAMED]]
    more = len(failures) - _FAILURES_NAMED
    return [*lines, f"Failed: {more} more"] if more > 0 else lines


def diff(files: Iterable[tuple[str, str]]) -> str:
    """From paths and their hunks, in the form that `hunks.of_text` reads."""
    parts = (f"--- {path}\n{hunks or '(content not kept)'}" for path, hunks in files)
    return cut("\n".join(parts), _MAX_DIFF)


def _within(text: str, room: int) -> str:
    return text if len(text) <= room else f"{text[: room - 1].rstrip()}…"
