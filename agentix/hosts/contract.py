"""What a host's module provides, and what it is given."""

import json
from typing import Any, NamedTuple, Protocol

from agentix.activity import Activity

Payload = dict[str, Any]

CLIENT = "agentix/hooks/client.py"  # Every installed command that names this machine holds this.
LAUNCHER = "agentix/hook.sh"  # And one in a file that is committed holds this.
PROBE = "agentix_probe"  # The field of `doctor`'s test event, which the hook echoes.
# Some hosts feed a send-back in again as a prompt. This start tells it from a person's words.
SENT_BACK = "[agentix] "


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

    @property
    def refusal(self) -> str:
        """For a host that cannot ask, where a question must not become consent."""
        return self.deny or self.ask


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


def listed(value: object) -> list[Any]:
    """A field that ought to be a list."""
    return value if isinstance(value, list) else []


def encoded_table(value: object) -> Payload:
    """An object that may come as JSON inside a string."""
    try:
        return table(json.loads(value) if isinstance(value, str) else value)
    except (ValueError, RecursionError):
        return {}


def number(value: object) -> int | None:
    """A field that ought to be an exit code."""
    return value if type(value) is int and abs(value) <= 2**32 else None
