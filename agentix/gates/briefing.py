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

_FILES_NAMED, _TESTS_NAMED, _NAME_CHARACTERS = 2, 2, 60


def for_task(workspace: Workspace, task: str, paths: Sequence[str], *, budget: int) -> brief.Brief:
    contradicted = values.contradicted_by_prompt(values.validated(workspace), task)
    ids = [value.id for value in contradicted]
    required = _protected(workspace, paths) + brief.items(nodes.load(workspace, ids))
    told = ids if workspace.in_hook else []  # The hook quotes them in a warning of its own.
    return brief.for_task(workspace, task, paths=paths, budget=budget, required=required, told=told)


def _protected(workspace: Workspace, paths: Sequence[str]) -> list[Item]:
    """A central module has thousands, so most are only counted, to fit the smallest budget."""
    names: dict[str, list[str]] = defaultdict(list)
    for contract in at_stake(workspace, paths):
        if contract.state is State.PROTECTED:
            names[contract.path].append(contract.id.partition("::")[2])
    found = []
    for path, tests in list(names.items())[:_FILES_NAMED]:
        named = [test[:_NAME_CHARACTERS] for test in tests[:_TESTS_NAMED]]
        more = f" and {len(tests) - _TESTS_NAMED} more" * (len(tests) > _TESTS_NAMED)
        text = f"Must keep passing: {', '.join(named)}{more}"
        found.append(Item(path, "contract", State.PROTECTED, text))
    if rest := list(names.values())[_FILES_NAMED:]:
        counted = f"{sum(map(len, rest)):,} more tests in {len(rest):,} files"
        text = f"Must keep passing: {counted}; `agentix contracts blast PATH` lists them."
        found.append(Item("others", "contract", State.PROTECTED, text))
    return found
