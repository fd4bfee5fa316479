"""The known cure, in the result of a check that failed."""

from agentix.activity import Type
from agentix.capture.preparation import is_check
from agentix.hosts.contract import Answer
from agentix.respond.event import Advice, Advisers, Event

_CURES_OFFERED = 2


def known_cure(event: Event) -> Advice | None:
    if not is_check(event.activity):
        return None
    from agentix.checks import runners

    result = runners.read(event.activity)
    if result is None or not result.failures:
        return None
    from agentix.memory import failures

    if not (ids := failures.known(event.workspace.store, "cure", result.failures, _CURES_OFFERED)):
        return None
    from agentix.recall import cures

    return Advice(Answer(context=cures.offer(event.workspace, ids)))


ADVISERS: Advisers = {Type.COMMAND: (known_cure,)}
