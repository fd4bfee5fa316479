"""Rust."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from agentix.code.languages.contract import (
    EXTERNAL,
    SCOPE,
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
from agentix.code.layout import Layout, join, parent, upwards

if TYPE_CHECKING:
    from tree_sitter import Node

_QUERY = """
[(function_item) (function_signature_item) (struct_item) (enum_item) (union_item) (trait_item)
 (type_item) (const_item) (static_item) (macro_definition) (impl_item) (mod_item body: (_))
] @definition
[(use_declaration) (mod_item !body) (extern_crate_declaration)] @import
(scoped_identifier path: [(identifier) (crate) (super)]) @import
(scoped_type_identifier path: [(identifier) (crate) (super)]) @import
(call_expression function: [(identifier) (scoped_identifier) (field_expression)] @call)
(generic_function function: (_) @call)
(struct_expression name: (_) @call)
(macro_invocation macro: (_) @call)
(token_tree (identifier) @call . (token_tree))
(impl_item trait: [
    (type_identifier) @base (scoped_type_identifier) @base (generic_type type: (_) @base)])
(trait_item bounds: (trait_bounds (type_identifier) @base))
((attribute_item) @test (#match? @test "^#.(?:cfg.test.|(?:[a-z_]+::)?test)[](]"))
((doc_comment) @test (#match? @test "^ ?```"))
(macro_invocation (token_tree) @import (#match? @import "mod [a-z_0-9]+;"))
[(line_comment) (block_comment)] @comment
[(string_content) (char_literal)] @text
(parenthesized_expression) @parens
"""
_KINDS = {
    "function_signature_item": "function",
    "macro_definition": "macro",
    "impl_item": SCOPE,
    "mod_item": "module",
    "const_item": "variable",
    "static_item": "variable",
}
_DECLARED = "mod "  # Starts the module of an Import that is a `mod` item. A path follows.
_PATHS = ("scoped_identifier", "scoped_type_identifier")
_TARGET_FOLDERS = ("tests", "examples", "benches", "src/bin")


def _define(node: "Node") -> Definition:
    name = (
        field(node, "name")
        or re.split(r"[^\w]+", field(node, "type").partition("<")[0].strip("[]() "))[-1]
    )
    kind = _KINDS.get(node.type, node.type.removesuffix("_item"))
    body = node.child_by_field_name("body") or node.child_by_field_name("value")
    return Definition(name, kind, [node, *_attributes(node)][-1], body)


def _attributes(node: "Node") -> Iterator["Node"]:
    while (before := node.prev_named_sibling) and before.type == "attribute_item":
        yield (node := before)


def _imports(node: "Node") -> Iterator[Import]:
    at, inline, around = line(node), list[str](), node.parent
    while around:
        if around.type == "mod_item":
            inline.insert(0, field(around, "name"))
        around = around.parent
    if node.type == "token_tree":  # Macros such as cfg_if declare modules that no tree shows.
        for name in re.findall(r"\bmod (\w+);", text(node)):
            yield Import(_DECLARED + "/".join([*inline, name]), "", name, at, Mode.IMPLIED)
    elif node.type == "mod_item":
        name = field(node, "name").removeprefix("r#")
        moved = re.findall(r'\bpath\s*=\s*"([^"]+)"', "".join(map(text, _attributes(node))))
        for path in moved or ["/".join([*inline, name])]:
            yield Import(_DECLARED + path, "", name, at, Mode.IMPLIED)
    elif node.type == "extern_crate_declaration":
        yield Import(field(node, "name"), "", field(node, "alias") or field(node, "name"), at)
    elif argument := node.child_by_field_name("argument"):
        for parts, alias in _used(argument, []):
            yield Import(_from_file(parts, len(inline)), "", alias, at)
    elif text(node)[:1].islower():  # A path needs no `use`.
        while node.parent and node.parent.type in _PATHS:
            node = node.parent
        if node.parent and "use_" not in node.parent.type:
            parts = re.findall(r"\w+", text(node).partition("<")[0])
            yield Import(_from_file(parts, len(inline)), "", ".".join(parts), at, Mode.DEFERRED)


def _from_file(parts: list[str], depth: int) -> str:
    """`super` leaves the inline modules around it before it leaves the file."""
    climbs = min(parts.count("super"), depth)
    return "::".join(["self", *parts[climbs:]] if climbs else parts)


def _used(node: "Node", before: list[str]) -> Iterator[tuple[list[str], str]]:
    if node.type in ("use_list", "scoped_use_list"):
        inner = node.child_by_field_name("list") or node
        for each in inner.named_children:
            if not each.is_extra:
                yield from _used(each, [*before, *re.findall(r"\w+", field(node, "path"))])
        return
    renamed = node.type == "use_as_clause"
    parts = [
        *before,
        *re.findall(r"\w+|\*", (field(node, "path") if renamed else text(node)).replace("r#", "")),
    ]
    if len(parts) > 1 and parts[-1] == "self":
        parts.pop()
    if parts:
        yield parts, field(node, "alias") or parts[-1]


def _resolve(layout: Layout, path: str, wanted: Import) -> Link | None:
    if wanted.module.startswith(_DECLARED):
        name = wanted.module.removeprefix(_DECLARED)
        if name.endswith(".rs"):
            found = layout.first([join(parent(path), name)])
        else:  # A file that `#[path]` names keeps its modules beside itself.
            found = _child(layout, path, name) or _child(layout, join(parent(path), "mod.rs"), name)
        return Link((found,)) if found else None
    head, *rest = wanted.module.split("::")
    if head == "crate":
        here = layout.once(_crate_root, path)
    elif head in ("self", "super") or _child(layout, path, head):
        here, rest = path, [head, *rest][head == "self" :]
    elif not (here := layout.once(_crates).get(head)):
        return EXTERNAL
    while here and rest:
        if rest[0] == "super":
            here = _parent_module(layout, here)
        elif inner := _child(layout, here, rest[0]):
            here = inner
        else:
            break
        rest = rest[1:]
    return Link((here,), ".".join(rest)) if here else None


def _folder_of(layout: Layout, path: str) -> str:
    """Where the files of a module's own modules are."""
    owns_folder = path.rpartition("/")[2] == "mod.rs" or _is_root(layout, path)
    return parent(path) if owns_folder else path.removesuffix(".rs")


def _child(layout: Layout, path: str, name: str) -> str | None:
    base = join(_folder_of(layout, path), name)
    return layout.first([f"{base}.rs", f"{base}/mod.rs"])


def _parent_module(layout: Layout, path: str) -> str | None:
    folder = parent(path.removesuffix("/mod.rs"))
    return layout.first([f"{folder}.rs", join(folder, "mod.rs")]) or _crate_root(layout, path)


def _is_root(layout: Layout, path: str) -> bool:
    manifest = layout.nearest(parent(path), "Cargo.toml") or ""
    inside = path.removeprefix(f"{parent(manifest)}/")
    return (
        path.rpartition("/")[2] in ("lib.rs", "main.rs")
        or inside == "build.rs"
        or parent(inside) in _TARGET_FOLDERS
        or inside == layout.setting(manifest, "lib", "path", default="")
    )


def _crate_root(layout: Layout, path: str) -> str | None:
    for folder in upwards(parent(path)):
        if roots := [
            p for p in layout.children(folder) if p.endswith(".rs") and _is_root(layout, p)
        ]:
            return path if path in roots else roots[0]
    return None


def _crates(layout: Layout) -> dict[str, str]:
    """The library of each package, by the name that code uses."""
    crates = {}
    for manifest in layout.named("Cargo.toml"):
        package = layout.setting(manifest, "package", "name", default="")
        root = join(parent(manifest), layout.setting(manifest, "lib", "path", default="src/lib.rs"))
        if layout.has(root):
            crates[layout.setting(manifest, "lib", "name", default=package).replace("-", "_")] = (
                root
            )
    return crates


def _implied(layout: Layout, path: str) -> Iterator[str]:
    """A crate compiles as one, and any of its files can hold an `impl` that this one uses."""
    manifest = layout.nearest(parent(path), "Cargo.toml") or ""
    built = ["build.rs", "src/lib.rs"]
    if _is_test(path):  # It can run the package's programs.
        programs = layout.setting(manifest, "bin", default=list[object]())
        built += ["src/main.rs", *(str(p.get("path")) for p in programs if isinstance(p, dict))]
        yield from layout.children(join(parent(manifest), "src/bin"))
    yield from filter(layout.has, (join(parent(manifest), each) for each in built))
    if (root := layout.once(_crate_root, path)) == path:
        yield from _dependencies(layout, manifest)
    elif root:
        yield root


def _dependencies(layout: Layout, manifest: str) -> Iterator[str]:
    """Macros and derives use crates in ways that no path shows."""
    for table in ("dependencies", "build-dependencies"):
        for name, entry in layout.setting(manifest, table, default=dict[str, object]()).items():
            package = entry.get("package", name) if isinstance(entry, dict) else name
            if library := layout.once(_crates).get(str(package).replace("-", "_")):
                yield library


def _is_test(path: str) -> bool:
    return bool(re.search(r"(?:^|/)tests/(?:[^/]+|[^/]+/main)\.rs$", path))


def _commands(layout: Layout, tests: list[str]) -> list[list[str]]:
    manifests = {layout.nearest(parent(test), "Cargo.toml") or "Cargo.toml" for test in tests}
    return [["cargo", "test", "--manifest-path", manifest] for manifest in sorted(manifests)]


LANGUAGE = Language(
    "rust",
    lambda _suffix: Grammar("rust", _QUERY),
    _define,
    _imports,
    _resolve,
    _is_test,
    _commands,
    implied=_implied,
    resolves_by_file=True,
)
