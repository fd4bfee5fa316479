"""The symbols of a source file."""

import hashlib
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_DEFINITIONS = {"function_definition": "function", "class_definition": "class"}
_MAY_HOLD_DEFINITIONS = ("block", "_statement", "_clause", "decorated_definition", "ERROR")


class Symbol(NamedTuple):
    name: str  # Qualified within its file.
    kind: str
    start_line: int
    end_line: int
    hash: str


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@lru_cache(maxsize=32)
def symbols_of(path: str, text: str) -> tuple[Symbol, ...]:
    """In the order of the file. `text` is redacted, here and in anchors, so their hashes agree."""
    if not path.endswith((".py", ".pyi")):
        return ()
    lines = text.split("\n")
    found = []
    pending = [(_python().parse(text.encode()).root_node, "", "")]
    while pending:
        node, prefix, owner = pending.pop()
        for child in node.named_children:
            if (kind := _DEFINITIONS.get(child.type)) and (
                name := child.child_by_field_name("name")
            ):
                qualified = prefix + (name.text or b"").decode()
                outer = node if node.type == "decorated_definition" else child
                end = _last_code_line(child)
                body = digest("\n".join(lines[outer.start_point.row : end]))
                shown = "method" if (kind, owner) == ("function", "class") else kind
                found.append(Symbol(qualified, shown, child.start_point.row + 1, end, body))
                pending.append((child, f"{qualified}.", kind))
            elif (
                child.type.endswith(_MAY_HOLD_DEFINITIONS) and child.type != "expression_statement"
            ):
                pending.append((child, prefix, owner))
    return tuple(sorted(found, key=lambda symbol: (symbol.start_line, -symbol.end_line)))


def _last_code_line(node: "Node") -> int:
    """The grammar counts a comment after the last statement as part of the body."""
    while children := [child for child in node.children if child.type != "comment"]:
        node = children[-1]
    return node.end_point.row + 1


@cache
def _python() -> "Parser":
    import tree_sitter_python
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_python.language()))
