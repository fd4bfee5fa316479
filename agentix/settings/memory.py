"""The `[memory]` settings."""

from pydantic import Field

from agentix.settings.section import Section


class Memory(Section):
    """What upkeep retires. It never retires what is pinned, and `memory restore` undoes it."""

    max_lessons: int = Field(default=60, ge=10)
    """Lessons in the playbook. Beyond this, the least useful are retired."""
    min_trials: int = Field(default=5, ge=3)
    """Trials after which knowledge that harms at least as often as it helps is retired."""
