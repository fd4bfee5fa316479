"""The sections that govern capture, the queue and the service."""

from typing import Annotated

from pydantic import Field

from agentix.settings.section import Section

Word = Annotated[str, Field(min_length=1)]


class Worker(Section):
    """The background service."""

    autostart: bool = True
    """Let a hook start the service when it is not running."""
    workers: int = Field(default=2, ge=1, le=64)
    """Worker processes. With two or more, one is kept free of long jobs."""
    idle_minutes: float = Field(default=15, gt=0)
    """A service that a hook started exits after this long without work."""
    watch: bool = True
    """Re-index files as they change. Queries are right without it, only slower."""


class Queue(Section):
    """The job queue."""

    lease_seconds: float = Field(default=30, gt=0, le=86400)
    """How long a silent worker keeps its jobs. Shorter recovers sooner and renews more often."""
    max_attempts: int = Field(default=5, ge=1, le=1000)
    """Attempts before a job goes to the dead letters."""
    backoff_seconds: float = Field(default=2, ge=0, le=86400)
    """The wait after a first failure. It doubles each time, less up to half as jitter."""
    max_backoff_seconds: float = Field(default=300, ge=0, le=86400)
    """The longest wait between two attempts."""
    capacity: int = Field(default=1_000_000, ge=1)
    """Waiting jobs at which `capture` answers BACKPRESSURE."""
    spool_megabytes: float = Field(default=1024, gt=0)
    """Disk space for events that no worker has taken in. Past it, hooks count what they refuse."""


class Retention(Section):
    """How long things are kept. What knowledge or an unfinished job cites is always kept."""

    job_days: float = Field(default=3, ge=0)
    """Done and cancelled jobs. Dead letters stay until they are retried or pruned."""
    activity_days: float = Field(default=30, ge=0)
    """Activities, their observations, and the file versions that snapshots hold."""
    evidence_days: float = Field(default=14, ge=0)
    """Evidence that no knowledge cites."""
    backups: int = Field(default=5, ge=1)
    """Backups to keep in the state folder."""


class Privacy(Section):
    """What is withheld, in addition to the built-in rules."""

    deny_paths: list[Word] = Field(default=[])
    """Globs of files whose content is never kept, such as "customers/**" or "*.csv"."""
    deny_fields: list[Word] = Field(default=[])
    """Names whose values are never kept, in tool input and in text, such as "ssn"."""
