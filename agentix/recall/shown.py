"""The record of a brief, which a hook spools and a worker stores."""

from collections.abc import Sequence
from enum import StrEnum

from agentix.activity import Activity, Type
from agentix.queue.job import Effect
from agentix.store.connection import Store
from agentix.workspace import Workspace


class Occasion(StrEnum):
    START = "start"
    PROMPT = "prompt"
    FILE = "file"
    COMMAND = "command"
    CURE = "cure"


def record(cause: Activity, occasion: Occasion, ids: Sequence[str], text: str) -> Activity:
    """It holds ids and none of the text, so nothing can be learned from it again."""
    return Activity(
        *(cause.host, cause.session, f"{cause.id}:{occasion}:{cause.at:.3f}", Type.SHOWN),
        *(cause.at, cause.worktree),
        arguments={"occasion": occasion, "ids": list(ids), "characters": len(text)},
    )


def read(_workspace: Workspace, activity_id: int, shown: Activity) -> Effect:
    occasion, ids = shown.arguments["occasion"], set(shown.arguments["ids"])
    where = activity_id, occasion, shown.host, shown.session, shown.at

    def write(store: Store) -> str:
        store.run(
            "INSERT INTO brief (activity_id, occasion, characters, at) VALUES (?, ?, ?, ?) "
            "ON CONFLICT DO NOTHING",
            *(activity_id, occasion, shown.arguments["characters"], shown.at),
        )
        store.run_many(
            "INSERT INTO shown (activity_id, occasion, host, session, at, node_id, as_cure) "
            "VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            [(*where, id, int(id in shown.arguments.get("fixes", ()))) for id in ids],
        )
        return f"{len(ids)} shown at {occasion}"

    return write
