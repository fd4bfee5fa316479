"""The checks that a project's files imply, at its root and in each package that has tests."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterator
from typing import NamedTuple

from agentix import files, git
from agentix.checks.commands import Sort
from agentix.code.layout import parent, upwards
from agentix.errors import BadInput
from agentix.gates import kinds, testcases

JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
PYTHON_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "pytest.ini", "manage.py")
_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun"}
_SCRIPTS = {
    Sort.TEST: ("test",),
    Sort.TYPES: ("typecheck", "type-check", "check-types"),
    Sort.LINT: ("lint",),
}
_ENVIRONMENTS = (".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts")


class Folder(NamedTuple):
    root: str
    path: str = ""

    def has(self, *names: str) -> bool:
        return any(os.path.exists(os.path.join(self.root, self.path, name)) for name in names)

    def text(self, *names: str) -> bytes:
        paths = (os.path.join(self.root, self.path, name) for name in names)
        return b"\n".join(files.read(path) or b"" for path in paths)

    def upwards(self) -> Iterator["Folder"]:
        return (Folder(self.root, path) for path in upwards(self.path))

    def scripts(self) -> dict[str, str]:
        try:
            package = json.loads(self.text("package.json") or b"{}")
            return {name: str(script) for name, script in package.get("scripts", {}).items()}
        except (ValueError, AttributeError) as error:
            manifest = os.path.join(self.path, "package.json")
            raise BadInput(f"{manifest} cannot be read: {error}") from error

    def tool(self, name: str) -> str:
        """From the nearest environment in the project, or else from the PATH."""
        for place in (os.path.join(f.path, e) for f in self.upwards() for e in _ENVIRONMENTS):
            if shutil.which(name, path=os.path.join(self.root, place)):
                return shlex.quote(os.path.relpath(f"/{place}/{name}", f"/{self.path}"))
        return name if shutil.which(name) else ""


class _Package(NamedTuple):
    folder: Folder
    has_tests: bool
    inner: list[str]  # The packages below it that run their own tests, from its folder.


_Commands = Iterator[tuple[Sort, str]]


class _Stack(NamedTuple):
    endings: tuple[str, ...]
    manifests: tuple[str, ...]
    commands: Callable[[_Package], _Commands]
    covers: Callable[[Folder, Folder], bool]  # Whether the outer's tests include the inner's.


def detected(root: str) -> _Commands:
    tests = list(filter(testcases.may_hold_tests, git.listed_files(root)))
    for stack in _STACKS:
        places = {parent(path) for path in tests if path.endswith(stack.endings)}
        owners = {_owner(stack, Folder(root, place)) for place in places}
        for path in sorted({"", *owners}):
            below = (each for each in sorted(owners) if path in upwards(parent(each)) and each)
            package = _Package(
                Folder(root, path),
                path in owners,
                [each[len(path) :].lstrip("/") for each in below],
            )
            move = f"cd {shlex.quote('./' * path.startswith('-') + path)} && " if path else ""
            yield from ((sort, move + command) for sort, command in stack.commands(package))


def _owner(stack: _Stack, place: Folder) -> str:
    """The folder in which the tests of `place` are run."""
    *nested, owner = place.upwards()
    for folder in reversed(nested):
        inside = f"{folder.path}/"
        if kinds.is_sample(inside) or kinds.is_generated(inside):
            break
        if folder.has(*stack.manifests) and not stack.covers(owner, folder):
            owner = folder
    return owner.path


def _python(package: _Package) -> _Commands:
    folder = package.folder
    settings = folder.text("pyproject.toml", "setup.cfg", "tox.ini", "mypy.ini", ".mypy.ini")
    if package.has_tests:
        yield Sort.TEST, _python_tests(package, names_pytest=b"pytest" in settings)
    if re.search(rb"(?m)^\[(?:tool\.)?mypy\]", settings) and (mypy := folder.tool("mypy")):
        told_where = re.search(
            rb"(?ms)^\[(?:tool\.)?mypy\](?:(?!^\[).)*^(?:files|packages) *=", settings
        )
        yield Sort.TYPES, mypy if told_where else f"{mypy} ."
    own = folder.has("ruff.toml", ".ruff.toml")
    if (own or b"[tool.ruff" in settings) and (ruff := folder.tool("ruff")):
        yield Sort.LINT, f"{ruff} check --no-fix"


def _python_tests(package: _Package, *, names_pytest: bool) -> str:
    folder = package.folder
    pytest, python = folder.tool("pytest"), folder.tool("python") or "python3"
    if folder.has("manage.py") and not (names_pytest or folder.has("pytest.ini")):
        return f"{python} manage.py test"
    if not (pytest or names_pytest):
        return f"{python} -m unittest"
    places = {os.path.dirname(t if "/" in t else shutil.which(t) or "") for t in (pytest, python)}
    # As a module where both are of one environment, so that the project's root is on the path.
    runner = f"{python} -m pytest" if len(places) == 1 or not pytest else pytest
    return " ".join([runner, *(shlex.quote(f"--ignore={each}") for each in package.inner)])


def _python_covers(outer: Folder, inner: Folder) -> bool:
    settings = inner.text("pyproject.toml", "setup.cfg", "tox.ini")
    configured = re.search(rb"(?m)^\[(?:tool[.:])?pytest", settings)
    return outer.has(*PYTHON_MANIFESTS) and not (configured or inner.has("pytest.ini", "manage.py"))


def _node(package: _Package) -> _Commands:
    folder = package.folder
    locked = (tool for each in folder.upwards() for lock, tool in _LOCKS.items() if each.has(lock))
    manager = next(locked, "npm")
    for sort in _SCRIPTS:
        if name := _script(folder, sort):
            yield sort, f"{manager} run {name}"
        elif sort is Sort.TYPES and all(
            map(folder.has, ("tsconfig.json", "node_modules/.bin/tsc"))
        ):
            yield sort, "node_modules/.bin/tsc --noEmit"


def _script(folder: Folder, sort: Sort) -> str:
    scripts = folder.scripts()
    name = next((name for name in _SCRIPTS[sort] if name in scripts), "")
    return name if name and not re.search("no test specified|--fix|--write", scripts[name]) else ""


def _node_covers(outer: Folder, inner: Folder) -> bool:
    workspace = outer.has("pnpm-workspace.yaml") or b'"workspaces"' in outer.text("package.json")
    return bool(workspace and _script(outer, Sort.TEST)) or not _script(inner, Sort.TEST)


def _go(package: _Package) -> _Commands:
    if package.folder.has("go.mod"):
        yield from ((Sort.TEST, "go test -v ./..."), (Sort.LINT, "go vet ./..."))


def _cargo(package: _Package) -> _Commands:
    if package.folder.has("Cargo.toml"):
        several = _is_cargo_workspace(package.folder)
        yield Sort.TEST, f"cargo test{' --workspace' * several} --no-fail-fast"


def _is_cargo_workspace(folder: Folder) -> bool:
    return b"[workspace" in folder.text("Cargo.toml")


def _maven(package: _Package) -> _Commands:
    if package.folder.has("pom.xml"):
        yield Sort.TEST, "./mvnw -B test" if package.folder.has("mvnw") else "mvn -B test"


_STACKS = (
    _Stack((".py",), PYTHON_MANIFESTS, _python, _python_covers),
    _Stack(JAVASCRIPT, ("package.json",), _node, _node_covers),
    _Stack((".go",), ("go.mod",), _go, lambda *_: False),  # `./...` ends at another module.
    _Stack((".rs",), ("Cargo.toml",), _cargo, lambda outer, _: _is_cargo_workspace(outer)),
    _Stack((".java",), ("pom.xml",), _maven, lambda outer, _: b"<module>" in outer.text("pom.xml")),
)
