"""Every other program: package managers, cloud and deployment tools, and system commands."""

import re
from collections.abc import Sequence
from itertools import takewhile

from agentix.gates.guard import options
from agentix.gates.guard.model import ANYTHING, Command, Decision, Findings, ask, deny
from agentix.gates.guard.programs.catalogue import RISKS, TASK_RUNNERS, TASKS, patterns_for

# Subcommands after which a command follows.
_RUNS = {
    **dict.fromkeys("poetry pipenv pdm hatch rye pipx pixi conda mamba micromamba".split(), "run"),
    **dict.fromkeys("npm pnpm yarn bun".split(), "exec|dlx|x"),
    **dict.fromkeys("bundle mise asdf pyenv rbenv".split(), "exec"),
    **dict.fromkeys("doppler op railway heroku".split(), "run"),
    "uv": "run",
    "coverage": "run",
}
# Subcommands that run code inside the application.
_CONSOLES = {"manage.py": "shell", "django-admin": "shell", "rails": "runner", "artisan": "tinker"}
_CONTAINERS = ("docker", "podman", "docker-compose", "kubectl", "oc")
_IN_CONTAINER = (
    "-e -u -w -c -n -v -p --env --user --workdir --container --namespace --env-file --name "
    "--volume --network --entrypoint"
)
_REHEARSAL = (
    r"--help|-h|--dry-?run(?:=(?!false|none).*)?|--what-if|--check|--syntax-check|--preview"
)
_MAX_WORDS = 60


def findings(command: Command) -> Findings:
    program, words = command.program, command.arguments[:_MAX_WORDS]
    if command.words[0].endswith("agentix/hooks/client.py"):
        yield command.running(["python", *command.words])
    if inner := list(_inner(command)):
        yield from inner
        return
    if concern := next(_risks(command, program, words), None):
        rehearsal = any(re.fullmatch(_REHEARSAL, word) for word in words) or words[:1] == ("help",)
        if not rehearsal or (program in ("shutdown", "dropdb", "mysqladmin") and "-h" in words):
            yield concern
    elif program in ("pnpm", "yarn", "bun") and words and patterns_for(words[0]):
        yield command.running(command.arguments)  # They run a package's program by its name.
    if program in _CONSOLES and _CONSOLES[program] in words:
        from agentix.gates.guard.programs.code import calls

        given = options.parse(words, "-c --command --execute -e")
        code = given.value("-c --command --execute") or " ".join(given.operands[1:])
        yield from calls(command, code or command.stdin)


def _risks(command: Command, program: str, words: Sequence[str]) -> Findings:
    for risk, pattern in patterns_for(program):
        if _matches(pattern, words):
            decision, rule, harm = RISKS[risk]
            shown = " ".join([program, *takewhile(_is_short, words[:6])])
            yield (deny if decision is Decision.DENY else ask)(rule, f"`{shown}` {harm}.")
    is_script = "/" in command.words[0] or program.endswith((".sh", ".py", ".js", ".mjs", ".ts"))
    if is_script or (program in TASK_RUNNERS and "-n" not in words):
        names = [program.rpartition(".")[0] or program] if is_script else []
        for name in names + (_tasks(program, words) if program in TASK_RUNNERS else []):
            for risk, pattern in TASKS.items():
                if re.fullmatch(pattern, name):
                    _, rule, harm = RISKS[risk]
                    yield ask(rule, f"By its name, `{name}` {harm}.")


def _is_short(word: str) -> bool:
    return len(word) < 30 and "@" not in word


def _tasks(program: str, words: Sequence[str]) -> list[str]:
    operands = options.parse(words, "-C -f -w -F --filter --prefix --workspace --cwd -pl").operands
    if program not in ("npm", "pnpm", "yarn", "bun"):
        return operands
    return operands[1:2] if operands[:1] in (["run"], ["run-script"]) else operands[:1]


def _inner(command: Command) -> Findings:
    program, words = command.program, command.arguments
    if program not in _RUNS and program not in _CONTAINERS:
        return
    from agentix.gates.guard.programs.wrappers import RUNNER_OPTIONS, launched

    if program in _RUNS:
        outer = options.parse(words, RUNNER_OPTIONS, leading=True).operands
        verb, *rest = outer[outer[:1] == ["tool"] :] or [""]
        if verb in _RUNS[program].split("|"):
            given = options.parse(rest, RUNNER_OPTIONS, leading=True)
            python = ["python", "-m"] * given.has("-m --module")
            yield from launched(command, python + given.operands)
    elif verb := next((word for word in words[:8] if word in ("exec", "run")), ""):
        rest = list(words[words.index(verb) + 1 :])
        inner = options.parse(rest, _IN_CONTAINER, leading=True).operands[1:]
        inner = (
            rest[rest.index("--") + 1 :] if "--" in rest and program in ("kubectl", "oc") else inner
        )
        # A new container is thrown away with its files, unless it is one of a project's services.
        is_new = verb == "run" and "compose" not in "".join(command.words[:2])
        is_new = is_new and not any(word in ("-v", "--volume", "--mount") for word in rest)
        if inner and not (is_new and inner[0] in ("rm", "sh", "bash", "find")):
            yield from launched(command._replace(cwd=ANYTHING), inner)


def _matches(pattern: str, words: Sequence[str]) -> bool:
    """See the catalogue for what a pattern says."""
    verbs = []
    for part in pattern.split():
        if part[0] not in "+!":
            verbs.append(part)
        elif any(re.fullmatch(part[1:], word) for word in words) != (part[0] == "+"):
            return False
    starts, previous = {0}, ""
    for verb in verbs:
        for number, word in enumerate(words):
            if number not in starts:
                continue
            if word.startswith("-") and previous != "...":  # It may or may not take a value.
                starts |= {number + 1} if "=" in word else {number + 1, number + 2}
            elif previous == "..." and not word.startswith("-"):
                starts.add(number + 1)
        if (previous := verb) == "...":
            continue
        starts = {n + 1 for n in starts if n < len(words) and re.fullmatch(verb, words[n])}
        if not starts:
            return False
    return True
