"""Telling which commands other than checks are worth a snapshot: a crash, and its reruns.

Two snapshots show what mended a crash, however it was edited. Every command's hook asks.
"""

from zlib import crc32

from agentix import files
from agentix.activity import Activity, Type
from agentix.checks import shell
from agentix.checks.commands import SIGNS_OF_A_CRASH
from agentix.project import Project

_CACHE = "crashed"
_FOLLOWED = 8


def follow(project: Project, run: Activity) -> bool:
    """Whether this is a crash or a rerun of one. A program is followed until it works."""
    if not run.command:
        return False
    crashed = (files.read(project.cache(_CACHE)) or b"").split()
    lines = (" ".join(step.words) for step in (shell.steps(run.command) if crashed else ()))
    rerun = any(_key(line) in crashed for line in lines)
    if run.type is not Type.COMMAND or not (rerun or may_have_crashed(run)):
        return rerun
    from agentix.checks import programs

    result = programs.read(run)
    if result is None or not (result.failures or result.verdict == "PASS"):
        return rerun
    key = _key(result.scope.filters[0])
    followed = [each for each in crashed if each != key] + [key] * bool(result.failures)
    if followed != crashed:
        project.keep(_CACHE, b" ".join(followed[-_FOLLOWED:]))
    return rerun or bool(result.failures)


def may_have_crashed(run: Activity) -> bool:
    return any(sign in run.output for sign in SIGNS_OF_A_CRASH)


def _key(line: str) -> bytes:
    return b"%08x" % crc32(line.encode(errors="replace"))
