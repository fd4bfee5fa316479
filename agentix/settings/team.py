"""The `[team]` settings."""

from agentix.settings.section import Section


class Team(Section):
    """Team."""
