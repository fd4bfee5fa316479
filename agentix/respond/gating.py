"""The gates that answer a hook."""

from agentix.activity import Type
from agentix.hosts.contract import Answer
from agentix.respond import cycle
from agentix.respond.event import Advice, Advisers, Event


def stop_gate(event: Event) -> Advice | None:
    workspace, activity = event.workspace, event.activity
    if activity.failed or not workspace.settings.gates.stop:  # The user broke the turn off.
        return None
    if cycle.holds_the_stop(event):
        return None
    from agentix.gates import turns

    if not (turn := turns.ending(workspace, activity)).may_have_edited:
        return None
    from agentix.gates import ledger, stop

    if (stopped := stop.judge(workspace, activity, turn)) is None:
        return None
    record = ledger.as_record(workspace, stopped.entry, activity)
    return Advice(Answer(send_back=stopped.send_back), (record,))


ADVISERS: Advisers = {Type.STOP: (stop_gate,)}
