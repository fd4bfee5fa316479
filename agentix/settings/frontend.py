"""The `[frontend]` settings."""

from agentix.settings.section import Section


class Frontend(Section):
    """The front-end gates."""

    alert: str = ""
    """What the project uses in place of the browser's `alert`. Unset, it is found by its name."""

    confirm: str = ""
    """The same for `confirm`."""

    prompt: str = ""
    """The same for `prompt`."""
