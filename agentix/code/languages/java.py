"""Java."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from agentix.code.languages.contract import (
    EVERYTHING,
    EXTERNAL,
    Definition,
    Grammar,
    Import,
    Language,
    Link,
    Mode,
    field,
    line,
    text,
)
from agentix.code.layout import Layout, join, parent

if TYPE_CHECKING:
    from tree_sitter import Node

_QUERY = """
[(class_declaration) (interface_declaration) (enum_declaration) (record_declaration)
 (annotation_type_declaration) (method_declaration) (constructor_declaration)] @definition
[(import_declaration) (package_declaration)] @import
([(scoped_type_identifier) (field_access)] @import
    (#match? @import "^[a-z][a-z0-9_]*(?:[.][a-z][a-z0-9_]*)+[.][A-Z][A-Za-z0-9_]*$"))
[(method_invocation) (method_reference)] @call
(object_creation_expression type: [(type_identifier) @call (generic_type . (_) @call)])
(superclass [(type_identifier) @base (generic_type . (_) @base)])
(type_list [(type_identifier) @base (generic_type . (_) @base)])
[(line_comment) (block_comment)] @comment
[(string_literal) (character_literal)] @text
"""
_KINDS = {"constructor": "method", "annotation_type": "interface"}


def _define(node: "Node") -> Definition:
    kind = node.type.removesuffix("_declaration")
    return Definition(
        field(node, "name"), _KINDS.get(kind, kind), node, node.child_by_field_name("body")
    )


def _imports(node: "Node") -> Iterator[Import]:
    names = [text(each) for each in node.named_children if each.type.endswith("identifier")]
    if not node.type.endswith("_declaration"):
        yield Import(text(node), "", text(node), line(node), Mode.DEFERRED)
    elif names and node.type == "package_declaration":
        yield Import(names[0], EVERYTHING, "", 0, Mode.IMPLIED)
    elif names and any(each.type == "asterisk" for each in node.children):
        yield Import(names[0], EVERYTHING, "", line(node))
    elif names:
        yield Import(names[0], "", names[0].rpartition(".")[2], line(node))


def _resolve(layout: Layout, folder: str, wanted: Import) -> Link | None:
    """The package ends where the folders do. Nested classes and members follow the file's class."""
    parts = wanted.module.split(".")
    for length in range(len(parts), 0, -1):
        if not (found := _package(layout, folder, parts[:length])):
            continue
        if not (rest := parts[length:]):
            return Link(found, wanted.name)
        if own := tuple(path for path in found if path.endswith(f"/{rest[0]}.java")):
            return Link(own, ".".join(rest))
        return None if rest[0][:1].isupper() else EXTERNAL
    return EXTERNAL


def _package(layout: Layout, importer: str, parts: list[str]) -> tuple[str, ...]:
    """A package can be spread over several source sets. Main code cannot see the tests' one."""
    return tuple(
        path
        for folder in layout.named(f"{parts[-1]}/")
        if f"/{folder}".endswith("/" + "/".join(parts))
        if "src/test/" not in folder or "src/main/" not in importer
        for path in layout.children(folder)
        if path.endswith(".java")
    )


def _implied(layout: Layout, path: str) -> list[str]:
    """Its neighbours, which covers the package without a name."""
    return [each for each in layout.children(parent(path)) if each.endswith(".java")]


def _is_test(path: str) -> bool:
    named = re.search(r"(?:^|/)(?:Test\w*|\w*(?:Tests?|TestCase|IT))\.java$", path)
    return bool(named) and "src/main/" not in path


def _commands(layout: Layout, tests: list[str]) -> list[list[str]]:
    builds = defaultdict(list)
    for test in tests:
        build = layout.nearest(parent(test), "pom.xml", "build.gradle", "build.gradle.kts")
        builds[build or "pom.xml"].append(test.rpartition("/")[2].removesuffix(".java"))
    commands = []
    if maven := [n for build, names in builds.items() if build.endswith(".xml") for n in names]:
        # From the top, so that changed sibling modules are built too.
        top = min(layout.named("pom.xml"), key=len, default="pom.xml")
        only = [f"-Dtest={','.join(maven)}", "-Dsurefire.failIfNoSpecifiedTests=false"]
        commands.append(["mvn", "-f", top, "test", *only])
    for build, names in builds.items():
        if not build.endswith(".xml"):
            wrapper = layout.nearest(parent(build), "gradlew")
            gradle = [f"./{wrapper}" if wrapper else "gradle", "-p", join(parent(build)) or "."]
            commands.append([*gradle, "test", *(w for name in names for w in ("--tests", name))])
    return commands


LANGUAGE = Language(
    "java",
    lambda _suffix: Grammar("java", _QUERY),
    _define,
    _imports,
    _resolve,
    _is_test,
    _commands,
    implied=_implied,
    frameworks=("org.springframework", "io.quarkus", "io.micronaut"),
)
