"""The one place that decides how much of a node an agent is told unasked."""

from enum import Enum

from agentix.memory.finding import FIRST_HAND, Kind, State
from agentix.memory.nodes import Node


class Visible(Enum):
    NOTHING = "nothing"
    TITLE = "title"
    QUOTE = "quote"  # The whole text, labelled as the user's words.
    WHOLE = "whole"


def visible(node: Node) -> Visible:
    """What nobody has vouched for is only named, so it cannot pose as an instruction."""
    if node.state is State.OBSOLETE or node.quarantine:
        return Visible.NOTHING
    if node.state is not State.PROPOSED:
        return Visible.WHOLE
    return Visible.QUOTE if node.kind is Kind.RULE and node.origin in FIRST_HAND else Visible.TITLE


def withheld(node: Node) -> Node:
    """A node as an agent gets it when it asks by id: a quarantined one without its words."""
    if not node.quarantine:
        return node
    notice = f"[quarantined: {node.quarantine}]"
    text = f"{notice} A person can read it with `agentix memory review`."
    return node._replace(title=notice, text=text, ref=None, paths=[], changed=[])
