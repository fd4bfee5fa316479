"""Go."""

import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import relpath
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
)
from agentix.code.layout import Layout, join, parent

if TYPE_CHECKING:
    from tree_sitter import Node

_QUERY = """
[(function_declaration) (method_declaration) (type_spec) (type_alias) (method_elem)] @definition
[(import_spec) (package_clause)] @import
(call_expression function: [(identifier) (selector_expression)] @call)
(composite_literal type: [(type_identifier) (qualified_type)] @call)
(field_declaration !name type: (_) @base)
(interface_type (type_elem [(type_identifier) (qualified_type)] @base))
(comment) @comment
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @text
"""
_TYPES = {"struct_type": "struct", "interface_type": "interface"}


def _define(node: "Node") -> Definition:
    name = field(node, "name")
    if (defined := node.child_by_field_name("type")) and node.parent:
        first = node.parent if node.parent.named_child_count == 1 else node
        kind = _TYPES.get(defined.type, "type")
        return Definition(name, kind, first, None if kind == "type" else defined.child(1))
    body = node.child_by_field_name("body")
    if receiver := re.match(r"\(\s*(?:(\w+)[\s*]+)?\*?(\w+)", field(node, "receiver")):
        return Definition(f"{receiver[2]}.{name}", "method", node, body, receiver=receiver[1] or "")
    return Definition(name, "function", node, body)


def _imports(node: "Node") -> Iterator[Import]:
    if node.type == "package_clause":
        yield Import(".", EVERYTHING, "", 0, Mode.IMPLIED)
        return
    path = field(node, "path")[1:-1]
    alias = field(node, "name") or re.sub(r"/v\d+$", "", path).rpartition("/")[2]
    yield Import(path, EVERYTHING if alias == "." else "", alias, line(node))


def _resolve(layout: Layout, path: str, wanted: Import) -> Link | None:
    if wanted.module == ".":
        return Link(_package(layout, parent(path), tests=path.endswith("_test.go")), EVERYTHING)
    for module, folder in layout.once(_modules):
        if f"{wanted.module}/".startswith(f"{module}/"):
            package = _package(layout, join(folder, wanted.module[len(module) + 1 :]), tests=False)
            if package:
                return Link(package, wanted.name)
            # A module such as example.com/a/v2 or example.com/a/b can live in another repository.
            required = layout.text(layout.nearest(parent(path), "go.mod") or "")
            others = re.findall(rf"({re.escape(module)}/\S+) v\d", required)
            return EXTERNAL if wanted.module.startswith(tuple(others)) else None
    return EXTERNAL


def _package(layout: Layout, folder: str, *, tests: bool) -> tuple[str, ...]:
    sources = (path for path in layout.children(folder) if path.endswith(".go"))
    return tuple(path for path in sources if tests or not path.endswith("_test.go"))


def _modules(layout: Layout) -> list[tuple[str, str]]:
    """The longest name first, as modules can lie inside each other."""
    modules = [
        (found[1], parent(manifest))
        for manifest in layout.named("go.mod")
        if (found := re.search(r'^module\s+"?([^\s"]+)', layout.text(manifest), re.M))
    ]
    return sorted(modules, key=lambda module: -len(module[0]))


def _commands(layout: Layout, tests: list[str]) -> list[list[str]]:
    packages = defaultdict(list)
    for folder in sorted(set(map(parent, tests))):
        module = parent(layout.nearest(folder, "go.mod") or "")
        packages[module].append(f"./{relpath(folder, module or '.')}" if folder != module else ".")
    return [
        ["go", *(["-C", module] if module else []), "test", *each]
        for module, each in packages.items()
    ]


LANGUAGE = Language(
    "go",
    lambda _suffix: Grammar("go", _QUERY),
    _define,
    _imports,
    _resolve,
    lambda path: path.endswith("_test.go") and "/testdata/" not in f"/{path}",
    _commands,
    resolves_by_file=True,
    process_starters=("os/exec",),
    optional_bytes=b";",
)
