"""What a conversation is told as it goes."""

from agentix import trouble
from agentix.activity import Type
from agentix.errors import AgentixError
from agentix.hosts.contract import Answer
from agentix.respond.event import Advice, Advisers, Event


def capture_trouble(event: Event) -> Advice | None:
    from agentix.store.connection import StoreError
    from agentix.store.opening import explain

    workspace = event.workspace
    problems = [workspace.settings_error, *(t.message for t in trouble.recorded(workspace.project))]
    try:
        _ = workspace.store
    except (AgentixError, StoreError) as error:
        problems.insert(0, str(error) if isinstance(error, AgentixError) else explain(error))
    if not (listed := [f"- {problem}" for problem in dict.fromkeys(problems) if problem]):
        return None
    heading = "agentix (project memory) has trouble; please tell the user:"
    return Advice(Answer(context="\n".join([heading, *listed[:4]])))


ADVISERS: Advisers = {Type.SESSION_START: (capture_trouble,)}
