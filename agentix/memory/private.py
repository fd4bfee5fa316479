"""Writing a whole row to a team's store, without the parts that stay on this machine."""

from typing import Any

from agentix import activity
from agentix.capture import ingest
from agentix.memory import holds, observations
from agentix.store.connection import Store


def stored(store: Store, table: str, row: dict[str, Any]) -> dict[str, Any]:
    """The row, as the code that first wrote it would write it to this store."""
    if not store.machine:
        return row
    if table == "activity":
        return row | {"body": ingest.body(store, activity.loads(row["body"]))}
    if table == "blob":
        return row | {"text": store.private(row["text"], None, key=row["id"])}
    if table == "evidence":
        return row | {
            "content": holds.stored_content(store, row["id"], row["kind"], row["content"])
        }
    if table == "prediction":
        return row | {"task": store.private(row["task"])}
    if table == "observation":
        texts = observations.stored_texts(store, row["kind"], row["summary"], row["detail"])
        return row | dict(zip(("summary", "detail"), texts, strict=True))
    return row
