"""The service's log: redacted JSON lines that all of its processes append to."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterator

from agentix import files
from agentix.project import Project

MAX_BYTES = 5_000_000
OLD_FILES = 3


def path(project: Project) -> str:
    return project.path("logs", "service.log")


def configure(project: Project, redact: Callable[[str], str], *, echo: bool = False) -> None:
    """Send our own and the libraries' records to the log, and with `echo` to stderr too."""
    import logging.handlers

    import structlog
    from structlog.typing import EventDict

    def redacted(_logger: object, _level: str, event: EventDict) -> EventDict:
        return {key: redact(v) if isinstance(v, str) else v for key, v in event.items()}

    formatter = structlog.stdlib.ProcessorFormatter(
        processors=[
            structlog.stdlib.ProcessorFormatter.remove_processors_meta,
            structlog.contextvars.merge_contextvars,
            structlog.stdlib.add_log_level,
            structlog.processors.TimeStamper(fmt="iso", key="at"),
            structlog.processors.format_exc_info,
            redacted,
            structlog.processors.JSONRenderer(),
        ]
    )

    class File(logging.handlers.WatchedFileHandler):
        def reopenIfNeeded(self) -> None:
            if os.path.isdir(project.path("logs")):  # The project may have been deleted or moved.
                super().reopenIfNeeded()

    project.folder("logs")
    handlers: list[logging.Handler] = [File(path(project))]
    if echo:
        handlers.append(logging.StreamHandler())
    for handler in handlers:
        handler.setFormatter(formatter)
    logging.basicConfig(handlers=handlers, level=logging.WARNING, force=True)
    logging.getLogger("agentix").setLevel(logging.INFO)
    # Huey reports a failed task too, but without its job's id and token.
    logging.getLogger("huey").setLevel(logging.CRITICAL)
    logging.getLogger("huey.consumer").setLevel(logging.WARNING)
    structlog.configure(
        processors=[structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )


def rotate(project: Project) -> bool:
    """Rename a full log. Each writer notices and starts the new one."""
    current = path(project)
    if files.size(current) < MAX_BYTES:
        return False
    generations = [current, *(f"{current}.{number}" for number in range(1, OLD_FILES + 1))]
    for number in reversed(range(OLD_FILES)):
        if os.path.exists(generations[number]):
            os.replace(generations[number], generations[number + 1])
    return True


def tail(project: Project, limit: int) -> tuple[list[str], int]:
    """The last lines, and how many there are in all."""
    lines = (files.read(path(project)) or b"").decode(errors="replace").splitlines()
    return list(deque(lines, limit)), len(lines)


def follow(project: Project) -> Iterator[str]:
    """Each line written from now on, across rotations."""
    position = files.size(path(project))
    while True:
        size = files.size(path(project))
        if size == position:
            time.sleep(0.2)
        elif size < position:
            position = 0
        else:
            with open(path(project), "rb") as file:
                file.seek(position)
                text = file.read()
            position += len(text)
            yield from text.decode(errors="replace").splitlines()
