"""JavaScript, with JSX."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from agentix.code import languages
from agentix.code.languages import node_resolution, node_tests
from agentix.code.languages.contract import (
    EVERYTHING,
    Definition,
    Grammar,
    Import,
    Language,
    Mode,
    field,
    line,
    text,
)

if TYPE_CHECKING:
    from tree_sitter import Node

SHARED_QUERY = """
[(function_declaration) (generator_function_declaration) (class_declaration)] @definition
(class_body (method_definition) @definition)
(variable_declarator name: (identifier) value: (_)) @definition
(assignment_expression left: (member_expression)
    right: [(function_expression) (arrow_function)]) @definition
(export_statement value: [(function_expression) (arrow_function) (class)] @definition)
[(import_statement) (export_statement)] @import
((assignment_expression left: (member_expression) @_left right: (identifier)) @import
    (#eq? @_left "module.exports"))
((pair key: (property_identifier) @_key) @import
    (#any-of? @_key "setupFiles" "setupFilesAfterEnv" "globalSetup" "globalTeardown"))
(call_expression function: [(identifier) (member_expression) (import)] @call)
(new_expression constructor: [(identifier) (member_expression)] @call)
(comment) @comment
[(string_fragment) (regex_pattern)] @text
(parenthesized_expression) @parens
"""
JSX_QUERY = """
(jsx_opening_element name: (_) @call (#match? @call "^[A-Z]"))
(jsx_self_closing_element name: (_) @call (#match? @call "^[A-Z]"))
"""
_QUERY = """
(class_heritage [(identifier) (member_expression)] @base)
(field_definition value: [(arrow_function) (function_expression)]) @definition
"""
_KINDS = {
    "class": "class",
    "class_declaration": "class",
    "abstract_class_declaration": "class",
    "interface_declaration": "interface",
    "type_alias_declaration": "type",
    "enum_declaration": "enum",
    "internal_module": "namespace",
}
_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_BY_FOLDER = ("import.meta.glob", "require.context")
_WRAPPERS = ("export_statement", "lexical_declaration", "variable_declaration")


def _define(node: "Node") -> Definition | None:
    first = node
    while first.parent and first.parent.type in _WRAPPERS and not _follows_a_sibling(first):
        first = first.parent
    while first.prev_named_sibling and first.prev_named_sibling.type == "decorator":
        first = first.prev_named_sibling
    name = field(node, "name") or field(node, "property") or field(node, "left") or "default"
    value = node.child_by_field_name("value") or node.child_by_field_name("right")
    if node.type == "assignment_expression":
        name = re.sub(r"^(?:module\.)?exports\.|^this\.|\.prototype\b", "", name)
        name = "default" if name == "module.exports" else name
    if value is None or node.type in _KINDS:
        return Definition(
            name,
            _KINDS.get(node.type, "function"),
            first,
            node.child_by_field_name("body") or value,
        )
    if value.type in (*_FUNCTIONS, "class"):
        kind = _KINDS.get(value.type, "method" if "." in name else "function")
        return Definition(name, kind, first, value.child_by_field_name("body"))
    at_top = first.parent and first.parent.type == "program"
    return (
        Definition(name, "variable", first, value)
        if at_top and not text(value).startswith("require(")
        else None
    )


def _follows_a_sibling(node: "Node") -> bool:
    return bool(node.prev_named_sibling and node.prev_named_sibling.type == "variable_declarator")


def _imports(node: "Node") -> Iterator[Import]:
    if node.type == "call_expression":
        yield from _required(node)
    elif node.type == "assignment_expression":
        yield Import("", field(node, "right"), "default", line(node))
    elif node.type == "pair":  # A runner's setting, whose paths start from the project's folder.
        for path in re.findall(r"""["'`](?:<rootDir>)?/?([\w./-]+)["'`]""", field(node, "value")):
            own = path.startswith(".") or languages.name_of(path)
            yield Import(f"./{path}" if own else path, "", "", line(node), Mode.DEFERRED)
    else:
        yield from _stated(node)


def _stated(node: "Node") -> Iterator[Import]:
    parts = [*node.named_children]
    parts += [inner for p in parts if p.type.endswith("_clause") for inner in p.named_children]
    parts += [inner for p in parts if p.type == "named_imports" for inner in p.named_children]
    source = field(node, "source") or next(
        (field(p, "source") for p in parts if p.type == "import_require_clause"), ""
    )
    module, at = source[1:-1], line(node)
    mode = Mode.DEFERRED if any(child.type == "type" for child in node.children) else Mode.STATIC
    names = [found for part in parts if (found := _bound(part, node))]
    if module and not names:
        names = [(EVERYTHING if node.type == "export_statement" else "", "")]
    elif any(child.type == "default" for child in node.children):
        declared = node.child_by_field_name("declaration")
        names = [(field(declared, "name"), "default")] if declared else names
    yield from (
        Import(module, name, alias, at, mode) for name, alias in names if module or name != alias
    )


def _bound(part: "Node", statement: "Node") -> tuple[str, str] | None:
    """A name in the other module, and what it is called here."""
    if part.type.endswith("_specifier"):
        return field(part, "name"), field(part, "alias") or field(part, "name")
    if part.type.startswith("namespace_"):
        return "", text(part.named_children[-1]) if part.named_children else "default"
    if part.type == "identifier":
        exported = statement.type == "export_statement"
        return (text(part), "default") if exported else ("default", text(part))
    return None


def _required(call: "Node") -> Iterator[Import]:
    function, at = field(call, "function"), line(call)
    if function not in ("require", "import", *_BY_FOLDER) and not function.startswith(
        ("jest.", "vi.")
    ):
        return
    arguments = re.sub(r"(?m)/\*.*?\*/|^\s*//.*", "", field(call, "arguments"))
    written = re.match(r"""\(\s*(["'`])((?:(?!\$\{)[^"'`])*)(\1\s*[,)])?""", arguments)
    if written and function in _BY_FOLDER:
        start, star, _ = written[2].partition("*")
        yield Import(start if star else f"{start}/", "", "", at, Mode.COMPUTED)
        return
    if not written or not written[3]:
        yield Import(written[2] if written else "", "", "", at, Mode.COMPUTED)
        return
    mode = Mode.STATIC if function == "require" else Mode.DEFERRED
    yield from (Import(written[2], name, alias, at, mode) for name, alias in _taken(call))


def _taken(call: "Node") -> list[tuple[str, str]]:
    """The names that are taken from a loaded module, and what they are called here."""
    around, member = call.parent, ""
    if around and around.type == "member_expression":
        member = field(around, "property")
        around = around.parent
    if around and not member and field(around, "left") == "module.exports":
        return [(EVERYTHING, "")]
    target = field(around, "name") if around and around.type == "variable_declarator" else ""
    if "{" in target:
        names = re.findall(r"([\w$]+)(?:\s*:\s*([\w$]+))?", target)
        return [(name, alias or name) for name, alias in names] or [("", "")]
    # The whole module may also be the one thing that it exports.
    return [(member, target)] if member or not target else [("", target), ("default", target)]


def _mended(source: bytes) -> bytes:
    """The grammar takes `&` in a JSX attribute, as in an address, for the start of an entity."""
    return re.sub(rb"(?<=[\w}])&(?=[\w-]+=)", b"_", source)


LANGUAGE = Language(
    "javascript",
    lambda _suffix: Grammar("javascript", SHARED_QUERY + JSX_QUERY + _QUERY),
    _define,
    _imports,
    node_resolution.resolve,
    node_tests.is_test,
    node_tests.commands,
    implied=node_tests.implied,
    mended=_mended,
    loaders=frozenset("require import requireActual importActual glob context".split()),
    process_starters=("child_process", "node:child_process", "execa", "@playwright/test"),
    optional_bytes=b";",
    either_quote=True,
    optional_parens=frozenset(["return_statement", "variable_declarator", "arrow_function"]),
)
