"""Which contracts depend on a path, and what a contract depends on."""

from collections.abc import Sequence
from typing import NamedTuple

from agentix.capture import snapshot
from agentix.errors import BadInput
from agentix.gates import policy, selection
from agentix.gates.contracts import standing
from agentix.gates.contracts.book import Ended
from agentix.gates.contracts.standing import Contract, Standing, State
from agentix.workspace import Workspace

_MAX_DEPENDENCIES = 30


class Shown(NamedTuple):
    id: str
    path: str
    state: State
    passes: int
    last: Ended | None
    passed_at: float
    override: str
    protected_after: int
    depends_on: list[str]
    dependencies: int


def at_stake(
    workspace: Workspace, targets: Sequence[str], now: Standing | None = None
) -> list[Contract]:
    """The verified and protected tests that a change to these paths or symbols may affect."""
    contracts = (now or standing.current(workspace)).contracts.values()
    firm = [each for each in contracts if each.state in (State.PROTECTED, State.VERIFIED)]
    if not firm or not targets:
        return []
    tests = selection.tests_for(workspace, selection.Changed("", whole=tuple(targets)))
    named = {target.partition("::")[0] for target in targets}
    return standing.ranked(c for c in firm if tests is None or c.path in tests or c.path in named)


def blast(workspace: Workspace, targets: Sequence[str]) -> list[Contract]:
    """For targets that a user typed. Without any, for the uncommitted change."""
    uncommitted = [file.path for file in snapshot.take(workspace.project).changed if file.path]
    selection.require_known(workspace, targets, uncommitted)
    return at_stake(workspace, targets or uncommitted)


def show(workspace: Workspace, name: str) -> Shown:
    contract, *others = standing.matching(standing.current(workspace), name)
    if others:
        raise BadInput(
            f"{name} holds {len(others) + 1} contracts, such as {contract.id}. Name one."
        )
    used = selection.dependencies(workspace, [contract.path])[contract.path]
    after = policy.protected_after(workspace)
    return Shown(*contract, after, used[:_MAX_DEPENDENCIES], len(used))
