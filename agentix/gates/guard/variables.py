"""Environment variables through which an agent could skip the gates or pass for a person."""

from agentix.gates.guard.model import Concern, Rule, deny
from agentix.person import HOST_VARIABLES

SKIP_GATES = "AGENTIX_SKIP_GATES"
_HOOK_SWITCHES = {"HUSKY": "0", "LEFTHOOK": "0", "HUSKY_SKIP_HOOKS": "1", "OVERCOMMIT_DISABLE": "1"}


def changed_variable(name: str, value: str) -> Concern | None:
    """An unset variable has the value ""."""
    if name in HOST_VARIABLES and not value:
        return deny(Rule.PEOPLE_ONLY, f"Without {name}, agentix would take an agent for a person.")
    if name == SKIP_GATES and value:
        return deny(Rule.GATES, f"Only a person may set {name}. Fix what the gate reports.")
    if name.startswith("GIT_CONFIG_") and "hookspath" in value.lower():
        return deny(Rule.GATES, f"This {name} would unhook the commit gates.")
    return None


def skips_hooks(name: str, value: str) -> bool:
    """For a command that commits. Elsewhere, as in `HUSKY=0 npm ci`, these are harmless."""
    if name == "SKIP":
        return "agentix" in value
    return _HOOK_SWITCHES.get(name) == {"false": "0", "true": "1"}.get(value, value)
