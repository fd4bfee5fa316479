"""The `[checks]` and `[gates]` settings."""

from agentix.settings.section import Section


class Checks(Section):
    """Checks."""


class Gates(Section):
    """Gates."""
