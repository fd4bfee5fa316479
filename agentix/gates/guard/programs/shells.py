"""Programs that take shell text and run it."""

import re

from agentix.gates.guard import options
from agentix.gates.guard.model import ANYTHING, Command, Findings, Script

_SSH = "-b -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W -w"


def findings(command: Command) -> Findings:
    program, words, cwd = command.program, command.arguments, command.cwd
    if program == "eval":
        yield Script(" ".join(words), cwd)
    elif program == "cmd":
        yield Script(" ".join(words[1:]).replace(" /s", " -r").replace(" /q", ""), cwd)
    elif program == "trap":
        yield from (Script(text, cwd) for text in options.parse(words).operands[:1])
    elif program == "alias":
        yield from (Script(word.partition("=")[2], cwd) for word in words)
    elif program == "watch":
        yield Script(" ".join(options.parse(words, "-n --interval", leading=True).operands), cwd)
    elif program == "ssh":
        rest = options.parse(words, _SSH, leading=True).operands[1:]
        text = " ".join(options.parse(rest, _SSH, leading=True).operands)
        yield Script(text or command.stdin, ANYTHING)
    elif program in ("su", "script"):
        yield from _in_session(command)
    elif program in ("tmux", "screen", "expect"):
        yield from _in_terminal(command)
    else:
        yield from _shell(command)


def _shell(command: Command) -> Findings:
    words = [re.sub(r"^\+o$", "-o", word) for word in command.arguments]
    words = ["-c" if word.lower() == "-command" else word for word in words]
    given = options.parse(words, "-o -O --rcfile --init-file", leading=True)
    if given.has("-c"):
        if given.operands:
            yield Script(given.operands[0], command.cwd, tuple(given.operands[1:]))
    elif given.has("-n"):
        return  # It only checks the syntax.
    elif given.has("-s") or not given.operands:
        yield Script(command.stdin, command.cwd, (command.program, *given.operands))
    elif written := command.content(given.operands[0]):
        yield Script(written, command.cwd, tuple(given.operands))
    elif "." in given.operands[0][1:]:
        yield command.running(given.operands)  # Judged by its name, like `./deploy.sh`.


def _in_session(command: Command) -> Findings:
    given = options.parse(command.arguments, "-c --command")
    if given.has("-c --command"):
        yield Script(given.value("-c --command"), command.cwd)
    elif command.program == "script" and given.operands[1:]:  # BSD: `script FILE COMMAND...`
        yield command.running(options.parse(command.arguments, leading=True).operands[1:])
    else:
        yield Script(command.stdin, command.cwd)


def _in_terminal(command: Command) -> Findings:
    if command.program == "expect":
        for text in re.findall(r"\bspawn +([^;\n]+)", "\n".join([*command.words, command.stdin])):
            yield Script(text, command.cwd)
        return
    is_tmux = command.program == "tmux"
    words = command.arguments[is_tmux:]
    rest = options.parse(words, "-s -t -n -c -S -x -y", leading=True).operands
    typed = [word for word in rest if word not in ("Enter", "C-m")]
    yield Script(typed[0], command.cwd) if len(typed) == 1 else command.running(typed)
