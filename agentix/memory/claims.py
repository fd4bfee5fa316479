"""Whether two statements are about the same thing, and whether they disagree.

This reads words, not meaning. It only picks pairs for a person to look at.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_MAX_CHARACTERS = 2000
_SAME_SUBJECT = 0.6
_SAME_BUT_FOR_NUMBERS = 0.75

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TOKEN = rf"\d+(?:[.,]\d+)*|[{_CJK}]|[^\W\d_{_CJK}][^\W_{_CJK}]*(?:'t)?|[.,;:!?](?=\s|$)|\n"
_FILLER = frozenset(
    "a an the and or of to in at for from with by as is are was were be been it its this that s we "
    "you i our your do does must should shall will can please always ever all any remember".split()
)
_NEGATIONS = frozenset("not no never cannot avoid without nor instead 不 别 勿".split())
_CLAUSE_ENDS = frozenset([*".,;:!?\n", "but"])
_NUMBERS = {
    word: str(value)
    for value, word in enumerate("two three four five six seven eight nine ten".split(), 2)
}
_OPPOSITES = (
    "before/after",
    "enable,enabled/disable,disabled",
    "allow,allowed,permit,permitted/deny,denied,forbid,forbidden,prohibited",
    "true/false",
    "on/off",
    "up/down",
    "first/last",
    "include,included/exclude,excluded",
    "accept,accepted/reject,rejected",
    "required,mandatory/optional",
    "public/private",
    "safe/unsafe",
    "sync,synchronous/async,asynchronous",
    "min,minimum/max,maximum",
    "ascending/descending",
    "uppercase/lowercase",
    "tabs/spaces",
)
_POLES = {
    word: (pair.partition("/")[0].partition(",")[0], side == 1)
    for pair in _OPPOSITES
    for side, words in enumerate(pair.split("/"))
    for word in words.split(",")
}


class Claim(NamedTuple):
    subject: frozenset[str]  # Its words without numbers and negations. Opposites are one word.
    negated: frozenset[str]
    opposed: frozenset[str]  # The words that it gives in their opposite form.
    numbers: tuple[str, ...]


class Likeness(NamedTuple):
    overlap: float
    conflict: str  # How they disagree, or nothing.


def claim(text: str) -> Claim:
    subject, negated, opposed, numbers = set(), set(), set(), []
    negating = False
    plain = unicodedata.normalize("NFKC", text[:_MAX_CHARACTERS]).casefold().replace("\u2019", "'")
    for token in re.findall(_TOKEN, plain):
        if token in _CLAUSE_ENDS:
            negating = False
        elif token in _NEGATIONS or token.endswith("n't"):
            negating = True
        elif token[0].isdigit() or token in _NUMBERS:
            numbers.append(_NUMBERS.get(token, token.replace(",", "")))
        elif token not in _FILLER:
            word, opposite = _POLES.get(token) or _POLES.get(_stem(token)) or (_stem(token), False)
            subject.add(word)
            if negating:
                negated.add(word)
            if opposite:
                opposed.add(word)
    return Claim(frozenset(subject), frozenset(negated), frozenset(opposed), tuple(sorted(numbers)))


def compare(first: Claim, second: Claim) -> Likeness | None:
    """None if they are about different things."""
    shared = first.subject & second.subject
    overlap = len(shared) / len(first.subject | second.subject) if shared else 0
    if overlap < _SAME_SUBJECT:
        return None
    ours, theirs = first.negated & shared, second.negated & shared
    # "pnpm, not npm" against "npm, not pnpm" has a negation on both sides.
    denied = bool(ours) != bool(theirs) or bool(ours - theirs and theirs - ours)
    opposed = bool((first.opposed ^ second.opposed) & shared)
    if denied != opposed:  # "Not allowed" agrees with "forbidden".
        return Likeness(overlap, "one denies what the other says" if denied else "opposite words")
    numbers, others = set(first.numbers), set(second.numbers)
    if overlap >= _SAME_BUT_FOR_NUMBERS and numbers - others and others - numbers:
        return Likeness(overlap, "the numbers differ")
    return Likeness(overlap, "")


@lru_cache(maxsize=16384)
def _stem(word: str) -> str:
    if len(word) > 3 and word.endswith("s") and not word.endswith("ss"):
        word = word[:-1]
    for ending in ("ing", "ed", "e"):
        if len(word) >= len(ending) + 2 and word.endswith(ending):
            word = word.removesuffix(ending)
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word
