"""The tests that a file declares: their names, whether they are skipped, and what they assert."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, Protocol
from zlib import crc32

from agentix.checks.paths import is_test
from agentix.gates import assertions
from agentix.gates.assertions import field, text

if TYPE_CHECKING:
    from tree_sitter import Node

_SKETCH_SIZE = 64
_PYTHON_SKIP = r"(?i)skip|xfail|expectedFailure|__test__\s*=\s*False"
_JS_CALL = r"([xf]?)(describe|suite|context|it|test|specify)((?:\.\w+)*)(?:[(`].*)?$"
_JS_WRAPPED = r"^.*\(([xf]?(?:it|test|describe))\)$"  # `withId("a1")(it)("adds", ...)`
_JS_SKIP = r"\.(?:skip\w*|todo|fails|failing|fixme|runIf)\b"


class Declared(NamedTuple):
    path: str
    name: str  # With the classes or groups around it, joined by `::`.
    line: int
    skipped: bool  # Also where it is skipped only on a condition, or expected to fail.
    assertions: int  # Those that can fail.
    calls: int
    sketch: str  # Hashes of its body's tokens, by which it is known under another name.

    @property
    def id(self) -> str:
        return f"{self.path}::{self.name}"


class Named(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def sketch(self) -> str: ...


class _Found(NamedTuple):
    names: tuple[str, ...]
    node: "Node"
    body: "Node | None"
    skipped: bool


_Finder = Callable[["Node"], Iterator[_Found]]


def may_hold_tests(path: str) -> bool:
    """Whether a runner would look for tests in a file of this name."""
    return _finder(path) is not None


def declared(path: str, source: str) -> tuple[Declared, ...]:
    from agentix.code.parsing import tree_of

    finder = _finder(path)
    if finder is None or not source or (tree := tree_of(path, source.encode())) is None:
        return ()
    reader, tests = assertions.Reader(tree.root_node), {}
    for names, node, body, skipped in finder(tree.root_node):
        read = reader.read(body) if body else assertions.Body(0, 0, False, [])
        # Of two with one name, the later replaces the earlier.
        tests[names] = Declared(
            *(path, "::".join(names), node.start_point.row + 1, skipped or read.skips),
            *(read.assertions, read.calls, _sketch(read.tokens)),
        )
    return tuple(tests.values())


def _sketch(tokens: list[bytes]) -> str:
    pairs = {crc32(b"%s %s" % pair) >> 12 for pair in pairwise(tokens)}
    return " ".join(f"{hash:x}" for hash in sorted(pairs)[:_SKETCH_SIZE])


def _finder(path: str) -> _Finder | None:
    name = path.rpartition("/")[2]
    if name.endswith(".py"):
        return _python if name.startswith("test") or name.endswith("_test.py") else None
    if name.endswith("_test.go"):
        return _go
    if name.endswith(".rs"):
        return _rust
    if not is_test(path):
        return None
    if name.endswith(".java"):
        return _java
    return _javascript if re.search(r"\.[cm]?[jt]sx?$", name) else None


def _python(block: "Node", names: tuple[str, ...] = (), skipped: bool = False) -> Iterator[_Found]:
    skipped = skipped or any(
        re.match(
            r"(?s)pytestmark\b.*(?:skip|xfail)|__test__\s*=\s*False|pytest\.(?:importor)?skip\("
            r"|raise .*SkipTest",
            text(child),
        )
        for child in block.named_children
        if not child.type.endswith("definition")
    )
    for child in block.named_children:
        marks = [
            text(c).partition("(")[0].strip() for c in child.named_children if c.type == "decorator"
        ]
        node = child.child_by_field_name("definition") or child
        name, body = field(node, "name"), node.child_by_field_name("body")
        off = skipped or any(re.search(_PYTHON_SKIP, mark) for mark in marks)
        if node.type == "function_definition":
            if name.startswith("test") and not any(mark.endswith("fixture") for mark in marks):
                yield _Found((*names, name), node, body, off)
        elif node.type == "class_definition" and body:
            is_base = rf"class \w+\([^)]*\b{name}\b"
            if (
                name.startswith("Test")
                or field(node, "superclasses")
                or re.search(is_base, text(block))
            ):
                yield from _python(body, (*names, name), off)
        elif node.type in (
            "if_statement",
            "try_statement",
            "with_statement",
            "else_clause",
            "block",
        ):
            yield from _python(node, names, off or node.type == "if_statement")


def _javascript(root: "Node") -> Iterator[_Found]:
    # One `only` skips every other test of its file.
    focused = re.search(
        rb"(?m)^\s*(?:(?:describe|it|test)\.only|fit|fdescribe)\b", root.text or b""
    )
    pending = [(root, tuple[str, ...](), False, not focused)]
    while pending:
        node, names, skipped, chosen = pending.pop()
        is_call = node.type == "call_expression"
        callee = re.sub(_JS_WRAPPED, r"\1", field(node, "function")) if is_call else ""
        call = re.match(_JS_CALL, callee, re.DOTALL)
        given = node.child_by_field_name("arguments") if call else None
        title, *rest = (given and given.named_children) or [node]
        is_case = bool(call and call[2] in ("it", "test", "specify") and ".describe" not in call[3])
        computed = is_case and any("function" in each.type for each in rest)
        if call and ("string" in title.type or computed):
            name = text(title)[1:-1] if "string" in title.type else f"${{{text(title)[:80]}}}"
            names = (*names, name)
            options = " ".join(text(each) for each in rest if each.type == "object")
            skipped = skipped or call[1] == "x" or bool(re.search(_JS_SKIP, call[3]))
            skipped = skipped or bool(re.search(r"\b(?:skip|todo)\s*:(?!\s*false)", options))
            chosen = chosen or call[1] == "f" or ".only" in call[3]
            if is_case:
                bodies = (each.child_by_field_name("body") or each for each in reversed(rest))
                body = next(
                    (each for each in bodies if each.type not in ("number", "object")), None
                )
                yield _Found(names, node, body, skipped or not chosen)
                continue
        pending += [(child, names, skipped, chosen) for child in reversed(node.named_children)]


def _go(root: "Node") -> Iterator[_Found]:
    ignored = re.search(r"(?m)^//go:build ignore", text(root)) is not None
    for node in root.named_children:
        name = field(node, "name")
        if node.type.endswith("_declaration") and re.match(r"Test(?![a-z]|Main$)", name):
            yield _Found((name,), node, node.child_by_field_name("body"), ignored)


def _rust(block: "Node", names: tuple[str, ...] = ()) -> Iterator[_Found]:
    attributes = ""
    for node in block.named_children:
        if node.type == "attribute_item":
            attributes += text(node)
        elif not node.type.endswith("comment"):
            name, body = field(node, "name"), node.child_by_field_name("body")
            if node.type == "mod_item" and body:
                yield from _rust(body, (*names, name))
            elif node.type == "function_item" and re.search(r"#\[[\w:]*test\b", attributes):
                yield _Found((*names, name), node, body, "#[ignore" in attributes)
            attributes = ""


def _java(block: "Node", names: tuple[str, ...] = (), skipped: bool = False) -> Iterator[_Found]:
    for node in block.named_children:
        marks = "".join(text(each) for each in node.named_children if each.type == "modifiers")
        name, body = field(node, "name"), node.child_by_field_name("body")
        off = skipped or re.search(r"@(?:[\w.]+\.)?(?:Disabled|Ignore|Enabled)", marks) is not None
        if node.type == "class_declaration" and body:
            yield from _java(body, (*names, name), off)
        elif node.type == "method_declaration" and re.search(r"@[\w.]*Test\b", marks):
            yield _Found((*names, name), node, body, off)
