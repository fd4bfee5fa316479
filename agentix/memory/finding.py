"""What a rule, a person or an importer hands over to become knowledge."""

import hashlib
from enum import StrEnum
from typing import NamedTuple

from agentix.activity import Origin
from agentix.code.anchors import Anchor

MAX_TITLE = 120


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
    """Case, spacing and a full stop do not make another statement."""
    return node_id(kind, " ".join(text.casefold().split()).rstrip(".!"))


def title_of(text: str) -> str:
    line = " ".join(text.strip().partition("\n")[0].split())
    return line if len(line) <= MAX_TITLE else line[: MAX_TITLE - 1].rstrip() + "…"
