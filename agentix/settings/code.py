"""The `[code]` settings."""

from pydantic import Field

from agentix.settings.pipeline import Word
from agentix.settings.section import Section


class Code(Section):
    """The code index. Globs are read as in .gitignore."""

    tests: list[Word] = Field(default=[])
    """Globs of test files that their language's usual names miss, such as "checks/*.py"."""
