"""The state of agentix itself."""

from agentix.health import status as health
from agentix.mcp.tool import reader
from agentix.workspace import Workspace


@reader
def status(here: Workspace) -> health.Summary:
    """Whether agentix works in this project: how much is stored, what waits, and any trouble to
    tell the user about."""
    return health.status(here.project)
