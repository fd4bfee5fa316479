"""An edit that left the failure in place and was undone."""

import re
from collections.abc import Iterator
from itertools import pairwise

from agentix.checks.commands import Sort
from agentix.checks.paths import is_test
from agentix.code.anchors import Anchor
from agentix.memory import failures as filing
from agentix.memory import hunks
from agentix.memory.finding import FIRST_HAND, Draft, Finding, Kind, node_id
from agentix.memory.history import Check, Episode, History
from agentix.memory.hunks import Hunk
from agentix.memory.rules import wording
from agentix.memory.rules.cure import in_full

_LAST_TRIES = 10
# Lines that look at a failure and do not try to fix it.
_PROBE = re.compile(
    r"#|//|(?:e?print(?:ln)?!?|pprint|dbg!|breakpoint|debugger|console\.\w+|fmt\.F?[pP]rint\w*"
    r"|System\.(?:out|err)\.\w+|(?:log|logger|logging)\.\w+|import (?:pdb|sys|pprint))\b"
)


def attempts(history: History) -> Iterator[Finding]:
    undone: dict[tuple[int, ...], list[tuple[Check, list[Hunk]]]] = {}
    for episode in history.episodes:
        if len(episode.sightings) < 2 or episode.latest.result.sort not in (Sort.TEST, Sort.RUN):
            continue
        # Tests that failed together share their attempts.
        runs = (*(each.check.position for each in episode.sightings), episode.latest.position)
        if runs not in undone:
            undone[runs] = list(_undone(history, episode))
        yield from (_finding(history, episode, *each) for each in undone[runs])


def _undone(history: History, episode: Episode) -> Iterator[tuple[Check, list[Hunk]]]:
    """Tries that stood at the last failure and are gone now, each with the run that tested it."""
    first = episode.sightings[0].check
    checks = [sighting.check for sighting in episode.sightings[-_LAST_TRIES - 1 :]]
    changed = [history.hunks(first, check) for check in (*checks, episode.latest)]
    states = [state for state in changed if state is not None]
    if len(states) < len(changed):
        return
    lately, now = _effects(states[-2]), _effects(states[-1])
    for check, (before, after) in zip(checks[1:], pairwise(states), strict=False):
        tried = [hunk for hunk in after if _is_a_try(hunk) and _effects([hunk]) - _effects(before)]
        new = _effects(tried) - _effects(before)
        if new & lately and not new & now:
            yield check, tried


def _effects(found: list[Hunk]) -> set[tuple[str, str, str]]:
    """What each hunk wrote, or else what it deleted. Two tries at one line delete the same text."""
    signs = ((hunk, "+" if hunk.side("+") else "-") for hunk in found)
    return {(hunk.path, sign, line) for hunk, sign in signs for line in hunk.side(sign)}


def _is_a_try(hunk: Hunk) -> bool:
    probes = all(_PROBE.match(line.strip()) for line in hunk.side("+"))
    return not is_test(hunk.path) and bool(hunk.side("-") or not probes)


def _finding(history: History, episode: Episode, tested: Check, tried: list[Hunk]) -> Finding:
    first, latest = episode.sightings[0].check, episode.latest
    failures = in_full(history, episode)
    paths = list(dict.fromkeys(hunk.path for hunk in tried))
    diff = wording.diff((hunk.path, "\n".join(("@@", *hunk.lines))) for hunk in tried)
    origin = history.origin(first, tested, latest)
    draft = Draft(
        Kind.FAILED_ATTEMPT,
        wording.title(failures[0], "not fixed by an edit to", paths),
        "\n".join(
            [*wording.failed(failures), "Still failed after this change, later undone:", diff]
        ),
        origin,
        tuple(map(Anchor, paths)),
    )
    return Finding(
        node_id(Kind.FAILED_ATTEMPT, " ".join(sorted(hunks.marks(tried)))),
        draft,
        latest.source,
        latest.at,
        validated=origin in FIRST_HAND,
        citations=(
            history.cite("failing run", first),
            history.cite("run with the attempt", tested),
            history.cite("run without it", latest),
        ),
        signatures=filing.keys([*filing.tally(first.result), *failures]),
    )
