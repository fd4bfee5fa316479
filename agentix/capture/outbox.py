"""Sending on the jobs that git hooks have put in the local copy of a team's store."""

import json
from typing import TYPE_CHECKING, cast

from agentix.queue import producer
from agentix.queue.job import Kind
from agentix.store.connection import Store

if TYPE_CHECKING:
    from agentix.store.postgres import PostgresStore


def send(store: Store) -> None:
    """A job is deleted after its commit. Sent again, it joins its twin by its key."""
    local = cast("PostgresStore", store).local
    if jobs := local.rows(
        "SELECT id, kind, payload, priority, key FROM job WHERE machine = '' ORDER BY id"
    ):
        with store.transaction():
            for _, kind, payload, priority, key in jobs:
                arguments = json.loads(payload)
                producer.enqueue(store, Kind(kind), *arguments, priority=priority, key=key)
        local.run("DELETE FROM job WHERE machine = '' AND id <= ?", jobs[-1][0])
