"""The rules of a stylesheet, or of a page's `<style>` elements and `style` attributes."""

import re
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node, Parser

from agentix.code import grammars, web

INLINE = "[style]"
_MAX_SELECTORS = 64  # Nested lists multiply.


class Declaration(NamedTuple):
    selector: str  # One of its rule's, with those around it.
    condition: str  # The at-rules around it.
    property: str
    value: str
    line: int
    rule: tuple[int, int]  # Its first and last line.


@lru_cache(maxsize=16)
def declarations(path: str, text: str) -> list[Declaration]:
    if path.endswith(web.STYLES):
        return _parsed(_as_css(text) if path.endswith(".scss") else text)
    if "style" not in text:
        return []
    from agentix.code.web.markup import elements

    found = []
    for each in elements(path, text):
        before = "\n" * (each.line - 1)
        if each.tag == "style" and path.endswith(web.HTML):
            lines = each.end_line - each.line - each.text.count("\n")
            found += _parsed(before + "\n" * max(lines, 0) + each.text)
        elif style := each.attributes.get("style"):
            found += [
                Declaration(INLINE, "", name, value, each.line, (each.line, each.end_line))
                for name, value in _inline(style)
            ]
    return found


def classes(selector: str) -> list[str]:
    names = re.findall(r"\.(-?(?:[A-Za-z_]|\\.)(?:[\w-]|\\.)*)", re.sub(r"\[.*?\]", "", selector))
    return [name.replace("\\", "") for name in names]


def _inline(style: str) -> list[tuple[str, str]]:
    if not style.startswith("{"):
        return [(n.lower(), v.strip()) for n, v in re.findall(r"([\w-]+)\s*:([^;]+)", style)]
    pairs = re.findall(r"""(\w+)\s*:\s*["']([^"']+)["']""", style)
    return [(re.sub("[A-Z]", r"-\g<0>", name).lower(), value) for name, value in pairs]


def _as_css(text: str) -> str:
    """Sass's variables, interpolation and `&-suffix` in forms that the CSS grammar takes."""
    text = re.sub(r"#\{[^{}\n]*\}", "__", text)
    text = re.sub(r"(?m)^[ \t]*@(?:use|forward|include|extend)\b[^;{\n]*;", "", text)
    return re.sub(r"&(?=[\w-])", "&.__joined", re.sub(r"(?:\w+\.)?\$(?=\w)", "--__sass", text))


def _parsed(text: str) -> list[Declaration]:
    root = Parser(grammars.load("css")).parse(text.encode(errors="replace")).root_node
    found = []
    stack = [(root, [""], "", (1, 1))]
    while stack:
        node, selectors, condition, rule = stack.pop()
        line = node.start_point.row + 1
        if node.type == "declaration":
            name, _, value = (part.strip() for part in _text(node).rstrip(";").partition(":"))
            name = name if name.startswith(("--", "$")) else name.lower()
            found += [Declaration(each, condition, name, value, line, rule) for each in selectors]
            continue
        children = node.named_children
        if node.type == "rule_set":
            own = [_text(each) for each in children[0].named_children if each.type != "comment"]
            selectors = [_nested(outer, each) for outer in selectors for each in own]
            selectors, children = selectors[:_MAX_SELECTORS], children[1:]
            rule = line, node.end_point.row + 1
        elif node.type.endswith(("_statement", "at_rule", "keyframe_block")):
            condition = f"{condition} {_text(node).partition('{')[0]}".strip()
        stack += ((child, selectors, condition, rule) for child in reversed(children))
    return found


def _nested(outer: str, inner: str) -> str:
    inner = inner.replace("&.__joined", "&")
    return inner.replace("&", outer) if "&" in inner else f"{outer} {inner}".strip()


def _text(node: Node) -> str:
    written = (node.text or b"").decode(errors="replace").replace("--__sass", "$")
    return " ".join(re.sub(r"(?s)/\*.*?\*/", "", written).split())
