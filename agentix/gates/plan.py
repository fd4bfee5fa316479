"""The project's checks: those that `[checks]` names, or else those that its files imply."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from agentix import files, git
from agentix.checks import shell
from agentix.checks.commands import Sort, invocations
from agentix.errors import BadInput
from agentix.gates import testcases
from agentix.gates.runs import Run
from agentix.project import Project
from agentix.workspace import Workspace

SORTS = (Sort.TEST, Sort.TYPES, Sort.LINT)
_JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
# The files whose tests each runner runs.
ENDINGS = {
    **dict.fromkeys(("pytest", "unittest"), (".py",)),
    **dict.fromkeys(("jest", "vitest", "node"), _JAVASCRIPT),
    "go": (".go",),
    "cargo": (".rs",),
    "maven": (".java",),
}
_TAKE_FILES = ("pytest", "unittest", "jest", "vitest", "node")
_NAME_EVERY_TEST = {"unittest": "-v", "jest": "--verbose", "vitest": "--reporter=verbose"}
_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun"}
_SCRIPTS = {
    Sort.TEST: ("test",),
    Sort.TYPES: ("typecheck", "type-check", "check-types"),
    Sort.LINT: ("lint",),
}
# These change how a check runs or what it prints, or only leave tests out.
_HARMLESS = (
    r"-(?:[qvx]+|[Bkmn]|r\w+|n\d+|nauto)|--(?:quiet|verbose|silent|pretty|tb|colou?r|no-color|durations"
    r"|reporter|test-reporter|junit-?xml|no-fix|no-fail-fast|noEmit|test|run|runInBand|ci|offline)(?:=.*)?"
)
_MAX_ARGUMENT_BYTES = 30_000


class Check(NamedTuple):
    sort: Sort
    command: str
    runner: str = ""  # Set where the command ends in this runner, so that arguments reach it.
    joint: str = ""  # What must stand before those arguments.
    targets: tuple[str, ...] = ()  # The paths that the command names already.
    options: tuple[str, ...] = ()  # Those of its words that may make it ask for more.

    def stands_for(self, run: Run) -> bool:
        """Whether a run was this check, or a part of it."""
        if run.check or run.result.sort is not self.sort:
            return (run.check, run.result.sort) == (self.command, self.sort)
        return run.result.runner == self.runner or self._is_spelled_by(run)

    def left_out_by(self, run: Run) -> list[str]:
        """`mypy` may pass where `mypy --strict` does not."""
        if run.check or not self.options or self._is_spelled_by(run):
            return []
        given = {word for step in shell.steps(run.command) for word in step.words}
        return [word for word in self.options if word not in given]

    def is_all_of(self, run: Run) -> bool:
        if run.check or run.result.scope.folder:
            return run.is_whole
        targets, filters, _ = run.result.scope
        same = self._is_spelled_by(run) and "deselected" not in filters
        return same or (not filters and set(targets) in (set(), set(self.targets)))

    def narrowed(self, tests: Sequence[str]) -> tuple[str, ...]:
        """Those of the test files that are its own. Empty if it cannot be narrowed to them."""
        own = self.own(tests)
        fits = sum(map(len, own)) < _MAX_ARGUMENT_BYTES and not any(p[0] == "-" for p in own)
        # Other runners read a path as a pattern, and pass over `[id].test.js` without a word.
        literal = self.runner == "vitest" or not re.search(r"[][(){}*?+^$|!\\]", "".join(own))
        takes = self.runner in _TAKE_FILES and not re.search(r"\bdiscover\b|runtests", self.command)
        return own if fits and literal and takes else ()

    def own(self, tests: Sequence[str]) -> tuple[str, ...]:
        return tuple(
            path
            for path in tests
            if path.endswith(ENDINGS.get(self.runner, ""))
            and (not self.targets or any(f"{path}/".startswith(f"{t}/") for t in self.targets))
        )

    def line(self, selected: Sequence[str], options: Sequence[str] = ()) -> str:
        """The command, for only the `selected` files if there are any."""
        command = self.command.rstrip()
        for target in self.targets if selected else ():
            command = re.sub(rf"\s['\"]?(?:\./)?{re.escape(target)}/?['\"]?(?=\s|$)", "", command)
        naming = _NAME_EVERY_TEST.get(self.runner) if "runtests" not in command else None
        added = [*filter(None, [naming]), *options, *selected]
        return (
            " ".join(filter(None, [command, self.joint, shlex.join(added)])) if added else command
        )

    def _is_spelled_by(self, run: Run) -> bool:
        ran = {_bare(step) for step in shell.steps(run.command)}
        return {_bare(step) for step in shell.steps(self.command)} <= ran


def checks(workspace: Workspace) -> list[Check]:
    given = workspace.settings.checks
    named = dict(zip(SORTS, (given.test, given.types, given.lint), strict=True))
    detected = list(_detected(workspace.project)) if None in named.values() else []
    found = []
    for sort, command in named.items():
        commands = [command] if command is not None else [c for s, c in detected if s is sort]
        found += [check(workspace.project, sort, each) for each in commands if each.strip()]
    return found


def check(project: Project, sort: Sort, command: str) -> Check:
    if call := _sole_call(command):
        targets = _targets(project, call[1])
        return Check(sort, command, call[0], "", targets, _options(call[1], targets))
    script = re.fullmatch(r"(npm|pnpm|yarn|bun) (?:run )?([\w:-]+)", command.strip())
    call = _sole_call(_package_scripts(project).get(script[2], "")) if script else None
    # A script's own paths cannot be taken out again, so one that has any runs as it is.
    if script and call and not _targets(project, call[1]):
        return Check(sort, command, call[0], "--" * (script[1] == "npm"), (), _options(call[1], ()))
    return Check(sort, command)


def _sole_call(command: str) -> tuple[str, tuple[str, ...]] | None:
    line = shell.steps(command)
    calls = invocations(line)
    if len(calls) != 1 or calls[0].step != len(line) - 1 or not calls[0].runner:
        return None
    plain = not re.search(r"[#*()<>]|\bcd\b|-c ['\"]|;\s*$", command)
    return (calls[0].runner, calls[0].arguments) if plain else None


def _targets(project: Project, arguments: tuple[str, ...]) -> tuple[str, ...]:
    pairs = zip(("", *arguments), arguments, strict=False)
    valued = ("-c", "-p", "--cov", "--ignore", "--config", "--rootdir", "--deselect", "-s", "-t")
    words = (word.removeprefix("./").rstrip("/") for before, word in pairs if before not in valued)
    present = (word for word in words if _has(project, word.partition("::")[0]))
    return tuple(word for word in present if word not in ("", "."))


def _options(arguments: tuple[str, ...], targets: tuple[str, ...]) -> tuple[str, ...]:
    """Each with the word after it, which may be its value."""
    arguments = tuple(re.sub(r"(?m)^-p\n?no:.*", "", "\n".join(arguments)).splitlines())
    kept = [
        word if word[:1] == "-" and not re.fullmatch(_HARMLESS, word) else "" for word in arguments
    ]
    pairs = zip(("", *kept), kept, arguments, strict=False)
    words = (word for before, own, word in pairs if own or (before and word[:1] not in "-"))
    return tuple(word for word in words if os.path.normpath(word) not in (".", "...", *targets))


def _bare(step: shell.Step) -> tuple[str, ...]:
    return step.program, *(word for word in step.words[1:] if word != "run")


def _detected(project: Project) -> Iterator[tuple[Sort, str]]:
    has = partial(_has, project)
    yield from _python(project)
    manager = next((tool for lock, tool in _LOCKS.items() if has(lock)), "npm")
    scripts = _package_scripts(project)
    for sort, names in _SCRIPTS.items():
        name = next((name for name in names if name in scripts), None)
        if name and not re.search(r"no test specified|--fix|--write", scripts[name]):
            yield sort, f"{manager} run {name}"
        elif sort is Sort.TYPES and has("tsconfig.json") and has("node_modules/.bin/tsc"):
            yield sort, "node_modules/.bin/tsc --noEmit"
    if has("go.mod"):
        yield from ((Sort.TEST, "go test -v ./..."), (Sort.LINT, "go vet ./..."))
    if has("Cargo.toml"):
        several = b"[workspace" in (files.read(os.path.join(project.root, "Cargo.toml")) or b"")
        yield Sort.TEST, f"cargo test{' --workspace' * several} --no-fail-fast"
    if has("pom.xml"):
        yield Sort.TEST, "./mvnw -B test" if has("mvnw") else "mvn -B test"


def _python(project: Project) -> Iterator[tuple[Sort, str]]:
    names = ("pyproject.toml", "setup.cfg", "tox.ini", "mypy.ini", ".mypy.ini")
    settings = b"\n".join(files.read(os.path.join(project.root, name)) or b"" for name in names)
    asked = "ls-files -z --cached --others --exclude-standard -- *test*.py".split()
    if any(map(testcases.may_hold_tests, git.records(git.run(project.root, *asked)))):
        yield Sort.TEST, _python_tests(project, names_pytest=b"pytest" in settings)
    if re.search(rb"(?m)^\[(?:tool\.)?mypy\]", settings) and (mypy := _tool(project, "mypy")):
        told_where = re.search(
            rb"(?ms)^\[(?:tool\.)?mypy\](?:(?!^\[).)*^(?:files|packages) *=", settings
        )
        yield Sort.TYPES, mypy if told_where else f"{mypy} ."
    own = _has(project, "ruff.toml", ".ruff.toml")
    if (own or b"[tool.ruff" in settings) and (ruff := _tool(project, "ruff")):
        yield Sort.LINT, f"{ruff} check --no-fix"


def _python_tests(project: Project, *, names_pytest: bool) -> str:
    pytest, python = _tool(project, "pytest"), _tool(project, "python") or "python3"
    if _has(project, "manage.py") and not (names_pytest or _has(project, "pytest.ini")):
        return f"{python} manage.py test"
    if not pytest:
        return f"{python} -m {'pytest' if names_pytest else 'unittest'}"
    folders = {os.path.dirname(t if "/" in t else shutil.which(t) or "") for t in (pytest, python)}
    # As a module where both are of one environment, so that the project's root is on the path.
    return f"{python} -m pytest" if len(folders) == 1 else pytest


def _has(project: Project, *names: str) -> bool:
    return any(os.path.exists(os.path.join(project.root, name)) for name in names)


def _tool(project: Project, name: str) -> str:
    """From the project's own environment, or else from the PATH."""
    for folder in (".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts"):
        if shutil.which(name, path=os.path.join(project.root, folder)):
            return f"{folder}/{name}"
    return name if shutil.which(name) else ""


def _package_scripts(project: Project) -> dict[str, str]:
    try:
        package = json.loads(files.read(os.path.join(project.root, "package.json")) or b"{}")
        return {name: str(script) for name, script in package.get("scripts", {}).items()}
    except (ValueError, AttributeError) as error:
        raise BadInput(f"package.json cannot be read: {error}") from error
