"""What the agent is told, and when. Each adviser imports what it needs only once it applies."""

from collections.abc import Callable

from agentix import trouble
from agentix.activity import Activity, Type
from agentix.capture.preparation import is_check
from agentix.errors import AgentixError
from agentix.workspace import Workspace


def known_cure(workspace: Workspace, activity: Activity) -> str:
    if not is_check(activity):
        return ""
    from agentix.checks import runners

    result = runners.read(activity)
    if result is None or not result.failures:
        return ""
    from agentix.recall import cures

    return cures.offer(workspace, result.failures)


def capture_trouble(workspace: Workspace, _activity: Activity) -> str:
    from agentix.store.connection import StoreError
    from agentix.store.opening import explain

    problems = [workspace.settings_error, *(t.message for t in trouble.recorded(workspace.project))]
    try:
        _ = workspace.store
    except (AgentixError, StoreError) as error:
        problems.insert(0, str(error) if isinstance(error, AgentixError) else explain(error))
    if listed := [f"- {problem}" for problem in dict.fromkeys(problems) if problem]:
        return "\n".join(
            ["agentix (project memory) has trouble; please tell the user:", *listed[:4]]
        )
    return ""


ADVISERS: dict[Type, tuple[Callable[[Workspace, Activity], str], ...]] = {
    Type.SESSION_START: (capture_trouble,),
    Type.COMMAND: (known_cure,),
}
