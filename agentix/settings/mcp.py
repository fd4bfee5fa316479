"""The `[mcp]` settings."""

from agentix.settings.section import Section


class Mcp(Section):
    """The tools that agents call."""

    read_only: bool = False
    """Offer only the tools that read. Hooks still capture."""
