"""The `[recall]` settings. The model is not one of them: a cloned file must not choose it."""

from pydantic import Field

from agentix.settings.section import Section


class Recall(Section):
    """What an agent is told unasked. Sizes are in tokens, and 0 turns that brief off."""

    # Hosts move context of over 10,000 characters out to a file, which the model may never read.
    start_tokens: int = Field(default=600, ge=0, le=2500)
    """At the start of a conversation, and after the host compacts it."""
    prompt_tokens: int = Field(default=300, ge=0, le=2500)
    """At a prompt."""
    tool_tokens: int = Field(default=300, ge=0, le=2500)
    """On first reading or editing a file, and before a command that is known to fail."""
