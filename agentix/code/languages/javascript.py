"""JavaScript, with JSX."""

import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import relpath
from typing import TYPE_CHECKING

from agentix.code.languages import node_resolution
from agentix.code.languages.contract import (
    EVERYTHING,
    Definition,
    Import,
    Language,
    Mode,
    field,
    line,
    text,
)
from agentix.code.layout import Layout, join, parent, upwards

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
_WRAPPERS = ("export_statement", "lexical_declaration", "variable_declaration")
_RUNNERS = {"vitest": ["vitest", "run"], "jest": ["jest", "--runTestsByPath"], "mocha": ["mocha"]}


def _grammar(_suffix: str) -> tuple[object, str]:
    import tree_sitter_javascript

    return tree_sitter_javascript.language(), SHARED_QUERY + JSX_QUERY + _QUERY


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
    if value is None or node.type in _KINDS:
        return Definition(
            name,
            _KINDS.get(node.type, "function"),
            first,
            node.child_by_field_name("body") or value,
        )
    if value.type in (*_FUNCTIONS, "class"):
        return Definition(
            name, _KINDS.get(value.type, "function"), first, value.child_by_field_name("body")
        )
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
        return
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
    if function not in ("require", "import") and not function.startswith(("jest.", "vi.")):
        return
    arguments = re.sub(r"(?m)/\*.*?\*/|^\s*//.*", "", field(call, "arguments"))
    written = re.match(r"""\(\s*(["'`])((?:(?!\$\{)[^"'`])*)(\1\s*[,)])?""", arguments)
    if not written or not written[3]:
        yield Import(written[2] if written else "", "", "", at, Mode.COMPUTED)
        return
    mode = Mode.STATIC if function == "require" else Mode.DEFERRED
    declarator = call.parent if call.parent and call.parent.type == "variable_declarator" else None
    target = field(declarator, "name") if declarator else ""
    names = re.findall(r"([\w$]+)(?:\s*:\s*([\w$]+))?", target) if "{" in target else []
    for name, alias in names or [("", target)]:
        yield Import(written[2], name, alias or name, at, mode)


def _is_test(path: str) -> bool:
    if path.endswith(".d.ts") or re.search(
        r"(?:^|/)_*(?:fixtures?|helpers?|support|mocks)_*/", path
    ):
        return bool(re.search(r"\.(?:test|spec)\.\w+$", path))
    return bool(re.search(r"[._-](?:test|spec)\.\w+$|(?:^|/)(?:__tests__/|test/|test\.\w+$)", path))


def _implied(layout: Layout, path: str) -> Iterator[str]:
    """A runner loads its configuration and set-up files before each test."""
    for folder in upwards(parent(path)) if _is_test(path) else ():
        for each in layout.children(folder):
            if re.search(
                r"(?:^|/)(?:(?:vite|vitest|jest)\.(?:config|setup)|setupTests)\.[cm]?[jt]sx?$", each
            ):
                yield each


def _commands(layout: Layout, tests: list[str]) -> list[list[str]]:
    groups = defaultdict(list)
    for test in tests:
        groups[layout.once(_runner, parent(test))].append(test)
    commands = []
    for (folder, runner), paths in groups.items():
        # Without --no, npx would download a runner that is not installed.
        command = ["npx", "--no", "--", *_RUNNERS[runner]] if runner else ["node", "--test"]
        inside = ["env", "-C", folder] if folder else []
        commands.append([*inside, *command, *(relpath(path, folder or ".") for path in paths)])
    return commands


def _runner(layout: Layout, folder: str) -> tuple[str, str]:
    """The nearest package that names a test runner, and which."""
    for each in upwards(folder):
        manifest = join(each, "package.json")
        words = re.findall(r"\w+", layout.setting(manifest, "scripts", "test", default=""))
        for name in (*words, *layout.setting(manifest, "devDependencies", default={"": ""})):
            if name in _RUNNERS:
                return each, name
    return "", ""


LANGUAGE = Language(
    "javascript",
    _grammar,
    _define,
    _imports,
    node_resolution.resolve,
    _is_test,
    _commands,
    implied=_implied,
    loaders=frozenset("require import requireActual importActual".split()),
    process_starters=("child_process", "node:child_process", "execa", "@playwright/test"),
    optional_bytes=b";",
    either_quote=True,
    optional_parens=frozenset(["return_statement", "variable_declarator", "arrow_function"]),
)
