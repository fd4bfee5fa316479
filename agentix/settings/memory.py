"""The `[memory]` settings."""

from agentix.settings.section import Section


class Memory(Section):
    """Memory."""
