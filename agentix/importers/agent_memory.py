"""The file that `agentmem export` writes (agent-memory 2)."""

import re
from typing import Any

from agentix.hosts.contract import listed, table, text
from agentix.importers.item import Entries, Item, Policy, Rejected, Skipped, when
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
_DECISIONS = {"block": "deny", "warn": "warn"}  # Its `allow` says nothing of our built-in rules.


def read(export: dict[str, Any]) -> Entries:
    for section in ("memories", "candidates"):
        for number, record in enumerate(map(table, listed(export.get(section))), 1):
            if (status := record.get("status") or record.get("candidateStatus")) in _RETIRED:
                yield Skipped(f"{status} in agent-memory")
                continue
            try:
                yield _item(record)
                if record.get("status") == "active" and (policy := _policy(record)):
                    yield policy
            except ValueError as error:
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
        tuple(map(text, listed(record.get("paths")))),
        when(record.get("createdAt")),
    )


def _policy(record: dict[str, Any]) -> Policy | None:
    """Its patterns search a whole command line. The guard's match each command, unquoted."""
    given = table(record.get("metadata"))
    pattern, match = text(given.get("commandPattern")), given.get("matchType")
    if not pattern or not (decision := _DECISIONS.get(text(given.get("decision")) or "warn")):
        return None
    if match != "regex":
        if re.search(r"[|;&<>]", pattern):
            raise ValueError(f"the guard cannot enforce {pattern!r}, which is not one command")
        pattern = re.escape(re.sub("['\"]", "", pattern)).replace("\\ ", " ").replace("\\-", "-")
    pattern = f"{pattern}$" if match == "exact" else f".*(?:{pattern}).*"
    reason, instead = text(record.get("content")), text(given.get("suggestedAction"))
    return Policy(pattern, decision, reason, instead)
