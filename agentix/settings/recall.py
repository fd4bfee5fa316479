"""The `[recall]` settings."""

from agentix.settings.section import Section


class Recall(Section):
    """Recall."""
