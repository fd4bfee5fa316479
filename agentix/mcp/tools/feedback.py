"""Saying whether recalled knowledge was of use."""

from agentix.mcp.tool import writer
from agentix.memory import playbook
from agentix.workspace import Workspace


@writer
def feedback(here: Workspace, id: str, helped: bool) -> playbook.Tally:
    """Say whether a memory you acted on helped, or misled you. Counts once a conversation."""
    return playbook.feedback(here, id, helped=helped, by_person=False)
