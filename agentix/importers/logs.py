"""Logs: what somebody labelled as a decision or a fix, and each distinct error once."""

import re
from collections import Counter

import click

from agentix.importers.item import Entries, Item, Skipped
from agentix.memory.finding import Kind

_LABELS = {
    "decision": Kind.DECISION,
    "rule": Kind.RULE,
    "lesson": Kind.LESSON,
    "note": Kind.NOTE,
    "fix": Kind.CURE,
    "failed attempt": Kind.FAILED_ATTEMPT,
}
_LABELLED = re.compile(rf"(?i)(?:^\W*|[\]\d] +|\bINFO\W+)({'|'.join(_LABELS)}): +(.{{10,}})")
_ERROR = re.compile(r"\b(?:ERROR|FATAL|CRITICAL|panic|\w*(?:Error|Exception))\b\W.{5,}")
_VARYING = re.compile(r"\b(?:0x)?[0-9a-f-]*\d[0-9a-f-]*\b")
_MAX_ERRORS = 50


def read(name: str, text: str) -> Entries:
    counts, examples = Counter[str](), dict[str, str]()
    for line in (line[:2000].strip() for line in click.unstyle(text).splitlines()):
        if labelled := _LABELLED.search(line):
            yield Item(_LABELS[labelled[1].lower()], labelled[2], name)
        elif error := _ERROR.search(line):
            shape = _VARYING.sub("#", error[0][:300])
            counts[shape] += 1
            examples.setdefault(shape, error[0][:300])
    for position, (shape, _) in enumerate(counts.most_common()):
        if position < _MAX_ERRORS:
            yield Item(Kind.NOTE, f"{examples[shape]}\nAn error seen in {name}.", name)
        else:
            yield Skipped(f"not among the {_MAX_ERRORS} commonest errors")
