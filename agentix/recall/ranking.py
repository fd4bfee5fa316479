"""From what a node has in common with a query to its place. The figures here were measured."""

import math
import posixpath
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agentix.memory.finding import State
from agentix.memory.nodes import Node

_WORDS_WEIGHT = 0.4
_WORDS_AS_PROOF = 0.5  # Against a cosine. With more, projects that share a vocabulary get confused.
_NEAR_MEANING = 0.35  # With no word in common, a lower cosine is chance.
_BY_STATE = {State.VALIDATED: 0.05, State.SUSPECT: -0.05}
_PINNED, _HELPFUL, _SAME_FILE, _SAME_FOLDER = 0.1, 0.1, 0.15, 0.05


class Match(NamedTuple):
    relevance: float  # Orders one query's matches. It says nothing about how good they are.
    words: float
    meaning: float | None  # The cosine, where both have a vector.
    complete: bool  # It has every word of a query of several, however common they are.
    rivals: float  # ln of the number of nodes: the more there are, the better the best by chance.

    @property
    def is_plausible(self) -> bool:
        """Worth showing to someone who asked."""
        chance = min(0.3 + 0.045 * self.rivals, 0.65)
        if self.meaning is None:
            return self.complete or self.words >= 0.75 * chance
        return self.complete or self.meaning + _WORDS_AS_PROOF * self.words >= chance

    @property
    def is_strong(self) -> bool:
        """Worth showing unasked: about one in twenty of another project's queries gets here."""
        if self.meaning is None:
            return self.complete or self.words >= min(0.53 + 0.072 * self.rivals, 0.85)
        bar = min(0.48 + 0.076 * self.rivals, 0.905)
        return self.complete or self.meaning + _WORDS_AS_PROOF * self.words >= bar


def fuse(
    words: Mapping[int, float], cosines: Mapping[int, float], complete: set[int], nodes: int
) -> list[tuple[int, Match]]:
    """By score, best first: fusing by rank lets the weaker method spoil the other's sure hits."""
    best_words = max(words.values(), default=0) or 1
    best_cosine = max(max(cosines.values(), default=1), _NEAR_MEANING)
    weight = _WORDS_WEIGHT if words else 0
    matches, rivals = [], math.log(nodes + 1)
    for entry in words.keys() | {e for e, cosine in cosines.items() if cosine >= _NEAR_MEANING}:
        share = words.get(entry, 0) / best_words
        # Until a node has its vector, its meaning is taken to be as near as its words.
        relevance = weight * share + (1 - weight) * cosines.get(entry, share * best_cosine)
        match = Match(relevance, words.get(entry, 0), cosines.get(entry), entry in complete, rivals)
        matches.append((entry, match))
    return sorted(matches, key=lambda pair: (-pair[1].relevance, -pair[0]))


def adjustments(node: Node, near: Sequence[str]) -> dict[str, float]:
    """Shares of the relevance to add. They settle close calls and cannot lift a poor match."""
    folders = set(map(posixpath.dirname, near)) - {""}
    same_folder = any(posixpath.dirname(path) in folders for path in node.paths)
    found = {
        "state": _BY_STATE.get(node.state, 0),
        "pinned": _PINNED * node.pinned,
        "helpful": _HELPFUL * (node.helped - node.harmed) / (node.helped + node.harmed + 2),
        "near": _SAME_FILE if set(near) & set(node.paths) else _SAME_FOLDER * same_folder,
    }
    return {name: round(share, 3) for name, share in found.items() if share}
