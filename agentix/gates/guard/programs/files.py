"""Programs that delete, move and write files."""

import os
import re
from collections.abc import Callable

from agentix.gates.guard import options
from agentix.gates.guard.model import UNKNOWN, Access, Command, Findings, Touch

_TEMPLATES = (".example", ".sample", ".template", ".dist")
_FORMATS_WITH = {"ruff": ("format", "--fix"), "prettier": ("--write", "-w"), "eslint": ("--fix",)}


def findings(command: Command) -> Findings:
    yield from _PROGRAMS[command.program](command)


def patched(command: Command, patch_files: list[str]) -> Findings:
    """The files that a unified diff, or a patch in Codex's format, changes."""
    for word in patch_files or ["-"]:
        text = command.opened(word)
        headers = (
            r"(?m)^\*\*\* (?:(Delete) File|Add File|Update File|Move to): (.+)$"
            r"|^--- (?:a/)?([^\t\n]+).*\n\+\+\+ (?:b/)?([^\t\n]+)"
        )
        for deletes, named, old, new in re.findall(headers, text):
            gone = bool(deletes) or new == "/dev/null"
            name = named or (old if gone else new)
            yield command.touch(Access.MOVE if gone else Access.WRITE, name.strip())


def _remove(command: Command) -> Findings:
    given = options.parse(command.arguments, "-n -s" if command.program == "shred" else "")
    recursive = command.program in ("rimraf", "trash", "rd") or given.has("-r -R --recursive")
    for word in filter(None, given.operands):
        yield command.touch(Access.DELETE, word, recursive=recursive)


def _truncate(command: Command) -> Findings:
    given = options.parse(command.arguments, "-s --size -r --reference")
    access = Access.DELETE if given.value("-s --size") == "0" else Access.WRITE
    yield from (command.touch(access, word) for word in given.operands)


def _copy(command: Command) -> Findings:
    """Also moving and linking."""
    program = command.program
    given = options.parse(command.arguments, "-t --target-directory -S --suffix -m -o -g")
    sources, folder = list(given.operands), given.value("-t --target-directory")
    if not sources:
        return
    target = folder or (sources.pop() if len(sources) > 1 else ".")
    into = folder or len(sources) > 1 or target.endswith("/") or os.path.isdir(command.path(target))
    for word in sources:
        name = os.path.basename(word.rstrip("/"))
        path = command.path(os.path.join(target, name) if into and not given.has("-T") else target)
        if program == "mv":
            access = Access.DELETE if target == "/dev/null" else Access.MOVE
            yield command.touch(access, word, recursive=True)
        elif program != "ln":
            yield command.touch(Access.READ, word)
        if word in ("/dev/null", "/dev/zero"):
            yield Touch(Access.DELETE, path)
        elif not (given.has("-n --no-clobber") and program != "ln" and os.path.lexists(path)):
            origin = command.path(word) if program in ("mv", "ln") else ""
            yield Touch(Access.WRITE, path, origin=origin, fresh=word.endswith(_TEMPLATES))


def _create(command: Command) -> Findings:
    for word in options.parse(command.arguments, "-m -d -t -r").operands:
        yield Touch(Access.WRITE, command.path(word), fresh=True)


def _dd(command: Command) -> Findings:
    given = dict(word.partition("=")[::2] for word in command.arguments)
    if origin := given.get("if", ""):
        yield command.touch(Access.READ, origin)
    if target := given.get("of"):
        wipes = origin in ("/dev/zero", "/dev/null", "/dev/urandom", "/dev/random")
        yield command.touch(Access.DELETE if wipes else Access.WRITE, target)


def _mode(command: Command) -> Findings:
    recursive = options.parse(command.arguments).has("-R --recursive")
    words = [w for w in command.arguments if not w.startswith("-") or re.fullmatch("-[rwxi]+", w)]
    recursive = recursive and not re.fullmatch(r"u?\+[rwxX]+", "".join(words[:1]))
    yield from (command.touch(Access.MODE, word, recursive=recursive) for word in words[1:])


def _archive(command: Command) -> Findings:
    program, words = command.program, list(command.arguments)
    if program == "tar" and words and not words[0].startswith("-"):
        words[0] = f"-{words[0]}"
    given = options.parse(words, "-f --file -C --directory --exclude" if program == "tar" else "-d")
    if program == "unzip" or (program == "tar" and given.has("-x --extract")):
        if not given.has("-l -t -p -O"):
            yield command.touch(Access.WRITE, given.value("-d -C --directory") or ".")
        return
    members = given.operands
    if program == "zip":
        members = options.parse(words[: words.index("-x") if "-x" in words else None]).operands[1:]
    removes = given.has("--remove-files") or (program == "zip" and given.has("-m"))
    access = Access.MOVE if program == "gzip" and not given.has("-c -k -l -t") else Access.READ
    for word in members:
        yield command.touch(Access.DELETE if removes else access, word, recursive=True)


def _patch(command: Command) -> Findings:
    given = options.parse(command.arguments, "-p -i --input -d --directory -o -F")
    if given.has("--dry-run"):
        return
    if command.program == "apply_patch":
        yield from patched(command._replace(stdin="".join(given.operands) or command.stdin), [])
        return
    yield from (command.touch(Access.WRITE, word) for word in given.operands[:1])
    inside = command._replace(cwd=command.path(given.value("-d --directory") or "."))
    yield from patched(inside, given.values("-i --input") + given.operands[1:])


def _edit(command: Command) -> Findings:
    words = options.parse(command.arguments, "-c -u --cmd --config").operands
    yield from (command.touch(Access.WRITE, word) for word in words if not word.startswith("+"))


def _keys(command: Command) -> Findings:
    given = options.parse(command.arguments, "-in -out -keyout -f -N -C")
    if command.program == "openssl" and given.operands[:1] in (["rsa"], ["ec"], ["pkey"]):
        if not given.has("-pubout -pubin -out -check"):
            yield from (command.touch(Access.READ, word) for word in given.values("-in"))
    elif not given.has("-l -y -R -F"):
        for word in given.values("-out -keyout -f"):
            yield Touch(Access.WRITE, command.path(word), fresh=True)


def _format(command: Command) -> Findings:
    words = command.arguments
    needed = _FORMATS_WITH.get(command.program, ("-w",) if command.program == "gofmt" else words)
    if any(word in words for word in needed) and not {"--check", "--diff"} & set(words):
        for word in options.parse(words, "--config -c --exclude").operands:
            if UNKNOWN not in word and word not in ("format", "check"):
                yield command.touch(Access.WRITE, word)


_PROGRAMS: dict[str, Callable[[Command], Findings]] = {
    name: read
    for names, read in (
        ("rm unlink shred srm rimraf trash remove-item del rd", _remove),
        ("truncate", _truncate),
        ("mv cp install ln", _copy),
        ("touch mkdir", _create),
        ("dd", _dd),
        ("openssl ssh-keygen", _keys),
        ("chmod chown chgrp chattr", _mode),
        ("tar zip unzip gzip", _archive),
        ("patch apply_patch", _patch),
        ("vi vim nvim nano ed ex emacs set-content", _edit),
        ("black ruff prettier eslint gofmt", _format),
    )
    for name in names.split()
}
