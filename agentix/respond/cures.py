"""The known cure, in the result of a check that failed or a program that crashed."""

from typing import TYPE_CHECKING

from agentix.activity import Activity, Type
from agentix.capture.preparation import is_check
from agentix.hosts.contract import Answer
from agentix.respond.event import Advice, Advisers, Event

if TYPE_CHECKING:
    from agentix.checks.result import Failure

_SIGNS_OF_A_CRASH = ('  File "', "\n    at ", "\n\tat ", "panic")


def known_cure(event: Event) -> Advice | None:
    run = event.activity
    if not (failures := _failures(run)):
        return None
    from agentix.memory import failures as filing

    if not filing.any_known(event.workspace.store, failures):
        return None
    from agentix.recall import cures, shown
    from agentix.recall.seen import Seen

    offer = cures.offer(event.workspace, failures)
    if not offer.text:
        return None
    Seen(event.workspace.project, run).claim(offer.ids)  # No brief need repeat them.
    record = shown.record(run, shown.Occasion.CURE, offer.ids, offer.text)
    more = {"signatures": [failure.signature for failure in failures[:20]], "fixes": offer.fixes}
    return Advice(Answer(context=offer.text), (record._replace(arguments=record.arguments | more),))


def _failures(run: Activity) -> "list[Failure]":
    if is_check(run):
        from agentix.checks import runners

        return [failure for result in runners.read_all(run) for failure in result.failures]
    if not any(sign in run.output for sign in _SIGNS_OF_A_CRASH):
        return []
    from agentix.checks import programs

    result = programs.read(run)
    return list(result.failures) if result else []


ADVISERS: Advisers = {Type.COMMAND: (known_cure,)}
