"""The `[frontend]` settings."""

from agentix.settings.section import Section


class Frontend(Section):
    """Frontend."""
