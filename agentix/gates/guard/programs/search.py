"""Programs that find files and run a command on each. What they find is told as globs."""

from collections.abc import Sequence
from itertools import takewhile

from agentix.gates.guard import options
from agentix.gates.guard.model import (
    ANYTHING,
    Access,
    Command,
    Findings,
    Prints,
    Script,
    without_files,
)

_XARGS = "-I -n -P -L -d -a -s -E -j --max-args --max-procs --delimiter --arg-file --jobs"
_FD = "-e --extension -t --type -d --max-depth -E --exclude"
_RUNS = ("-exec", "-execdir", "-ok", "-okdir")


def findings(command: Command) -> Findings:
    if command.program == "find":
        yield from _find(command)
    else:
        yield from _fd(command) if command.program.startswith("fd") else _xargs(command)


def _find(command: Command) -> Findings:
    words = [word for word in command.arguments if word not in ("-H", "-L", "-P", "-E")]
    folders = list(takewhile(lambda word: word[:1] not in "-(!", words))
    tests, actions, rest = [], [], iter(words[len(folders) :])
    for word in rest:
        if word in _RUNS:
            actions.append(list(takewhile(lambda each: each not in (";", "+"), rest)))
        else:
            tests.append(word)
    shallow = "-maxdepth 1 " in " ".join([*tests, ""])
    found = [
        f"{folder}/{name}" if shallow else f"{folder}/**/{name}"
        for folder in folders or ["."]
        for name in _names(tests) or ["*"]
    ]
    if "-empty" in tests:
        return  # Nothing is lost with an empty file or folder.
    if "-delete" in tests:
        yield from (command.touch(Access.DELETE, glob) for glob in found)
    for action in actions:
        yield from _for_each(command, action, "{}", found)
    if not actions:
        yield Prints("\n".join(found))


def _names(tests: list[str]) -> list[str]:
    """The globs that `find` looks for, leaving out those that it is told to avoid."""
    names = []
    for number, word in enumerate(tests[:-1]):
        negated = number > 0 and tests[number - 1] in ("!", "-not")
        pruned = tests[number + 2 : number + 4] == ["-prune", "-o"]
        if word in ("-name", "-iname") and not (negated or pruned):
            names.append(tests[number + 1])
        elif word == "-path" and not (negated or pruned or "-name" in tests):
            names.append(tests[number + 1].removeprefix("./").removeprefix("*/"))
    return names


def _fd(command: Command) -> Findings:
    runs = ("-x", "-X", "--exec", "--exec-batch")
    own = list(takewhile(lambda word: word not in runs, command.arguments))
    given = options.parse(own, _FD)
    pattern = "".join(given.operands[:1])
    name = pattern if given.has("-g --glob") else f"*{pattern.strip('^$.*')}*".replace("**", "*")
    names = [f"*.{each}" for each in given.values("-e --extension")] or [name.replace("\\", "")]
    found = [f"{folder}/**/{each}" for folder in given.operands[1:] or ["."] for each in names]
    if action := command.arguments[len(own) + 1 :]:
        yield from _for_each(command, action, "{}", found)
    else:
        yield Prints("\n".join(found))


def _xargs(command: Command) -> Findings:
    given = options.parse(command.arguments, _XARGS, leading=True)
    action = list(takewhile(lambda word: word != ":::", given.operands))
    items = given.operands[len(action) + 1 :] or without_files(command.stdin).split() or [ANYTHING]
    if command.program == "parallel" and len(action) == 1:
        text = action[0] if "{}" in action[0] else f"{action[0]} {{}}"
        yield from (Script(text.replace("{}", item), command.cwd) for item in items)
    elif action:
        yield from _for_each(command, action, given.value("-I") or "{}", items)
    else:
        yield Prints(" ".join(items))


def _for_each(command: Command, action: Sequence[str], slot: str, items: list[str]) -> Findings:
    command = command._replace(stdin="")
    if any(slot in word for word in action):
        for item in items:
            yield command.running([word.replace(slot, item) for word in action])
    elif action:
        yield command.running([*action, *items * (command.program != "find")])
