"""The files that a command line edits by name. Only a snapshot shows what else it changed."""

import os
import re
from collections.abc import Iterator

from agentix.checks import shell, trust

_PRINTERS = ("cat", "echo", "printf")
_IN_PLACE = re.compile(r"-[Ernpslwz0]*i|--in-place")
_BEFORE_SCRIPT = re.compile(r"-[Ernpslwz0]*[ef]|--expression|--file")
_EXPANDED = re.compile(r"[$`*?{]|^~")


def named(command: str, cwd: str) -> list[str]:
    """From the root, unless the command spells them in full."""
    line = shell.steps(command)
    paths = (
        os.path.normpath(os.path.join(trust.folder(line[:number], cwd), path))
        for number in range(len(line))
        for path in _written(line, number)
    )
    return list(dict.fromkeys(path for path in paths if not _EXPANDED.search(path)))


def _written(line: list[shell.Step], number: int) -> Iterator[str]:
    """A program's output that is sent to a file is a log, and no edit."""
    step = line[number]
    arguments = [word for word in step.words[1:] if word]
    if step.program in _PRINTERS and step.target:
        yield step.target.strip("'\"")
    elif step.program == "tee" and number and line[number - 1].program in _PRINTERS:
        yield from (word for word in arguments if word[0] != "-")
    elif step.program in ("sed", "perl") and any(map(_IN_PLACE.match, arguments)):
        pairs = zip(("", *arguments), arguments, strict=False)
        plain = [w for before, w in pairs if w[0] != "-" and not _BEFORE_SCRIPT.fullmatch(before)]
        by_option = any(_BEFORE_SCRIPT.fullmatch(word.partition("=")[0]) for word in arguments)
        yield from plain if by_option else plain[1:]
