"""The `[mcp]` settings."""

from agentix.settings.section import Section


class Mcp(Section):
    """Mcp."""
