"""The `[checks]` and `[gates]` settings."""

from typing import Literal, Self

from pydantic import Field, model_validator

from agentix.settings.section import Section

Levels = dict[str, Literal["block", "warn", "off"]]


class Checks(Section):
    """What `agentix verify` runs, from the repository's root. The guard judges each command."""

    test: str | None = None
    """The command that runs all tests. Unset, it is detected."""

    types: str | None = None
    """The type checker's command. Unset, it is detected; "" means none."""

    lint: str | None = None
    """The linter's command. Unset, it is detected; "" means none."""

    timeout_seconds: float = Field(default=600, gt=0, le=86400)
    """A command that takes longer is killed with its children, and proves nothing."""


class Gates(Section):
    """Gates. A value that loosens one counts once a person on this machine has accepted it."""

    levels: Levels = Field(default_factory=dict)
    """The level of a gate for an agent's commit and in `verify`: { duplicates = "off" }."""

    person_levels: Levels = Field(default_factory=dict)
    """The same for a person's commit, where by default only secrets block."""

    stop: bool = True
    """Send an agent back, once, when it ends a turn with code edits and no passing check."""

    secrets_allowed: list[str] = Field(default_factory=list)
    """Globs of files that may hold secrets, such as a key that only tests use."""

    tenant_fields: list[str] = Field(default_factory=list)
    """Fields by which request handlers must keep filtering, such as "tenant_id"."""

    verified_after: int = Field(default=3, ge=1, le=30)
    """The counted passes that make a test a verified contract."""

    protected_after: int = Field(default=7, ge=1, le=30)
    """The counted passes that make it a protected one."""

    @model_validator(mode="after")
    def _fields_are_named(self) -> Self:
        if not all(field.strip("_ ") for field in self.tenant_fields):
            raise ValueError("tenant_fields cannot hold an empty name")
        return self
