"""Knowing a test again under another name or path."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from agentix.gates.testcases import Declared, Named

_ALIKE = 0.6
_MOST_COMPARED = 30  # For each test that went: those that share the rarest parts of its body.


def successors(gone: Sequence[Named], arrived: Sequence[Declared]) -> dict[str, Declared]:
    """By the id of each test that went, the new test that is it.

    A new test stands for one old test at most. The same name counts for more than a like body.
    """
    old = {test.id: test for test in sorted(gone, key=lambda test: test.id)}
    new = {test.id: test for test in sorted(arrived)}
    pairs: dict[str, Declared] = {}

    def pair(went: str, came: str) -> None:
        if went in old and came in new:
            del old[went]
            pairs[went] = new.pop(came)

    def pair_equal(key: Callable[[Named], str]) -> None:
        waiting = defaultdict(list)
        for id, test in reversed(new.items()):
            waiting[key(test)].append(id)
        for id, was in list(old.items()):
            if (its := key(was)) and waiting[its]:
                pair(id, waiting[its].pop())

    pair_equal(lambda test: f"{_leaf(test)} {test.sketch}")
    for _, went, came in sorted(_alike(list(old.values()), list(new.values()))):
        pair(went, came)
    # What is left among more namesakes or copies than were compared.
    pair_equal(_leaf)
    pair_equal(lambda test: test.sketch)
    return pairs


def _alike(old: list[Named], new: list[Declared]) -> list[tuple[float, str, str]]:
    """Pairs that may be one test. The likeliest sorts first."""
    if not old:
        return []
    by_leaf, by_token, scored = defaultdict(list), defaultdict(list), []
    parts = [(test.id, _leaf(test), set(test.sketch.split())) for test in new]
    for number, (_, leaf, tokens) in enumerate(parts):
        by_leaf[leaf].append(number)
        for token in tokens:
            by_token[token].append(number)
    for test in old:
        leaf, tokens = _leaf(test), set(test.sketch.split())
        near = set(by_leaf[leaf][:_MOST_COMPARED])
        for sharing in sorted((by_token[token] for token in sorted(tokens)), key=len):
            near.update(sharing[:_MOST_COMPARED])
            if len(near) >= _MOST_COMPARED:
                break
        for id, its_leaf, its_tokens in map(parts.__getitem__, near):
            score = (leaf == its_leaf) + len(tokens & its_tokens) / (len(tokens | its_tokens) or 1)
            if score >= _ALIKE:
                scored.append((-score, test.id, id))
    return scored


def _leaf(test: Named) -> str:
    return test.id.rpartition("::")[2]
