"""The gates' settings as they count. One that loosens a gate waits for a person to accept it."""

from collections.abc import Iterator
from enum import StrEnum

from agentix.gates.acceptance import Loosening, is_accepted
from agentix.workspace import Workspace

PROTECTED_AFTER = 7


class Level(StrEnum):
    """From the strictest."""

    BLOCK = "block"
    WARN = "warn"
    OFF = "off"


def level(workspace: Workspace, gate: str, default: Level, *, person: bool) -> Level:
    if person and default is Level.WARN and _levels(workspace, person=False).get(gate) == Level.OFF:
        default = Level.OFF  # Unless a person's own level says otherwise.
    chosen = Level(_levels(workspace, person=person).get(gate, default))
    waits = (loosening := _lowered(gate, default, chosen, person=person)) and not is_accepted(
        workspace.project, loosening
    )
    return default if waits else chosen


def secrets_allowed(workspace: Workspace) -> list[str]:
    return [each.value for each in _allowed(workspace) if is_accepted(workspace.project, each)]


def protected_after(workspace: Workspace) -> int:
    waits = any(not is_accepted(workspace.project, each) for each in _later_protection(workspace))
    return PROTECTED_AFTER if waits else workspace.settings.gates.protected_after


def loosenings(workspace: Workspace) -> Iterator[Loosening]:
    from agentix.gates.table import GATES

    for person in (False, True):
        levels = _levels(workspace, person=person)
        for gate in GATES:
            default = gate.for_people if person else gate.level
            if each := _lowered(
                gate.name, default, Level(levels.get(gate.name, default)), person=person
            ):
                yield each
    yield from (*_allowed(workspace), *_later_protection(workspace))


def notes(workspace: Workspace) -> list[str]:
    """What the settings say and does not count."""
    from agentix.gates.table import GATES

    named = {*_levels(workspace, person=False), *_levels(workspace, person=True)}
    unknown = sorted(named.difference(gate.name for gate in GATES))
    return [
        *filter(None, [workspace.settings_error]),
        *(f"agentix.toml sets a level for {name}, which is no gate." for name in unknown),
        *(
            f"{each.setting} ({each.value}) counts once a person runs `agentix guard accept`."
            for each in loosenings(workspace)
            if not is_accepted(workspace.project, each)
        ),
    ]


def _levels(workspace: Workspace, *, person: bool) -> dict[str, str]:
    gates = workspace.settings.gates
    return vars(gates.person_levels if person else gates.levels)  # The copy holds no dictionaries.


def _lowered(gate: str, default: Level, chosen: Level, *, person: bool) -> Loosening | None:
    """Silencing a warning stops nothing, so only a block needs a person's consent to go."""
    if default is Level.BLOCK and chosen is not Level.BLOCK:
        return Loosening("gates.person_levels" if person else "gates.levels", f"{gate} = {chosen}")
    return None


def _allowed(workspace: Workspace) -> list[Loosening]:
    return [
        Loosening("gates.secrets_allowed", glob)
        for glob in workspace.settings.gates.secrets_allowed
    ]


def _later_protection(workspace: Workspace) -> list[Loosening]:
    after = workspace.settings.gates.protected_after
    return [Loosening("gates.protected_after", str(after))] * (after > PROTECTED_AFTER)
