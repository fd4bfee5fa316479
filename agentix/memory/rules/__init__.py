"""The learning rules, one module each."""

from collections.abc import Callable, Iterator

from agentix.activity import Activity
from agentix.memory.finding import Finding
from agentix.memory.history import History
from agentix.memory.rules import attempt, cure, decision, flaky, instruction, project, variant

# These read one activity, given with its id.
STATEMENT_RULES: tuple[Callable[[int, Activity], Iterator[Finding]], ...] = (
    decision.decisions,
    instruction.instructions,
)
# These read a stretch of checks. Each finding's source is the check that completes it.
HISTORY_RULES: tuple[Callable[[History], Iterator[Finding]], ...] = (
    cure.cures,
    attempt.attempts,
    flaky.flaky_tests,
    variant.variants,
    project.project_commands,
)
