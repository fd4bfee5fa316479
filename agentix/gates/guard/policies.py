"""The project's own rules for commands, from `agentix.toml`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from agentix.gates.acceptance import Loosening, is_accepted
from agentix.gates.guard.model import Concern, Decision, Rule
from agentix.settings.patterns import compiled
from agentix.workspace import Workspace

if TYPE_CHECKING:
    from agentix.settings.guard import Policy


class Listed(NamedTuple):
    pattern: str
    decision: Decision
    reason: str
    instead: str
    active: bool  # False for an `allow` that no person on this machine has accepted.


def applied(
    workspace: Workspace, lines: Sequence[str], built_in: Sequence[tuple[Concern, Sequence[str]]]
) -> list[Concern]:
    """The concerns that stand. Each built-in one comes with the commands that it arose in."""
    concerns: list[Concern] = []
    for policy in workspace.settings.guard.policies:
        if policy.decision != "allow":
            pattern = compiled(rf"(?:{policy.pattern})(?:\b|\s|$)")
            if any(pattern.match(_encoded(line)) for line in lines):
                concerns.append(Concern(Decision(policy.decision), Rule.POLICY, _reason(policy)))
    allows = (
        [each for each in listed(workspace) if each.decision is Decision.ALLOW] if built_in else []
    )
    for concern, within in built_in:
        lifting = [
            each
            for each in allows
            if concern.decision is Decision.ASK
            and any(compiled(each.pattern).fullmatch(_encoded(line)) for line in within)
        ]
        if not lifting:
            concerns.append(concern)
        elif not any(each.active for each in lifting):
            note = "agentix.toml allows it once a person here runs `agentix guard accept`."
            concerns.append(concern._replace(reason=f"{concern.reason} {note}"))
    return concerns


def listed(workspace: Workspace) -> list[Listed]:
    return [
        Listed(
            *(each.pattern, Decision(each.decision), each.reason, each.instead),
            active=each.decision != "allow"
            or is_accepted(workspace.project, allowing(each.pattern)),
        )
        for each in workspace.settings.guard.policies
    ]


def allowing(pattern: str) -> Loosening:
    return Loosening("guard.policies allow", pattern)


def loosenings(workspace: Workspace) -> list[Loosening]:
    policies = workspace.settings.guard.policies
    return [allowing(each.pattern) for each in policies if each.decision == "allow"]


def _reason(policy: "Policy") -> str:
    reason = policy.reason.strip() or f"it covers `{policy.pattern}`"
    instead = f" Use `{policy.instead}` instead." if policy.instead else ""
    return f"The project's policy says: {reason.rstrip('.')}.{instead}"


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")
