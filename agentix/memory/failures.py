"""Looking knowledge up by failure. Every failing check's hook asks, so this imports little."""

from collections.abc import Sequence

from agentix.checks.result import Failure
from agentix.store.connection import Store, marks

_FAILURES_LOOKED_UP = 200


def known(store: Store, kind: str, failures: Sequence[Failure], limit: int) -> list[str]:
    """Ids of nodes about these failures: those that explain most of them first, then the latest."""
    signatures = [failure.signature for failure in failures[:_FAILURES_LOOKED_UP]]
    rows = store.rows(
        "SELECT node.id FROM signature JOIN node ON node.id = signature.node_id "
        f"WHERE signature.signature IN ({marks(signatures)}) AND kind = ? GROUP BY node.id "
        "ORDER BY count(DISTINCT signature.signature) DESC, max(updated_at) DESC LIMIT ?",
        *(*signatures, kind, limit),
    )
    return [id for (id,) in rows]
