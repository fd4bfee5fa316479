"""Python."""

import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from agentix.code.languages import python_tests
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
from agentix.code.layout import Layout, join, parent, upwards

if TYPE_CHECKING:
    from tree_sitter import Node

_QUERY = """
[(function_definition) (class_definition)] @definition
[(import_statement) (import_from_statement)] @import
(call function: [(identifier) (attribute)] @call)
(decorator [(identifier) (attribute)] @call)
(class_definition superclasses: (argument_list [
    (identifier) @base (attribute) @base (subscript value: (_) @base)]))
(module (expression_statement (assignment left: (identifier) @_name) @import
    (#eq? @_name "pytest_plugins")))
(comment) @comment
(string_content) @text
(subscript "[" . (_) . "," @text . "]")
(block) @block
(parenthesized_expression) @parens
"""
_LOADERS = "import_module __import__ importorskip run_module".split()
_PATH_LOADERS = "spec_from_file_location run_path".split()
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_MODULE_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi", ".pyx")


def _define(node: "Node") -> Definition:
    body, around = node.child_by_field_name("body"), node.parent
    opening = body.named_child(0) if body and body.named_child_count else None
    if opening and opening.type == "expression_statement" and opening.child_count == 1:
        opening = opening.child(0)
    return Definition(
        field(node, "name"),
        "class" if node.type == "class_definition" else "function",
        around if around and around.type == "decorated_definition" else node,
        body,
        opening if opening and opening.type == "string" else None,
    )


def _imports(node: "Node") -> Iterator[Import]:
    at = line(node)
    if node.type == "assignment":
        for plugin in re.findall(r"""["']([\w.]+)["']""", field(node, "right")):
            yield Import(plugin, "", "", at)
    elif node.type == "call":
        yield _loaded(node)
    else:
        module = "".join(field(node, "module_name").split())
        mode = Mode.DEFERRED if _for_types_only(node) else Mode.STATIC
        if not (names := node.children_by_field_name("name")):
            yield Import(module, EVERYTHING, "", at, mode)
        for each in names:
            name = field(each, "name") or text(each)
            alias = field(each, "alias") or name
            yield (
                Import(module, name, alias, at, mode)
                if module
                else Import(name, "", alias, at, mode)
            )


def _for_types_only(node: "Node") -> bool:
    guard = node.parent.parent if node.start_point.column and node.parent else None
    return bool(guard and field(guard, "condition").endswith("TYPE_CHECKING"))


def _loaded(call: "Node") -> Import:
    """A module loaded by name, or as much of the name as is written out."""
    arguments = field(call, "arguments")
    if field(call, "function").rpartition(".")[2] in _LOADERS:
        if whole := re.match(r"""\(\s*["'](\w[\w.]*)["']\s*[,)]""", arguments):
            return Import(whole[1], "", "", line(call), Mode.DEFERRED)
        if start := re.match(r"""\(\s*f?["'](\w[\w.]*)\.\w*[{%"']""", arguments):
            return Import(start[1], "", "", line(call), Mode.COMPUTED)
        if re.match(r"""\(\s*f["']\{__package__\}\.""", arguments):
            return Import(".", "", "", line(call), Mode.COMPUTED)
    return Import("", "", "", line(call), Mode.COMPUTED)


def _resolve(layout: Layout, folder: str, wanted: Import) -> Link | None:
    dotted = wanted.module.lstrip(".")
    if dots := len(wanted.module) - len(dotted):
        return _within(layout, join(folder, *[".."] * (dots - 1)), dotted, wanted)
    return layout.once(_absolute, layout.once(_roots, folder), wanted) if dotted else None


def _absolute(layout: Layout, roots: tuple[str, ...], wanted: Import) -> Link | None:
    dotted = wanted.module
    top = dotted.partition(".")[0]
    for root in _with_other_projects(layout, roots, top):
        if layout.once(_module, join(root, top)):
            if link := _within(layout, root, dotted, wanted):
                return link
            if top not in sys.stdlib_module_names:
                return None
    if top in sys.stdlib_module_names:
        return EXTERNAL
    for root in _with_other_projects(layout, roots, top):  # Namespace packages come last.
        link = _within(layout, root, dotted, wanted) if layout.has_folder(join(root, top)) else None
        if link and link.files:
            return link
    return _anywhere(layout, top, dotted, wanted)


