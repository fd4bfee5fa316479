"""The `[guard]` settings."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from agentix.settings.patterns import checked
from agentix.settings.pipeline import Word
from agentix.settings.section import Section


class Policy(Section):
    """A rule of the project's own for shell commands."""

    pattern: Annotated[str, Field(max_length=1000), AfterValidator(checked)]
    """A regular expression for the start of a command, such as "pip install"."""
    decision: Literal["allow", "warn", "ask", "deny"]
    """An `allow` must match the whole command, and counts once a person has accepted it."""
    reason: str = Field(default="", max_length=500)
    """Why, as the agent is told."""
    instead: str = Field(default="", max_length=200)
    """The command to use instead."""


class Guard(Section):
    """What the guard stops, in addition to the built-in rules."""

    protected: list[Word] = Field(default=[])
    """Globs of files that agents may read but not change, such as "migrations/**" or "*.lock"."""
    policies: list[Policy] = Field(default=[], max_length=500)
    """Rules for commands, each a table of pattern, decision, reason and instead."""
