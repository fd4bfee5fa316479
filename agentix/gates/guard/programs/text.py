"""Programs that print, filter and edit text."""

import os
import re

from agentix.gates.guard import options
from agentix.gates.guard.expansion import unescaped
from agentix.gates.guard.model import (
    ANYTHING,
    FROM_FILE,
    HIDDEN,
    Access,
    Command,
    Findings,
    Prints,
    Script,
    Touch,
)

_SEARCH = (
    "-e -f -m -A -B -C -g -t -T --regexp --file --include --exclude --exclude-dir --glob --type "
    "--max-count --context --after-context --before-context"
)
# For programs whose first operand is a pattern or a script: the options that take a value, and
# those that give the pattern instead.
_SCRIPTED = {
    **dict.fromkeys(("grep", "egrep", "fgrep", "rg", "ag"), (_SEARCH, "-e -f --regexp --file")),
    **dict.fromkeys(("awk", "gawk"), ("-F -v -f -i", "-f")),
    **dict.fromkeys(("jq", "yq"), ("-f --arg --argjson", "-f")),
    "sed": ("-e -f --expression --file", "-e -f --expression --file"),
}
_VALUED = {"sort": "-o -k -t --output", "head": "-n -c", "tail": "-n -c", "cut": "-d -f -c"}
# What comes out of these is, line for line, some of what went in.
_FILTERS = frozenset("cat tac head tail sort uniq grep egrep fgrep tee".split())


def findings(command: Command) -> Findings:
    program = command.program
    if (output := _constant(command)) is not None:
        yield Prints(output)
        return
    if program in ("tr", "printenv"):
        return
    valued, gives_script = _SCRIPTED.get(program, (_VALUED.get(program, ""), ""))
    given = options.parse(command.arguments, valued)
    files = [word for word in given.operands if word]  # BSD's `sed -i ''`.
    if gives_script and not given.has(gives_script):
        del files[: 1 + len(given.values("--arg --argjson"))]
    writes = program in ("tee", "sponge") or (
        program in ("sed", "yq", "awk", "gawk") and given.has("-i --in-place --inplace")
    )
    names_only = valued == _SEARCH and given.has("-l -L -c -q --quiet --count --files-with-matches")
    if writes:
        old, new = _replacement(command, given)
        yield from (Touch(Access.WRITE, command.path(each), old=old, new=new) for each in files)
    elif not names_only:
        yield from (command.touch(Access.READ, each) for each in files)
    if program in ("awk", "gawk"):
        for text in re.findall(r'\bsystem\("([^"]+)"', "".join(given.operands[:1])):
            yield Script(text, command.cwd)
    if program == "sort":
        yield from (command.touch(Access.WRITE, each) for each in given.values("-o --output"))
    if program in ("base64", "xxd") and given.has("-d -D -r --decode"):
        yield Prints(HIDDEN)
    elif program in _FILTERS and (writes or not files):
        yield Prints(command.stdin or ANYTHING)
    elif program == "cat":
        known = (command.content(each) or FROM_FILE + command.path(each) for each in files)
        yield Prints("" if files == ["/dev/null"] else "\n".join(known))
    elif HIDDEN in command.stdin:
        yield Prints(HIDDEN)
    if program in ("grep", "rg") and not names_only:
        for glob in given.values("--include --glob -g"):
            yield Touch(Access.READ, command.path(f"**/{glob}"))


def _replacement(command: Command, given: options.Options) -> tuple[str, str]:
    """The text that a write takes out and puts in, where that is plain to see."""
    if command.program != "sed":
        return "", command.stdin
    script = given.value("-e --expression") or next(filter(None, given.operands), "")
    parts = script.split(script[1]) if script.startswith("s") and script[1:] else []
    return (parts[1], parts[2]) if len(parts) == 4 else ("", "")


def _constant(command: Command) -> str | None:
    """The output of a program that reads no file."""
    program, words = command.program, list(command.arguments)
    if program == "echo":
        flags = ""
        while words and words[0] in ("-n", "-e", "-E", "-ne", "-en"):
            flags += words.pop(0)
        return (unescaped(" ".join(words)) if "e" in flags else " ".join(words)) + "\n"
    if program == "printf":
        return _formatted(*words) if words else ""
    if program in (":", "true", "pwd"):
        return command.cwd if program == "pwd" else ""
    if program not in ("mktemp", "which", "type", "realpath", "ls"):
        return None
    given = options.parse(words, "-p --suffix" if program == "mktemp" else "")
    if program == "mktemp":
        return "/tmp/tmp.mktemp"  # Wherever it is made, it is new and meant to go.
    if program == "ls":
        listed = given.operands or ["."]
        folders = [each for each in listed if os.path.isdir(command.path(each))]
        return "\n".join(f"{w}/*" if w in folders and not given.has("-d") else w for w in listed)
    return "\n".join(map(command.path, given.operands) if program == "realpath" else given.operands)


def _formatted(form: str, *values: str) -> str:
    pieces = re.split(r"%[-\d.]*[sbdq]", unescaped(form))
    if (slots := len(pieces) - 1) == 0:
        return pieces[0]
    rounds = (values[start : start + slots] for start in range(0, len(values) or 1, slots))
    return "".join(
        piece + "".join(row[n : n + 1]) for row in rounds for n, piece in enumerate(pieces)
    )
