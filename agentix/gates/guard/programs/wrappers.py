"""Programs that run the rest of their arguments as a command."""

import re
from collections.abc import Sequence

from agentix.gates.guard import options
from agentix.gates.guard.model import ALL_VARIABLES, Command, Findings, Prints, Script

_PYTHON_TOOL = "--from --with -w --python -p --spec --index --with-requirements"
# The options that take a value, and how many operands stand before the command.
_WRAPPERS = {
    "sudo": ("-u -g -h -p -C -D -R -T -U --user --group --chdir", 0),
    "doas": ("-u", 0),
    "env": ("-u --unset -C --chdir -S --split-string", 0),
    "time": ("-f -o --format --output", 0),
    "timeout": ("-k -s --kill-after --signal", 1),
    "nice": ("-n --adjustment", 0),
    "ionice": ("-c -n", 0),
    "stdbuf": ("-i -o -e", 0),
    "exec": ("-a", 0),
    "xvfb-run": ("-s -n -f --server-args", 0),
    "strace": ("-e -o -p -s", 0),
    "flock": ("-w -E --timeout", 1),
    "taskset": ("", 1),
    "npx": ("-p --package -c --call -w --workspace", 0),
    "uvx": (_PYTHON_TOOL, 0),
    "dotenv": ("-e -f -v", 0),
}
# The same for the subcommands of package managers, such as `uv run`.
RUNNER_OPTIONS = (
    f"{_PYTHON_TOOL} --project --directory --package --extra --group --env-file -n --name "
    "--prefix --filter -C"
)


def findings(command: Command) -> Findings:
    program = command.program
    valued, skipped = _WRAPPERS.get(program, ("", 0))
    given = options.parse(command.arguments, valued, leading=True)
    words = given.operands[skipped:]
    if program == "command" and given.has("-v -V"):
        yield Prints("\n".join(words))
        return
    if program == "flock" and words[:1] == ["-c"]:
        yield Script(" ".join(words[1:]), command.cwd)
        return
    if program in ("env", "sudo") and (folder := given.value("-C -D --chdir")):
        command = command._replace(cwd=command.path(folder))
    if program == "env":
        removed = dict.fromkeys(given.values("-u --unset"), "")
        if given.has("-i --ignore-environment") or words[:1] == ["-"]:
            removed[ALL_VARIABLES] = ""
        command = command._replace(env={**command.env, **removed})
    if program in ("env", "npx") and (text := given.value("-S --split-string -c --call")):
        words = ["sh", "-c", " ".join([text, *words])]
    yield from launched(command, words[words[:1] in (["-"], ["run"]) :])


def launched(command: Command, words: Sequence[str]) -> Findings:
    """The command in `words`, which may start with `NAME=value`."""
    env, words = dict(command.env), list(words)
    while words and (words[0] in ("--", "{", "!") or re.match(r"\w+=", words[0])):
        name, equals, value = words.pop(0).partition("=")
        env.update({name: value} if equals else {})
    if words:
        yield command._replace(words=tuple(words), env=env)
