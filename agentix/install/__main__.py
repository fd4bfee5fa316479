"""Refreshing the installed files for the post-checkout hook, whose layer is below this one."""

import sys

from agentix import project
from agentix.errors import AgentixError
from agentix.install import setup
from agentix.install.journal import Outcome

try:
    for change in setup.refresh(project.here(), tracked_too=False).changes:
        if change.outcome is Outcome.SKIPPED:
            print(f"agentix: skipped {change.path}: {change.reason}", file=sys.stderr)
except (AgentixError, OSError) as error:
    print(
        f"agentix: this worktree has no hooks yet ({error}). Run `agentix init`.", file=sys.stderr
    )
