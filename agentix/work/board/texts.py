"""Checking and redacting what is written on the board."""

import re

from agentix.errors import BadInput
from agentix.work.leases import tenures
from agentix.workspace import Workspace

MAX_TITLE = 200
MAX_TEXT = 16_000


def name(what: str, given: str) -> str:
    """Of a task or a board. It is typed into shells, so it needs no quoting."""
    if not re.fullmatch(r"\w[\w.:/-]{0,63}", given):
        raise BadInput(
            f"{given!r} cannot be a {what}. Use 1 to 64 letters, digits and `_ . : / -`, "
            "starting with a letter or a digit."
        )
    return given


def text(workspace: Workspace, what: str, given: str, *, most: int = MAX_TEXT) -> str:
    if len(given) > most:
        raise BadInput(f"The {what} has {len(given):,} characters, and at most {most:,} fit.")
    return workspace.redactor.text(given.strip())


def required(workspace: Workspace, what: str, given: str, *, most: int = MAX_TEXT) -> str:
    if not given.strip():
        raise BadInput(f"The {what} is empty.")
    return text(workspace, what, given, most=most)


def actor(workspace: Workspace, by: str) -> str:
    """Where giving a name is optional."""
    return by and tenures.person_or_agent(workspace, by)
