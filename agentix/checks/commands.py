"""Telling from a shell command whether it runs a check. Every hook asks, so this stays light."""

import re
from typing import NamedTuple

_RUNNERS = {"pytest": "pytest", "py.test": "pytest", "unittest": "unittest"}
# Programs that run the rest of their arguments as a command.
_LAUNCHERS = frozenset(
    "env time timeout nice exec command xvfb-run uv uvx poetry pipenv pdm hatch coverage py".split()
)
# Programs whose output tells which runner they ran.
_SCRIPTS = frozenset("make just tox nox".split())
_MAX_COMMAND = 20_000


class Invocation(NamedTuple):
    runner: str | None  # None behind a script.
    arguments: tuple[str, ...]


def invocation(command: str) -> Invocation | None:
    """The first check that the command runs."""
    if not any(word in command for word in ("test", "check", "tox", "nox")):
        return None
    for words in _simple_commands(command[:_MAX_COMMAND]):
        names = [word.rpartition("/")[2] for word in words]
        if names[0] in _SCRIPTS and re.search(r"test|check|[tn]ox", " ".join(names)):
            return Invocation(None, tuple(words))
        launched = names[0] in _LAUNCHERS or names[0].startswith("python")
        for number, name in enumerate(names if launched else names[:1]):
            if name in ("install", "add", "pip", "-c"):
                break
            if name in _RUNNERS and (number == 0 or names[number - 1] != "--with"):
                return Invocation(_RUNNERS[name], tuple(words[number + 1 :]))
    return None


def _simple_commands(command: str) -> list[list[str]]:
    commands: list[list[str]] = [[]]
    token = r"""\d?[<>]+&?[ \t]*[^\s;&|()]*|[;&|()\n]|(?:"[^"]*"|'[^']*'|[^\s;&|()<>"'])+"""
    for word in re.findall(token, command.replace("\\\n", " ")):
        if word in ";&|()\n":
            commands.append([])
        elif not re.match(r"\d?[<>]" if commands[-1] else r"\d?[<>]|\w+=", word):
            commands[-1].append(word.replace('"', "").replace("'", ""))
    return [words for words in commands if words]
