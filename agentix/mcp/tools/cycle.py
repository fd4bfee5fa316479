"""The steps of an `aa:` task."""

from typing import Literal

from agentix.errors import BadInput
from agentix.mcp.tool import writer
from agentix.work.cycle import actions
from agentix.work.cycle.actions import Said
from agentix.work.tier import Tier
from agentix.workspace import Workspace


@writer
def cycle(
    here: Workspace,
    action: Literal["show", "review", "lesson", "raise", "close", "next"],
    id: str = "",
    lens: str = "",
    text: str = "",
) -> Said:
    """A step of an open `aa:` task or audit. review: findings as text, for one lens or area.
    lesson: text. raise: the tier as text. close: only if the gates pass. next: start a sprint."""
    if action == "review":
        return actions.review(here, lens, text, id)
    if action == "lesson":
        return actions.lesson(here, text, id=id)
    if action == "raise":
        if text.upper() not in tuple(Tier):
            raise BadInput(f"Give one of {', '.join(Tier)} as text.")
        return actions.raise_tier(here, Tier(text.upper()), id)
    step = {"show": actions.show, "close": actions.close, "next": actions.start_sprint}[action]
    return step(here, id)
