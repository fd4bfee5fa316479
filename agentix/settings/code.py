"""The `[code]` settings."""

from pydantic import Field

from agentix.settings.pipeline import Word
from agentix.settings.section import Section


class Ban(Section):
    """Imports that `agentix code rules` reports."""

    source: Word
    """A glob of the files that may not import."""
    target: Word
    """A glob of the files that they may not import. These may import each other."""
    reason: str = ""
    """Shown with each violation."""


class Code(Section):
    """The code index. Globs are read as in .gitignore."""

    tests: list[Word] = Field(default=[])
    """Globs of test files that their language's usual names miss, such as "checks/*.py"."""
    layers: list[Word] = Field(default=[])
    """Globs from the top layer down. `code rules` reports imports from a higher one."""
    forbid: list[Ban] = Field(default=[])
    """Further rules, such as { source = "src/ui", target = "src/db", reason = "Use the API" }."""
