"""The one place that decides how much of a node an agent is told unasked."""

from enum import Enum

from agentix.memory.finding import State
from agentix.memory.nodes import Node


class Visible(Enum):
    NOTHING = "nothing"
    TITLE = "title"
    WHOLE = "whole"


def visible(node: Node) -> Visible:
    """What nobody has vouched for is only named, so it cannot pose as an instruction."""
    if node.state is State.OBSOLETE:
        return Visible.NOTHING
    return Visible.TITLE if node.state is State.PROPOSED else Visible.WHOLE
