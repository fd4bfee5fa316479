"""The private git directory. It shares no object, setting, filter or hook with the user's."""

import os
import time

from agentix import files, git
from agentix.project import Project

NAME = "restore.git"
_CONFIG = f"""[core]
repositoryformatversion = 0
bare = true
compression = 1
fsync = committed
fsyncMethod = batch
protectNTFS = {str(os.name != "posix").lower()}
[user]
name = agentix
email = agentix@localhost
"""


class Vault:
    """With `seconds`, all its git commands together take no longer than that."""

    def __init__(self, project: Project, seconds: float | None = None) -> None:
        self.project, self.folder = project, project.path(NAME)
        self._deadline = None if seconds is None else time.monotonic() + seconds

    @property
    def exists(self) -> bool:
        return os.path.exists(self.path("HEAD"))

    @property
    def seconds_left(self) -> float | None:
        return self._deadline and self._deadline - time.monotonic()

    def path(self, *parts: str) -> str:
        return os.path.join(self.folder, *parts)

    def own(self, name: str) -> str:
        """The path of a file that each worktree has one of."""
        return self.path(f"{name}-{self.project.name.encode().hex()}")

    def make(self) -> None:
        """HEAD comes last, so a directory that has one is whole."""
        if not self.exists:
            self.project.folder(NAME, "objects")
            self.project.folder(NAME, "refs", "points")
            files.replace(self.path("config"), _CONFIG.encode(), durable=True)
            files.replace(self.path("HEAD"), b"ref: refs/heads/unused\n", durable=True)

    def environment(self) -> dict[str, str]:
        return {
            "GIT_DIR": self.folder,
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
        }

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        root, env = self.project.root, self.environment()
        return git.run(root, *arguments, stdin=stdin, timeout=self.seconds_left, env=env)

    def entries(self, tree: str) -> dict[str, tuple[str, str]]:
        """Each file's git mode and blob, by its path."""
        found = {}
        for record in git.records(self.git("ls-tree", "-r", "-z", tree)):
            description, _, path = record.partition("\t")
            mode, _, blob = description.split()
            found[path] = mode, blob
        return found
