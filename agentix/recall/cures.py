"""The known cure for a check that has just failed.

A matching error alone is weak evidence: many bugs make one test fail with `assert False`. So each
cure's own lines are looked up in the files. If the code that it replaced is back, so is its bug.
"""

import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from agentix import files
from agentix.capture.snapshot import MAX_FILE_BYTES
from agentix.checks import signature
from agentix.checks.result import Failure
from agentix.memory import failures as filing
from agentix.memory import hunks, nodes
from agentix.memory.failures import Match
from agentix.memory.finding import Kind
from agentix.memory.hunks import Fix, Hunk
from agentix.memory.nodes import Node
from agentix.memory.visibility import Visible, visible
from agentix.privacy.redactor import cut
from agentix.recall.framing import framed
from agentix.results import age
from agentix.workspace import Workspace

_BY_CODE = "A bug fixed before is back in the code. The errors could not be compared (cut output)."
_CANDIDATES = 50
_CURES = _ATTEMPTS = _FLAKY = 2
_CURE_CHARACTERS = 5600  # Hosts move context over about 7,000 out to a file.
_ATTEMPT_CHARACTERS = 400


class Candidate(NamedTuple):
    node: Node
    match: Match
    hunks: list[Hunk]
    fix: Fix


class Offer(NamedTuple):
    text: str  # What to tell the agent, or nothing.
    ids: list[str]  # Every node that it names.
    fixes: dict[str, dict[str, list[str]]]  # For each cure, what shows later that it was tried.


def offer(workspace: Workspace, failures: Sequence[Failure]) -> Offer:
    read = _reader(workspace)
    known = _candidates(workspace, Kind.CURE, failures, read)
    cures = _likeliest(known)
    parts = {each.node.id: _cure(each, _CURE_CHARACTERS // len(cures)) for each in cures}
    if not cures and (twin := _same_symptoms(workspace, known, failures)):
        parts[twin.node.id] = _pointer(twin)
    tried = _candidates(workspace, Kind.FAILED_ATTEMPT, failures, read)
    parts |= {each.id: _attempt(each) for each in _relevant(tried, cures, known)[:_ATTEMPTS]}
    flaky = [
        each for each in _candidates(workspace, Kind.FLAKY, failures, read) if each.match.exact
    ]
    parts |= {each.node.id: f"{_label(each.node)} {each.node.title}" for each in flaky[:_FLAKY]}
    fixes = {each.node.id: _trace(workspace, each, failures) for each in cures}
    return Offer(framed("\n\n".join(parts.values())) if parts else "", list(parts), fixes)


def _candidates(
    workspace: Workspace, kind: Kind, failures: Sequence[Failure], read: Callable[[str], str | None]
) -> list[Candidate]:
    matches = {m.node_id: m for m in filing.known(workspace.store, kind, failures)[:_CANDIDATES]}
    found = []
    for node in nodes.load(workspace, list(matches), by_name=True) if matches else ():
        if visible(node) is not Visible.NOTHING:
            # A node's text can come from an import, so it names no file beyond its own anchors.
            own = [hunk for hunk in hunks.of_text(node.text) if hunk.path in node.paths]
            found.append(Candidate(node, matches[node.id], own, hunks.standing(own, read)))
    return found


def _likeliest(candidates: list[Candidate]) -> list[Candidate]:
    """Where some bug is seen to be back, cures that only share its error are left out."""
    back = [each for each in candidates if each.fix is Fix.UNDONE]
    alike = [each for each in candidates if each.fix is Fix.UNKNOWN and each.match.exact]

    def rank(each: Candidate) -> tuple[int, ...]:
        node, match = each.node, each.match
        record = node.helped - node.harmed
        return (
            visible(node) is Visible.WHOLE,
            len(match.exact),
            match.tests,
            record,
            node.occurrences,
        )

    return sorted(back or alike, key=rank, reverse=True)[:_CURES]


def _same_symptoms(
    workspace: Workspace, candidates: list[Candidate], failures: Sequence[Failure]
) -> Candidate | None:
    """A fix that cannot be applied is no cure, but it says where to look."""
    now = {failure.signature for failure in failures if failure.signature}
    for each in sorted(candidates, key=lambda each: each.fix):
        if each.match.exact and (
            each.fix is Fix.REWRITTEN
            or each.match.exact == now == filing.signatures(workspace.store, each.node.id)
        ):
            return each
    return None


def _relevant(
    attempts: list[Candidate], cures: list[Candidate], known: list[Candidate]
) -> list[Node]:
    """Tries at the code as it is now, unless they turned out to be a part of the cure."""
    if known and not cures:
        return []
    written = {line for cure in cures for hunk in cure.hunks for line in hunk.side("+")}
    return [
        each.node
        for each in attempts
        if each.fix is Fix.UNDONE and (each.match.exact or cures)
        if written.isdisjoint(line for hunk in each.hunks for line in hunk.side("+"))
    ]


def _trace(
    workspace: Workspace, cure: Candidate, failures: Sequence[Failure]
) -> dict[str, list[str]]:
    leading = [hunk for hunk in cure.hunks if hunk.path == cure.hunks[0].path]
    about = filing.filed(workspace.store, cure.node.id, failures)
    return {
        "lines": sorted(hunks.marks(leading))[:50],
        "tests": [signature.of_test(failure) for failure in about[:20]],
    }


def _reader(workspace: Workspace) -> Callable[[str], str | None]:
    @cache
    def read(path: str) -> str | None:
        """Redacted, as the stored diff is."""
        full = os.path.join(workspace.project.root, path)
        inside = not os.path.isabs(workspace.project.relative(os.path.realpath(full)))
        if not (inside and os.path.isfile(full) and files.size(full) <= MAX_FILE_BYTES):
            return None
        return workspace.redactor.source(path, files.read(full) or b"")

    return read


def _label(node: Node) -> str:
    return f"[{node.kind} {node.id}, {node.state}, {age(node.updated_at)}]"


def _unconfirmed(node: Node) -> str:
    return f"{_label(node)} {node.title}\nUnconfirmed. Details: agentix memory show {node.id}"


def _cure(cure: Candidate, characters: int) -> str:
    node = cure.node
    if visible(node) is Visible.TITLE:
        return _unconfirmed(node)
    opening = "This failure was fixed before." if cure.match.exact else _BY_CODE
    lines = [f"{_label(node)} {opening}", cut(node.text, characters)]
    if node.changed:
        undone = "the old lines are back" if cure.fix is Fix.UNDONE else "it may have been undone"
        lines.append(
            f"The code has changed since this fix ({', '.join(node.changed[:5])}); {undone}."
        )
    return "\n".join(lines)


def _pointer(twin: Candidate) -> str:
    node, why = twin.node, "that fix is still in place, so look for another cause"
    if twin.fix is Fix.REWRITTEN:
        places = ", ".join((node.changed or node.paths)[:5])
        why = f"the lines that were fixed have been rewritten, so look at {places} first"
    opening = "Not the cure: this failed the same way before"
    return f"{_label(node)} {opening}, but {why}. It was: {node.title}"


def _attempt(node: Node) -> str:
    if visible(node) is Visible.TITLE:
        return _unconfirmed(node)
    lines = [line for line in node.text.split("\n") if line.startswith(("-", "+"))]
    change = cut("\n".join(lines), _ATTEMPT_CHARACTERS)
    return f"{_label(node)} This was tried, did not help, and was undone:\n{change}"
