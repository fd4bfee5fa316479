"""Learning from git's history in the background: all of it at first, then after each commit."""

from agentix import git
from agentix.importers import commits, history, staging
from agentix.memory import knowledge
from agentix.memory.finding import node_id
from agentix.queue import producer
from agentix.queue.job import Effect, Kind, Priority
from agentix.store.connection import Store
from agentix.workspace import Workspace

READ_HISTORY = Kind("read_history", timeout=900, long=True)
DEPTH = 10_000
_PATTERNS = "history"


def head(workspace: Workspace) -> str:
    """Empty before the first commit."""
    output = git.run(
        workspace.project.root, "rev-parse", "--quiet", "--verify", "HEAD", accept=(0, 1)
    )
    return output.decode().strip()


def request(workspace: Workspace, depth: int = DEPTH) -> bool:
    """Queue a reading of the commits up to HEAD. False if there are none."""
    if sha := head(workspace):
        with workspace.store.transaction():
            key = f"{workspace.project.worktree}:{depth}"
            producer.enqueue(
                workspace.store, READ_HISTORY, sha, depth, priority=Priority.BULK, key=key
            )
    return bool(sha)


def read_history(workspace: Workspace, sha: str, depth: int) -> Effect:
    """The job. Commits never change, so it gives the same whenever it runs."""
    log = commits.log(workspace.project.common_dir, sha, depth)
    lessons = (staging.redacted(workspace, item) for item in history.lessons(log))
    new = [
        item for item in lessons if not staging.is_recorded(workspace.store, staging.finding(item))
    ]
    patterns = [
        staging.finding(item)._replace(node_id=node_id(item.kind, item.key), source=_PATTERNS)
        for item in (staging.redacted(workspace, each) for each in history.patterns(log))
    ]

    def write(store: Store) -> str:
        staging.stage(store, new)
        sql = "SELECT node_id, text FROM occurrence JOIN node ON node.id = node_id WHERE source = ?"
        known: dict[str, str] = dict(store.rows(sql, _PATTERNS))
        for gone in set(known) - {found.node_id for found in patterns}:
            knowledge.retract(store, gone, _PATTERNS)
        for found in patterns:
            if known.get(found.node_id) != found.draft.text:
                knowledge.record(store, found)
        return f"{len(log)} commits: {len(new)} new fixes and reverts, {len(patterns)} patterns"

    return write
