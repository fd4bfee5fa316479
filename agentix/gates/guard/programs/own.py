"""agentix's own commands: those that vouch for something or switch something off are for people."""

from agentix.gates.guard import options
from agentix.gates.guard.model import ALL_VARIABLES, Command, Findings, Rule, ask, deny

# Each command with its people-only subcommands. None means all of it.
PEOPLE_ONLY = {
    **dict.fromkeys(("approve", "off", "uninstall", "purge", "team")),
    "memory": "validate edit pin unpin expire restore merge keep-both supersede forget purge",
    "db": "restore",
    "baseline": "accept",
    "contracts": "override",
    "guard": "add remove accept",
}
_ASKED = {"queue": "cancel prune pause", "restore-point": "apply delete"}
_TELL_THE_USER = "If it is needed, ask the user to run it in their own terminal."


def findings(command: Command) -> Findings:
    given = options.parse(command.arguments)
    name, verb, *_ = [*given.operands, "", ""]
    if name == "run":
        rest = command.arguments[command.arguments.index("run") + 1 :]
        words = rest[rest.index("--") + 1 :] if "--" in rest else given.operands[1:]
        yield command.running(words if words[1:] else ["sh", "-c", *words])
    if given.has("--help") or "-h" in command.arguments[: given.separator]:
        return
    if given.has("--as-user"):
        yield deny(Rule.PEOPLE_ONLY, "--as-user is for people. Leave it out.")
    elif ALL_VARIABLES in command.env:
        yield deny(Rule.PEOPLE_ONLY, "With an empty environment, an agent passes for a person.")
    elif name in PEOPLE_ONLY and verb in (PEOPLE_ONLY[name] or "").split():
        yield deny(Rule.PEOPLE_ONLY, f"`agentix {name} {verb}` is for people. {_TELL_THE_USER}")
    elif PEOPLE_ONLY.get(name, "") is None:
        yield deny(Rule.PEOPLE_ONLY, f"`agentix {name}` is for people. {_TELL_THE_USER}")
    elif given.has("--override"):
        yield deny(Rule.PEOPLE_ONLY, f"Only a person overrides a gate. {_TELL_THE_USER}")
    elif verb in _ASKED.get(name, "").split():
        yield ask(Rule.DISCARD, f"`agentix {name} {verb}` sets work aside.")
