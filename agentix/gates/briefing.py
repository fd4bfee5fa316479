"""A task's brief, with what the gates will hold the task to."""

from collections import defaultdict
from collections.abc import Sequence

from agentix.gates import values
from agentix.gates.contracts.reach import at_stake
from agentix.gates.contracts.standing import State
from agentix.memory import nodes
from agentix.recall import brief
from agentix.recall.budget import Item
from agentix.workspace import Workspace

_TESTS_NAMED = 3


def for_task(workspace: Workspace, task: str, paths: Sequence[str], *, budget: int) -> brief.Brief:
    contradicted = values.contradicted_by_prompt(values.validated(workspace), task)
    required = brief.items(nodes.load(workspace, [value.id for value in contradicted]))
    required += _protected(workspace, paths)
    return brief.for_task(
        workspace, task, paths=paths, budget=budget, required=required, in_hook=workspace.in_hook
    )


def _protected(workspace: Workspace, paths: Sequence[str]) -> list[Item]:
    """One item for each test file, as a central module has thousands of tests."""
    names: dict[str, list[str]] = defaultdict(list)
    for contract in at_stake(workspace, paths):
        if contract.state is State.PROTECTED:
            names[contract.path].append(contract.id.partition("::")[2])
    found = []
    for path, tests in names.items():
        more = f" and {len(tests) - _TESTS_NAMED} more" * (len(tests) > _TESTS_NAMED)
        text = f"Must keep passing: {', '.join(tests[:_TESTS_NAMED])}{more}"
        found.append(Item(path, "contract", State.PROTECTED, text))
    return found
