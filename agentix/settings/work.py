"""The `[work]` settings."""

from agentix.settings.section import Section


class Work(Section):
    """Work."""
