"""What an adviser is given, and what it gives back."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from agentix.activity import Activity, Type
from agentix.hosts.contract import Answer
from agentix.workspace import Workspace


class Event(NamedTuple):
    workspace: Workspace
    activity: Activity  # As it is stored: redacted, and with a check's snapshot.
    raw: Activity  # As the host told it. For judging only; nothing of it may be written down.
    can_ask: bool
    environment: Mapping[str, str]  # The hook's. `os.environ` may be the responder's.


class Advice(NamedTuple):
    answer: Answer = Answer()
    records: tuple[Activity, ...] = ()  # Redacted activities that say what was shown or decided.


# Every hook imports every adviser's module, so an adviser imports what it needs once it applies.
Adviser = Callable[[Event], Advice | None]
Advisers = Mapping[Type, tuple[Adviser, ...]]
