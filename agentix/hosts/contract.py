"""What a host's module provides, and what it is given."""

from typing import Any, NamedTuple, Protocol

from agentix.activity import Activity

Payload = dict[str, Any]


class Stamp(NamedTuple):
    """Made once per hook. The time orders events; the nonce names one that its host does not."""

    at: float
    nonce: str


class Answer(NamedTuple):
    """What agentix has to say. There is no "allow": a host would skip its own permission prompt."""

    context: str = ""
    deny: str = ""  # Why the tool must not run.
    ask: str = ""  # Why the user must agree first.
    send_back: str = ""  # Why the turn must not end yet.


class Host(Protocol):
    def activities(self, payload: Payload, stamp: Stamp) -> list[Activity]:
        """What the payload tells, unredacted and with the host's own paths."""

    def can_ask(self, payload: Payload) -> bool:
        """Whether the host would put `ask` to the user."""

    def render(self, payload: Payload, answer: Answer) -> Payload | None:
        """What the hook prints, if anything."""


def text(value: object) -> str:
    """A field that ought to be a string."""
    return value if isinstance(value, str) else ""


def table(value: object) -> Payload:
    """A field that ought to be an object."""
    return value if isinstance(value, dict) else {}
