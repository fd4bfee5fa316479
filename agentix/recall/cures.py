"""The known cure for a check that has just failed."""

from collections.abc import Sequence

from agentix.memory import nodes
from agentix.memory.nodes import Node
from agentix.memory.visibility import Visible, visible
from agentix.privacy.redactor import cut
from agentix.recall.framing import framed
from agentix.results import age
from agentix.workspace import Workspace

_MAX_CHARACTERS = 7000  # Hosts move longer context out to a file.


def offer(workspace: Workspace, ids: Sequence[str]) -> str:
    """What to tell the agent, or nothing."""
    cures = [node for node in nodes.load(workspace, ids) if visible(node) is not Visible.NOTHING]
    if not cures:
        return ""
    return framed(
        "\n\n".join(cut(_describe(cure), _MAX_CHARACTERS // len(cures)) for cure in cures)
    )


def _describe(cure: Node) -> str:
    label = f"[{cure.kind} {cure.id}, {cure.state}, {age(cure.updated_at)}]"
    if visible(cure) is Visible.TITLE:
        return f"{label} {cure.title}\nUnconfirmed. Details: agentix memory show {cure.id}"
    lines = [f"{label} This failure was fixed before.", cure.text]
    if cure.changed:
        places = ", ".join(cure.changed[:5])
        lines.append(
            f"The code has changed since this fix ({places}); the fix may have been undone."
        )
    return "\n".join(lines)
