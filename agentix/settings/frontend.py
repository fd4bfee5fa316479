"""The `[frontend]` settings."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from agentix.settings.section import Section

Path = Annotated[str, Field(pattern=r"^/")]


class Step(Section):
    """One thing that a user does or sees."""

    do: Literal["click", "fill", "select", "check", "press", "see"]
    on: str = Field(default="body", min_length=1)
    """A Playwright selector."""
    value: str = ""
    """The text, option or key."""


class Visit(Section):
    """A page, or with steps a flow."""

    name: str = Field(pattern=r"^[a-z0-9][a-z0-9-]{0,59}$")
    path: Path = "/"
    masks: list[str] = Field(default=[])
    """Selectors of what differs from run to run."""
    steps: list[Step] = Field(default=[], max_length=100)


class Frontend(Section):
    """The front-end gates."""

    alert: str = ""
    """What the project uses in place of the browser's `alert`. Unset, it is found by its name."""

    confirm: str = ""
    """The same for `confirm`."""

    prompt: str = ""
    """The same for `prompt`."""

    start: str = ""
    """The command that serves the app. Only `verify` runs it, through the guard."""

    port: int = Field(default=3000, ge=1, le=65535)
    """Where it then listens on localhost. The browser can reach nothing else."""

    start_seconds: float = Field(default=60, gt=0, le=3600)
    """How long the app may take to start."""

    need_baseline: bool = True
    """Without an accepted baseline a page is UNVERIFIED. Baselines stay on this machine."""

    pages: list[Visit] = Field(default=[], max_length=100)
    """Tables of name, path and masks."""

    flows: list[Visit] = Field(default=[], max_length=100)
    """The same with steps, each a table of do, on and value."""

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        names = [visit.name for visit in (*self.pages, *self.flows)]
        if len(set(names)) < len(names):
            raise ValueError("pages and flows must each have a name of their own")
        return self
