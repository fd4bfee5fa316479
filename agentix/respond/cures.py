"""The known cure, in the result of a check that failed or a program that crashed."""

from typing import TYPE_CHECKING

from agentix.activity import Activity, Type
from agentix.capture.crashes import may_have_crashed
from agentix.capture.preparation import is_check
from agentix.hosts.contract import Answer
from agentix.respond.event import Advice, Advisers, Event

if TYPE_CHECKING:
    from agentix.checks.result import Result


def known_cure(event: Event) -> Advice | None:
    run = event.activity
    if not (results := [each for each in _results(run) if each.verdict == "FAIL"]):
        return None
    from agentix.memory import failures as filing

    failures = [each for result in results for each in (*filing.tally(result), *result.failures)]
    if not filing.any_known(event.workspace.store, failures):
        return None
    from agentix.recall import cures, shown
    from agentix.recall.seen import Seen

    offer = cures.offer(event.workspace, failures)
    if not offer.text:
        return None
    Seen(event.workspace.project, run, by="cures").claim(offer.ids)  # No brief need repeat them.
    record = shown.record(run, shown.Occasion.CURE, offer.ids, offer.text)
    signatures = [failure.signature for failure in failures[:20] if failure.signature]
    more = {"signatures": signatures, "fixes": offer.fixes}
    return Advice(Answer(context=offer.text), (record._replace(arguments=record.arguments | more),))


def _results(run: Activity) -> "list[Result]":
    if is_check(run):
        from agentix.checks import runners

        return runners.read_all(run)
    if not may_have_crashed(run):
        return []
    from agentix.checks import programs

    result = programs.read(run)
    return [result] if result else []


ADVISERS: Advisers = {Type.COMMAND: (known_cure,)}
