"""The file that `agentmem export` writes (agent-memory 2)."""

from typing import Any

from agentix.hosts.contract import table, text
from agentix.importers.item import Entries, Item, Rejected, Skipped, when
from agentix.memory.finding import Kind

FORMAT = "agent-memory-v2-json"

_KINDS = {
    "decision": Kind.DECISION,
    "known_fix": Kind.CURE,
    "fragile_file": Kind.FRAGILE,
    **dict.fromkeys(("failed_attempt", "rejected_approach"), Kind.FAILED_ATTEMPT),
    **dict.fromkeys(("agent_mistake", "tool_quirk"), Kind.LESSON),
    **dict.fromkeys(
        ("constraint", "preference", "command_policy", "workflow_rule", "design_rule"), Kind.RULE
    ),
}
_RETIRED = ("quarantined", "superseded", "rejected", "archived", "expired", "merged", "approved")


def read(export: dict[str, Any]) -> Entries:
    for section in ("memories", "candidates"):
        for number, record in enumerate(map(table, export.get(section) or ()), 1):
            if (status := record.get("status") or record.get("candidateStatus")) in _RETIRED:
                yield Skipped(f"{status} in agent-memory")
                continue
            try:
                yield _item(record)
            except (ValueError, TypeError) as error:
                yield Rejected(f"{section} {number}", str(error))


def _item(record: dict[str, Any]) -> Item:
    lines = [text(record.get("content"))]
    policy = table(record.get("metadata"))
    if pattern := policy.get("commandPattern"):
        lines.append(f"Commands that match `{pattern}`: {policy.get('decision', 'warn')}.")
    if instead := policy.get("suggestedAction"):
        lines.append(f"Instead: {instead}")
    return Item(
        _KINDS.get(text(record.get("type")), Kind.NOTE),
        "\n".join(lines),
        text(record.get("id") or record.get("candidateId")) or None,
        tuple(map(text, record.get("paths") or ())),
        when(record.get("createdAt")),
    )
