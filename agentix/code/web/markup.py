"""HTML and JSX as one kind of tree."""

import re
from collections.abc import Iterator
from functools import lru_cache

from tree_sitter import Node, Parser

from agentix.code import grammars, web

SPREAD = "..."  # An attribute that stands for any others: `{...props}`.
_SPELLINGS = {"classname": "class", "htmlfor": "for", "isrequired": "required"}
_TEMPLATE_SYNTAX = r"(?s)\{%.*?%\}|\{#.*?#\}|\{\{.*?\}\}"
_JSX_ELEMENTS = ("jsx_element", "jsx_self_closing_element")
_CLOSES = re.compile(rb"/(?:>|(?<=</))")


class Element:
    """An attribute's value is in braces where it is computed."""

    def __init__(self, node: Node, parent: "Element | None") -> None:
        self.parent, self.tag = parent, ""
        self.line, self.end_line = node.start_point.row + 1, node.end_point.row + 1
        self.attributes: dict[str, str] = {}
        self.children: list[Element] = []
        self.text = ""  # Directly inside it.
        self.computed = False  # Code or a template makes some of its content.

    @property
    def is_component(self) -> bool:
        return not self.tag.islower() or "-" in self.tag or "." in self.tag

    def ancestors(self) -> Iterator["Element"]:
        element = self
        while element.parent:
            yield (element := element.parent)

    def descendants(self) -> list["Element"]:
        found = list(self.children)
        for each in found:
            found += each.children
        return found


@lru_cache(maxsize=16)
def elements(path: str, text: str) -> list[Element]:
    """In the order of the file."""
    if not web.has_markup(path, text):
        return []
    found: list[Element] = []
    is_html = path.endswith(web.HTML)
    source = (re.sub(_TEMPLATE_SYNTAX, _harmless, text) if is_html else text).encode(
        errors="replace"
    )
    grammar = (
        ("typescript", "language_tsx")
        if path.endswith(".tsx")
        else ("html" if is_html else "javascript",)
    )
    root = Parser(grammars.load(*grammar)).parse(source).root_node
    stack: list[tuple[Node, Element | None]] = [(root, None)]
    while stack:
        node, around = stack.pop()
        kind = node.type
        if kind in _JSX_ELEMENTS or (is_html and kind.endswith("element")):
            element = Element(node, around)
            (_read_html if is_html else _read_jsx)(element, node)
            if element.tag:  # Not a fragment.
                if around:
                    around.children.append(element)
                found.append(around := element)
        children = node.named_children
        if not is_html:  # Most of a script holds no element, and need not be walked.
            children = [child for child in children if _CLOSES.search(source, *child.byte_range)]
        stack += (
            (child, around) for child in reversed(children) if not child.type.endswith("_tag")
        )
    return found


def is_computed(value: str) -> bool:
    return "{" in value


def classes(element: Element) -> list[str]:
    """Of a computed value: the words in its strings, and members such as `styles.card`."""
    value = element.attributes.get("class", "")
    if value.startswith("{") and not value.startswith("{{"):
        quoted = re.findall(r"""["'`]([^"'`]*)["'`]""", value)
        value = " ".join([*quoted, *re.findall(r"\b(?:styles?|classes|css)\.(\w+)", value)])
    return re.findall(r"(?<!\S)[^\s{}$]+(?!\S)", re.sub(r"\$?\{+[^}]*\}+", " ", value))


def _harmless(found: re.Match[str]) -> str:
    """A template's tag as one word, with the line breaks that it had."""
    breaks = "\n" * found[0].count("\n")
    if found[0].startswith("{{"):
        return "{{" + re.sub(r"[^\w.]", "", found[0]) + "}}" + breaks
    return (" " if found[0].startswith("{#") else " {%} ") + breaks


def _read_html(element: Element, node: Node) -> None:
    opening, *content = node.named_children
    for part in opening.named_children:
        if part.type == "tag_name":
            element.tag = _text(part).lower()
        elif part.type == "attribute":
            name, _, value = (each.strip() for each in _text(part).partition("="))
            name = SPREAD if name.startswith("{{") else name.lower()
            element.attributes[name] = value[1:-1] if value.startswith(("'", '"')) else value
    element.text = " ".join(_text(each) for each in content if each.type in ("text", "raw_text"))
    element.computed = is_computed(element.text)


def _read_jsx(element: Element, node: Node) -> None:
    opening = node.child_by_field_name("open_tag") or node
    element.tag = _text(opening.child_by_field_name("name"))
    for part in opening.children_by_field_name("attribute"):
        if part.type != "jsx_attribute":
            element.attributes[SPREAD] = _text(part)
            continue
        name, _, value = (each.strip() for each in _text(part).partition("="))
        constant = re.fullmatch(r"""(?s)(["'])(.*)\1|\{\s*(["'`])([^"'`$]*)\3\s*\}""", value)
        value = (constant[2] or constant[4] or "") if constant else " ".join(value.split())
        if value not in ("{false}", "{undefined}", "{null}"):
            element.attributes[_SPELLINGS.get(name.lower(), name.lower())] = value
    content = node.named_children if node.type == "jsx_element" else []
    element.text = " ".join(_text(each) for each in content if each.type == "jsx_text")
    element.computed = any(
        each.type == "jsx_expression" and not re.match(r"""\{\s*(?:/\*|["'] ["'])""", _text(each))
        for each in content
    )


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""
