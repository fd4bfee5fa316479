"""How a package takes part in the job that every activity gets."""

from collections.abc import Callable, Mapping

from agentix.activity import Activity, Type
from agentix.queue.job import Effect
from agentix.workspace import Workspace

# Given an activity and its id in the store. All readers' effects commit together.
Reader = Callable[[Workspace, int, Activity], Effect | None]
Readers = Mapping[Type, tuple[Reader, ...]]
