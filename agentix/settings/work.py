"""The `[work]` settings."""

from pydantic import Field

from agentix.settings.section import Section


class Work(Section):
    """The task board, file leases and restore points."""

    lease_minutes: int = Field(default=60, ge=1, le=1440)
    """How long a claim on a task or on files lasts unless it is renewed."""
    max_lapses: int = Field(default=3, ge=1)
    """Claims that may run out on one task before it is blocked instead of offered again."""
    restore_point_days: int = Field(default=14, ge=1)
    """How long automatic and rescue points are kept. Those made by hand stay until deleted."""
    restore_file_megabytes: int = Field(default=50, ge=1)
    """A larger file is left out of restore points."""
