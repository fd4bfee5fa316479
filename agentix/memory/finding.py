"""What a rule, a person or an importer hands over to become knowledge."""

import hashlib
import json
import re
from enum import StrEnum
from typing import NamedTuple

from agentix.activity import Origin
from agentix.code.anchors import Anchor

MAX_TITLE = 120
# Where the user's own words come from, as opposed to an agent's or a file's.
FIRST_HAND = (Origin.HOOK, Origin.CAPTURE, Origin.PERSON)


class Kind(StrEnum):
    CURE = "cure"
    FAILED_ATTEMPT = "failed_attempt"
    COMMAND = "command"
    DECISION = "decision"
    RULE = "rule"
    VALUE = "value"
    LESSON = "lesson"
    NOTE = "note"
    DESCRIPTION = "description"
    FLAKY = "flaky"
    HANDOFF = "handoff"
    FIX = "fix"
    REVERT = "revert"
    FRAGILE = "fragile"
    COUPLING = "coupling"


# The kinds that somebody words freely, so that two nodes can say the same or the opposite.
STATED = (Kind.DECISION, Kind.RULE, Kind.VALUE, Kind.LESSON, Kind.NOTE, Kind.DESCRIPTION)


class State(StrEnum):
    PROPOSED = "proposed"
    VALIDATED = "validated"
    SUSPECT = "suspect"  # Never stored: a validated node whose anchors do not hold here.
    OBSOLETE = "obsolete"


class Draft(NamedTuple):
    """A node's content, redacted."""

    kind: Kind
    title: str
    text: str
    origin: Origin
    anchors: tuple[Anchor, ...] = ()
    ref: str | None = None
    expires_at: float | None = None


def load_draft(stored: str) -> Draft:
    """The reverse of `json.dumps`."""
    kind, title, text, origin, anchors, *rest = json.loads(stored)
    return Draft(Kind(kind), title, text, Origin(origin), tuple(Anchor(*a) for a in anchors), *rest)


class Artifact(NamedTuple):
    """Redacted text to keep as evidence."""

    kind: str
    content: str

    @property
    def id(self) -> str:
        return hashlib.sha256(self.content.encode()).hexdigest()


class Cited(NamedTuple):
    role: str
    activity_id: int | None = None
    artifact: Artifact | None = None
    subject: str = ""


class Finding(NamedTuple):
    """One occurrence of a node. Finding it again from the same `source` changes nothing."""

    node_id: str
    draft: Draft
    source: str
    at: float
    validated: bool = False
    citations: tuple[Cited, ...] = ()
    signatures: tuple[str, ...] = ()


def node_id(kind: Kind, identity: str) -> str:
    """The same knowledge has the same id, whoever learns it and in whatever order."""
    return hashlib.sha256(f"{kind}\0{identity}".encode()).hexdigest()[:12]


def statement_id(kind: Kind, text: str) -> str:
    return node_id(kind, wording(text))


def wording(text: str) -> str:
    """Case, spacing and a full stop do not make another statement."""
    return " ".join(text.casefold().split()).rstrip(".!")


def text_hash(text: str) -> str:
    """Knows a text again under any kind and any id."""
    return hashlib.sha256(wording(text).encode(errors="replace")).hexdigest()


def title_of(text: str) -> str:
    """The first line. One that only introduces the rest, as "Run this:" does, takes it along."""
    first, _, rest = text.strip().partition("\n")
    if first.endswith(":"):
        first += " " + re.sub(r"(?m)^ *```.*", "", rest[: 4 * MAX_TITLE])
    line = " ".join(first.split())
    return line if len(line) <= MAX_TITLE else line[: MAX_TITLE - 1].rstrip() + "…"
