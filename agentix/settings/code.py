"""The `[code]` settings."""

from agentix.settings.section import Section


class Code(Section):
    """Code."""
