"""Telling from a shell command whether it runs a check. Every hook asks, so this stays light."""

from enum import StrEnum
from typing import NamedTuple

from agentix.checks.shell import Step, steps


class Sort(StrEnum):
    TEST = "test"
    TYPES = "types"
    LINT = "lint"
    BUILD = "build"
    RUN = "run"  # No check: any other program, which may crash.


class Invocation(NamedTuple):
    runner: str | None  # None behind a script, and for a tool whose output we cannot read.
    arguments: tuple[str, ...]
    sort: Sort = Sort.TEST
    step: int = 0  # Its position among the command's steps.


# Output without any of these holds no stack trace, and need not be read for one.
SIGNS_OF_A_CRASH = ('  File "', "\n    at ", "\n\tat ", "panic")

_PROGRAMS: dict[str, tuple[str | None, Sort]] = {
    "pytest": ("pytest", Sort.TEST),
    "py.test": ("pytest", Sort.TEST),
    "unittest": ("unittest", Sort.TEST),
    "runtests.py": ("unittest", Sort.TEST),
    "jest": ("jest", Sort.TEST),
    "vitest": ("vitest", Sort.TEST),
    "tsc": ("tsc", Sort.TYPES),
    "vue-tsc": ("tsc", Sort.TYPES),
    "mypy": ("mypy", Sort.TYPES),
    "tox": (None, Sort.TEST),
    "nox": (None, Sort.TEST),
    "mocha": ("mocha", Sort.TEST),
    "eslint": (None, Sort.LINT),
    "flake8": (None, Sort.LINT),
    "pyright": (None, Sort.TYPES),
}
_MAVEN = {"test": Sort.TEST, "verify": Sort.TEST, "package": Sort.TEST, "install": Sort.TEST}
# Programs that are a check only with one of these words.
_SUBCOMMANDS: dict[str, tuple[str, dict[str, Sort]]] = {
    "ruff": ("ruff", {"check": Sort.LINT}),
    "node": ("node", {"--test": Sort.TEST}),
    "tsx": ("node", {"--test": Sort.TEST}),
    "manage.py": ("unittest", {"test": Sort.TEST}),
    "go": ("go", {"test": Sort.TEST, "build": Sort.BUILD, "vet": Sort.LINT}),
    "cargo": (
        "cargo",
        {"test": Sort.TEST, "build": Sort.BUILD, "check": Sort.TYPES, "clippy": Sort.LINT},
    ),
    "mvn": ("maven", {**_MAVEN, "compile": Sort.BUILD}),
    "mvnw": ("maven", {**_MAVEN, "compile": Sort.BUILD}),
}
# Programs that run the rest of their arguments as a command.
_LAUNCHERS = frozenset(
    "env time timeout nice exec command xvfb-run uv uvx poetry pipenv pdm hatch coverage py "
    "npx bunx npm pnpm yarn bun cross-env c8 nyc agentix".split()
)
# Programs that run a script by its name. The output tells which runner that ran.
_SCRIPTS = frozenset("make just task npm pnpm yarn bun gradle gradlew hatch pdm".split())
_SCRIPT_NAMES = {
    **dict.fromkeys(("typecheck", "types", "type", "mypy", "tsc"), Sort.TYPES),
    **dict.fromkeys(("lint", "ruff"), Sort.LINT),
    **dict.fromkeys(("test", "tests", "pytest", "unittest", "check"), Sort.TEST),
    **dict.fromkeys(("build", "compile"), Sort.BUILD),
}
_NO_RUN = frozenset(
    "install i ci add remove uninstall update pip view info show why ls list init -c -v -V".split()
)
_NO_CHECK = frozenset("--help -h --version --init --showConfig --show-files --dry-run".split())
_HINTS = (
    *"test check build lint type compile".split(),
    *_PROGRAMS,
    "mvn",
    "vet",
    "clippy",
    "ruff",
    "verify",
)


def invocation(command: str) -> Invocation | None:
    """The first check that the command runs."""
    if not any(hint in command for hint in _HINTS):
        return None
    return next(iter(invocations(steps(command))), None)


def invocations(line: list[Step]) -> list[Invocation]:
    found = ((number, _check(step)) for number, step in enumerate(line))
    return [call._replace(step=number) for number, call in found if call]


def _check(step: Step) -> Invocation | None:
    words = step.words
    if not _NO_CHECK.isdisjoint(words):
        return None
    launched = False
    for number, word in enumerate(words):
        name, rest = word.rpartition("/")[2], words[number + 1 :]
        if number and (words[number - 1] in ("--with", "--extra", "--group") or "=" in word):
            continue
        if name == "agentix" and rest[:1] != ("run",):
            return Invocation(None, words[number:]) if rest[:1] == ("verify",) else None
        if name in _PROGRAMS:
            runner, sort = _PROGRAMS[name]
            return Invocation(runner, rest if runner else words[number:], sort)
        if name in _SUBCOMMANDS:
            return _subcommand(name, rest)
        if name in _SCRIPTS and (script := _script(words[number:])):
            return script
        if name.endswith(".sh") and (script := _script((name, name[:-3]))):
            return script._replace(arguments=words[number:])
        launched = launched or name in _LAUNCHERS or name.startswith(("python", "bash"))
        if not launched or name in _NO_RUN or name.endswith((".py", ".js", ".sh")):
            break
    return None


def _subcommand(program: str, arguments: tuple[str, ...]) -> Invocation | None:
    runner, sorts = _SUBCOMMANDS[program]
    anywhere = runner in ("maven", "node")
    candidates = arguments if anywhere else [w for w in arguments if w[:1] not in "-+"][:1]
    for word, sort in sorts.items():
        if word in candidates:
            at = arguments.index(word)
            skipped = any(
                each.startswith(("-DskipTests", "-Dmaven.test.skip")) for each in arguments
            )
            sort = Sort.BUILD if skipped and word != "test" else sort
            return Invocation(runner, arguments[:at] + arguments[at + 1 :], sort)
    return None


def _script(words: tuple[str, ...]) -> Invocation | None:
    plain = [word for word in words[1:] if word not in ("run", "run-script") and word[:1] != "-"]
    if (
        plain
        and (plain[0] in _NO_RUN or plain[0] in _PROGRAMS)
        and words[0] not in ("make", "just")
    ):
        return None
    for word in plain:
        parts = word.replace("-", ":").replace("_", ":").split(":")
        if {"clean", "install", "watch", "deps", "fix"}.isdisjoint(parts):
            for name, sort in _SCRIPT_NAMES.items():
                if name in parts:
                    # `npm test` and `npm run test` ask for the same tests.
                    return Invocation(None, tuple(w for w in words if w != "run"), sort)
    return None