def _with_other_projects(layout: Layout, roots: tuple[str, ...], top: str) -> Iterator[str]:
    """They are asked last and seldom, or each import would cost as much as there are projects."""
    yield from roots
    names = (top + ending for ending in ("/", *_MODULE_ENDINGS) if "__init__" not in ending)
    if top not in sys.stdlib_module_names and any(map(layout.named, names)):
        projects = {parent(path) for name in _PROJECT_FILES for path in layout.named(name)}
        yield from (root for each in sorted(projects) for root in layout.once(_project_roots, each))


def _anywhere(layout: Layout, top: str, dotted: str, wanted: Import) -> Link:
    """Code can extend `sys.path`, so a module of that name outside any package may be meant."""
    roots = [parent(path) for path in (*layout.named(f"{top}.py"), *layout.named(f"{top}/"))]
    links = [
        link
        for root in roots
        if not layout.has(join(root, "__init__.py")) and layout.once(_module, join(root, top))
        if (link := _within(layout, root, dotted, wanted))
    ]
    return Link(
        tuple(file for link in links for file in link.files),
        links[0].name if links else "",
        tuple(file for link in links for file in link.on_the_way),
    )


def _within(layout: Layout, root: str, dotted: str, wanted: Import) -> Link | None:
    base, own, on_the_way = layout.once(_walk, root, dotted)
    if wanted.mode is Mode.COMPUTED:
        modules = tuple(path for path in layout.below(base) if path.endswith(".py"))
        return Link(modules, "", on_the_way) if modules else None
    is_package = not own or "__init__." in own
    if wanted.name and is_package and (inner := _module(layout, join(base, wanted.name))):
        return Link((inner,), "", (*on_the_way, own) if own else on_the_way)
    if own:
        return Link((own,), wanted.name, on_the_way)
    is_namespace = layout.has_folder(join(base, wanted.name.strip(EVERYTHING)))
    return Link((), "", on_the_way) if is_namespace else None


def _walk(layout: Layout, root: str, dotted: str) -> tuple[str, str | None, tuple[str, ...]]:
    """Where a dotted name ends, the module there, and the packages on the way."""
    parts = dotted.split(".") if dotted else []
    base = join(root, *parts)
    packages = (join(root, *parts[:n], "__init__.py") for n in range(1, len(parts) + 1))
    own = _module(layout, base) if parts else layout.first([join(base, "__init__.py")])
    return base, own, tuple(filter(layout.has, packages))


def _module(layout: Layout, base: str) -> str | None:
    return layout.first(base + ending for ending in _MODULE_ENDINGS)


def _roots(layout: Layout, folder: str) -> tuple[str, ...]:
    """What may be on `sys.path` for code in this folder, the nearest first."""
    near = [each for each in upwards(folder) if not each or not layout.has(f"{each}/__init__.py")]
    declared = (root for each in upwards(folder) for root in layout.once(_project_roots, each))
    return tuple(dict.fromkeys([*near, *declared]))


def _project_roots(layout: Layout, folder: str) -> list[str]:
    if folder and not layout.first(join(folder, name) for name in _PROJECT_FILES):
        return []
    roots: list[object] = ["", "src"]
    for keys in ("pytest.ini_options.pythonpath", "setuptools.packages.find.where"):
        roots += layout.setting(
            join(folder, "pyproject.toml"), "tool", *keys.split("."), default=[]
        )
    return [root for each in roots if layout.has_folder(root := join(folder, str(each)))]


def _implied(layout: Layout, path: str) -> Iterator[str]:
    """The packages around a module run before it, and pytest loads every conftest above a test."""
    names = ("__init__.py", "conftest.py") if _is_test(path) else ("__init__.py",)
    return filter(layout.has, (join(f, name) for f in upwards(parent(path)) for name in names))


def _is_test(path: str) -> bool:
    return bool(re.search(r"(?:^|/)(?:test_[^/]*|[^/]*_test|tests)\.py$", path))


LANGUAGE = Language(
    "python",
    lambda _suffix: Grammar("python", _QUERY),
    _define,
    _imports,
    _resolve,
    _is_test,
    python_tests.commands,
    implied=_implied,
    loaders=frozenset([*_LOADERS, *_PATH_LOADERS]),
    frameworks=("django", "rest_framework"),
    process_starters=("subprocess", "pexpect"),
    optional_bytes=b"\\",
    either_quote=True,
    optional_parens=frozenset(
        "assignment augmented_assignment return_statement if_statement elif_clause pair "
        "while_statement assert_statement keyword_argument argument_list for_statement".split()
    ),
)
