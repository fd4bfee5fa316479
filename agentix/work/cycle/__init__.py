"""The `aa:` cycle: a task from its prompt to its receipt. Hooks import this file, so it is bare."""

from zlib import crc32

from agentix.project import Project

FOLDER = "cycles"


def state_path(project: Project, host: str, session: str) -> str:
    """The file that exists while a conversation is in a cycle. Its subagents share it."""
    who = f"{host} {session}".encode()
    return project.path(FOLDER, f"{crc32(who):08x}{crc32(who[::-1]):08x}.json")
