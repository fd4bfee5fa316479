"""The `[guard]` settings."""

from agentix.settings.section import Section


class Guard(Section):
    """Guard."""
