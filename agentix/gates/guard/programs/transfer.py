"""Programs that move data between machines."""

import re

from agentix.gates.guard import options
from agentix.gates.guard.model import HIDDEN, Access, Command, Findings, Prints, Rule, ask

_SENDS = "-d -F --data --data-binary --data-urlencode --form --json"
_UPLOADS = "-T --upload-file --post-file --body-file"
_CURL = f"{_SENDS} {_UPLOADS} -X -H -o -u -w -A -b -c -m --request --header --output --data-raw"
_WGET = f"{_UPLOADS} -O -o -P --output-document --method --header"
_COPY = "-e -i -o -F --rsh --exclude --include --filter --exclude-from"
_LOCAL = (
    r"(?:\w+://)?(?:[^/@]*@)?(?:(?:[\w.-]+\.)?localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\]|(?=:\d))"
)


def findings(command: Command) -> Findings:
    if command.program in ("scp", "rsync"):
        yield from _copy(command)
    elif command.program in ("nc", "ncat", "socat"):
        for word in command.arguments:
            if "agentix" in word and "/" in word:  # The hook responder's socket.
                yield command.touch(Access.WRITE, word.rpartition(":")[2])
    else:
        yield from _request(command)


def _request(command: Command) -> Findings:
    is_wget = command.program == "wget"
    given = options.parse(command.arguments, _WGET if is_wget else _CURL)
    addresses = [word for word in given.operands if re.search(r"[.:$]|localhost", word)]
    remote = not any(re.match(rf"{_LOCAL}(?:[:/]|$)", word) for word in addresses)
    method = given.value("-X --request --method") or "".join(given.operands[:1])
    if remote and method.upper() == "DELETE":
        yield ask(Rule.INFRASTRUCTURE, "This request deletes something on another machine.")
    attached = [re.match(r"(?:[\w\[\]-]*=)?@([^;]+)", value) for value in given.values(_SENDS)]
    uploads = [value for value in given.values(_UPLOADS) if not (is_wget and value.isdigit())]
    for word in [*uploads, *(found[1] for found in attached if found)]:
        yield command.touch(Access.READ, word)
    as_form = any(re.search("=[@<]", value) for value in given.values("-F --form"))
    if remote and (uploads or as_form):
        yield ask(Rule.PUBLISH, "This uploads a file to another machine.")
    for word in given.values("-O --output-document" if is_wget else "-o --output"):
        if word != "-":
            yield command.touch(Access.WRITE, word)
    yield Prints(HIDDEN)


def _copy(command: Command) -> Findings:
    is_scp = command.program == "scp"
    given = options.parse(
        command.arguments, f"{_COPY} -P" if is_scp else _COPY.replace("-i -o", "")
    )
    if len(given.operands) < 2 or given.has("-n --dry-run --list-only"):
        return
    *sources, target = given.operands
    moves = given.has("--remove-source-files")
    for word in sources:
        yield command.touch(Access.MOVE if moves else Access.READ, word.rpartition(":")[2])
    if re.match(r"[^/]+:", target):
        yield ask(Rule.PUBLISH, f"This copies files to {target.partition(':')[0]}.")
    elif any(name.startswith("--del") for name, _ in given.given):
        yield command.touch(Access.DELETE, target, recursive=True)
    else:
        yield command.running(["cp", "--", *sources, target])
