"""The checks that a project's files imply, at its root and in each package that has tests."""

import re
import shlex
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from posixpath import normpath
from typing import NamedTuple

from agentix import git
from agentix.checks.commands import Sort
from agentix.code.folders import Covers, Folder
from agentix.code.languages import python_tests
from agentix.code.layout import parent, upwards
from agentix.gates import testcases

JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
# A manifest below one of these belongs to no package that the project tests.
_ASIDE = re.compile(
    r"(?i)(?:^|/)_*(?:docs?|examples?|samples?|templates?|tests?|testdata|fixtures?|e2e"
    r"|vendor|vendored|third_party|node_modules|dist|generated)_*(?:/|$)"
)
_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun"}
_SCRIPTS = {
    Sort.TEST: ("test",),
    Sort.TYPES: ("typecheck", "type-check", "check-types"),
    Sort.LINT: ("lint",),
}


class _Package(NamedTuple):
    folder: Folder
    has_tests: bool
    inner: list[str]  # The packages below it that run their own tests.


_Commands = Iterator[tuple[Sort, str]]


class _Stack(NamedTuple):
    endings: tuple[str, ...]
    manifests: tuple[str, ...]
    commands: Callable[[_Package], _Commands]
    covers: Covers

    def has_no_checks(self, outer: Folder, inner: Folder, place: str) -> bool:
        return bool(_ASIDE.search(inner.path)) or self.covers(outer, inner, place)


def detected(root: str) -> _Commands:
    top = Folder(root)
    tests = list(filter(testcases.may_hold_tests, git.listed_files(root)))
    for stack in _STACKS:
        places = {parent(path) for path in tests if path.endswith(stack.endings)}
        owners = {top.at(each).owner(stack.manifests, stack.has_no_checks).path for each in places}
        for path in sorted({"", *owners}):
            below = [each for each in sorted(owners) if each and path in upwards(parent(each))]
            package = _Package(top.at(path), path in owners, below)
            move = f"cd {shlex.quote('./' * path.startswith('-') + path)} && " if path else ""
            yield from ((sort, move + command) for sort, command in stack.commands(package))


def _python(package: _Package) -> _Commands:
    folder = package.folder
    if package.has_tests:
        runner = python_tests.runner(folder)
        others = package.inner if runner[-1].endswith("pytest") else []
        yield Sort.TEST, shlex.join([*runner, *(f"--ignore={folder.inside(p)}" for p in others)])
    settings = folder.text("pyproject.toml", "setup.cfg", "tox.ini", "mypy.ini", ".mypy.ini")
    if re.search(r"(?m)^\[(?:tool\.)?mypy\]", settings) and (mypy := folder.tool("mypy")):
        told_where = re.search(
            r"(?ms)^\[(?:tool\.)?mypy\](?:(?!^\[).)*^(?:files|packages) *=", settings
        )
        yield Sort.TYPES, mypy if told_where else f"{mypy} ."
    own = folder.has("ruff.toml", ".ruff.toml")
    if (own or "[tool.ruff" in settings) and (ruff := folder.tool("ruff")):
        yield Sort.LINT, f"{ruff} check --no-fix"


def _node(package: _Package) -> _Commands:
    folder, tsc = package.folder, "node_modules/.bin/tsc"
    locked = (tool for each in folder.upwards() for lock, tool in _LOCKS.items() if each.has(lock))
    manager = next(locked, "npm")
    for sort in _SCRIPTS:
        if name := _script(folder, sort):
            yield sort, f"{manager} run {name}"
        elif sort is Sort.TYPES and folder.has("tsconfig.json") and folder.has(tsc):
            yield sort, f"{tsc} --noEmit"


def _script(folder: Folder, sort: Sort) -> str:
    scripts = folder.scripts()
    name = next((name for name in _SCRIPTS[sort] if name in scripts), "")
    return name if name and not re.search("no test specified|--fix|--write", scripts[name]) else ""


def _node_covers(outer: Folder, inner: Folder, _place: str) -> bool:
    included = _script(outer, Sort.TEST) and _is_member(outer, outer.inside(inner.path))
    return bool(included) or not _script(inner, Sort.TEST)


def _is_member(workspace: Folder, path: str) -> bool:
    listed = re.findall(r'(?s)"workspaces"\s*:[^[]*\[(.*?)\]', workspace.text("package.json"))
    listed += re.findall(
        r"(?m)^packages:(.*(?:\n[\s#-].*)*)", workspace.text("pnpm-workspace.yaml")
    )
    member = False
    for negated, glob in re.findall(
        r"(!?)([\w.*@][^\s,\"'\]]*)", re.sub("#.*", "", "\n".join(listed))
    ):
        glob = normpath(glob)
        if fnmatchcase(path, glob) and ("**" in glob or glob.count("/") == path.count("/")):
            member = not negated
    return member


def _go(package: _Package) -> _Commands:
    if package.folder.has("go.mod"):
        yield from ((Sort.TEST, "go test -v ./..."), (Sort.LINT, "go vet ./..."))


def _cargo(package: _Package) -> _Commands:
    if package.folder.has("Cargo.toml"):
        several = _is_cargo_workspace(package.folder)
        yield Sort.TEST, f"cargo test{' --workspace' * several} --no-fail-fast"


def _is_cargo_workspace(folder: Folder) -> bool:
    return "[workspace" in folder.text("Cargo.toml")


def _maven(package: _Package) -> _Commands:
    if package.folder.has("pom.xml"):
        yield Sort.TEST, "./mvnw -B test" if package.folder.has("mvnw") else "mvn -B test"


_STACKS = (
    _Stack((".py",), python_tests.MANIFESTS, _python, python_tests.covers),
    _Stack(JAVASCRIPT, ("package.json",), _node, _node_covers),
    _Stack((".go",), ("go.mod",), _go, lambda *_: False),  # `./...` ends at another module.
    _Stack((".rs",), ("Cargo.toml",), _cargo, lambda outer, *_: _is_cargo_workspace(outer)),
    _Stack((".java",), ("pom.xml",), _maven, lambda outer, *_: "<module>" in outer.text("pom.xml")),
)
