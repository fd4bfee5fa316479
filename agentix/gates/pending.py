"""Activities that no worker has reached yet.

An activity only moves forward: from the spool to a job, and from there into the tables. So a reader
that looks in this order misses none.
"""

import json
from collections.abc import Iterator

from agentix import activity as activities
from agentix import files
from agentix.activity import Activity, Type
from agentix.capture import spool
from agentix.project import Project
from agentix.queue.job import STOPPED, WAITING, Priority
from agentix.store.connection import Store, marks

MAX_SPOOLED = 5000  # Files that a hook has the time to read.
_CHUNK = 500


def spooled(
    project: Project, holding: str = "", *, whole: bool = False, until: float | None = None
) -> Iterator[Activity]:
    """The latest first, and all only if `whole`. Files without the JSON string `holding` are
    passed over.
    """
    wanted, paths = json.dumps(holding).encode(), sorted(spool.waiting(project), reverse=True)
    if until:  # A file is named after its time.
        last = project.path("spool", f"{until:017.6f}~")
        paths = [path for path in paths if path <= last]
    for path in paths if whole else paths[:MAX_SPOOLED]:
        if not holding or wanted in (files.read(path) or b""):
            try:
                yield from spool.read(path)
            except (ValueError, TypeError, KeyError):
                continue  # Ingest sets it aside and reports it.


def unobserved(store: Store, type: Type) -> Iterator[Activity]:
    """Stored, with a job that is not done. What a hook sent has the live priority."""
    asked = "SELECT payload FROM job WHERE kind = 'observe' AND priority >= ? AND"
    with store.reading():
        states = (WAITING, "state = 'running'", STOPPED)
        payloads = [row[0] for s in states for row in store.rows(f"{asked} {s}", Priority.LIVE)]
    ids = [int(payload[1:-1]) for payload in payloads if payload[1:-1].isdigit()]
    for start in range(0, len(ids), _CHUNK):
        some = ids[start : start + _CHUNK]
        sql = f"SELECT body FROM activity WHERE id IN ({marks(some)}) AND type = ?"
        yield from (activities.loads(body) for (body,) in store.rows(sql, *some, type))
