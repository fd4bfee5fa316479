"""Turning source text into an outline, the same way for every language."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from agentix.code import languages, web
from agentix.code.canonical import Canonical, digest
from agentix.code.languages.contract import SCOPE, Definition, Import, Language, Mode
from agentix.code.languages.contract import text as text_of
from agentix.code.symbols import CALLABLE, Outline, Symbol

if TYPE_CHECKING:
    from tree_sitter import Language as Grammar
    from tree_sitter import Node, Query, Tree

_MAX_SIGNATURE = 300
_MAX_DOC = 160
_MINIFIED_BYTES = 20_000
_MINIFIED_LINE = 1000  # Mean length.
_HAVE_METHODS = frozenset(["class", "interface", "trait", "enum", "record", "struct", SCOPE])
_PLAIN_NAME = re.compile(rb"[\w$#.\x80-\xff]{1,200}")
_MARKER = re.compile(rb"\[redacted:[\w-]+\]")
_LAST_NAME = re.compile(rb"[\w$#\x80-\xff]*")


class _Found(NamedTuple):
    name: str
    kind: str
    node: "Node"
    definition: Definition
    end: int
    in_function: bool


def parse(path: str, text: str) -> Outline:
    outline = _code(path, text)
    is_dense = len(text) > _MINIFIED_BYTES + _MINIFIED_LINE * text.count("\n")
    if is_dense or ".min." in path or not path.endswith((*web.HTML, *web.JSX, *web.STYLES, ".ts")):
        return outline
    from agentix.code.web.outline import symbols, uses

    together = sorted((*outline.symbols, *symbols(path, text)), key=lambda each: each.start_line)
    return outline._replace(symbols=tuple(together), web_uses=tuple(uses(path, text)))


def _code(path: str, text: str) -> Outline:
    language = languages.of(path)
    data = text.encode(errors="replace")
    bundled = path.endswith(".min.js")  # It holds what it imports, so skipping it leaves no gap.
    dense = bool(language) and len(data) > _MINIFIED_BYTES + _MINIFIED_LINE * data.count(b"\n")
    if language is None or bundled or dense or not (tree := tree_of(path, _as_code(data))):
        hash = digest(data)
        return Outline(hash, hash, (), [], {}, {}, partial=dense and not bundled)
    from tree_sitter import QueryCursor

    root = tree.root_node
    captures = QueryCursor(_query(language, path.rpartition(".")[2])).captures(root)
    code = Canonical(language, data, captures)
    found = _definitions(language, captures.get("definition", ()), code)
    docs = [_doc(each.definition, data, code) for each in found]
    docstrings = [each.definition.docstring for each in found if each.definition.docstring]
    for docstring in docstrings:
        code.blank(docstring)
    owners = _Owners(found)
    calls, loading = _names(captures.get("call", ()), data, owners, language.loaders)
    return Outline(
        code.hash((0, len(data))),
        # Programs read docstrings, as help or as doctests, so here they count.
        digest(
            code.hash(*_outside_functions(found, len(data))) + "".join(map(text_of, docstrings))
        ),
        tuple(
            _symbol(f, doc, data, code)
            for f, doc in zip(found, docs, strict=True)
            if f.kind != SCOPE
        ),
        _imports(language, [*captures.get("import", ()), *loading], owners),
        calls,
        _names(captures.get("base", ()), data, owners, frozenset())[0],
        root.has_error,
        "test" in captures,
    )


def _as_code(data: bytes) -> bytes:
    """A redaction's marker would be a syntax error, so the parser sees a name of its length."""
    return _MARKER.sub(lambda marker: re.sub(rb"\W", b"_", marker[0]), data)


def tree_of(path: str, source: bytes) -> "Tree | None":
    """None for a language that is not parsed."""
    if not (language := languages.of(path)):
        return None
    from tree_sitter import Parser

    # A parser of its own, as the service calls this from several threads.
    parser = Parser(_grammar(language, path.rpartition(".")[2]))
    tree = parser.parse(source)
    if tree.root_node.has_error and (mended := language.mended(source)) != source:
        return min(tree, parser.parse(mended), key=lambda each: each.root_node.has_error)
    return tree


def _grammar(language: Language, suffix: str) -> "Grammar":
    from agentix.code import grammars

    name, _, function = language.grammar(suffix)
    return grammars.load(name, function)


@cache
def _query(language: Language, suffix: str) -> "Query":
    from tree_sitter import Query

    return Query(_grammar(language, suffix), language.grammar(suffix).query)


def _definitions(language: Language, nodes: Iterable["Node"], code: Canonical) -> list[_Found]:
    found: list[_Found] = []
    around: list[_Found] = []
    for node in sorted(nodes, key=lambda node: (node.start_byte, -node.end_byte)):
        if not (definition := language.define(node)) or not definition.name:
            continue
        while around and around[-1].end <= node.start_byte:
            around.pop()
        name, kind, in_function = definition.name[:_MAX_SIGNATURE], definition.kind, False
        if around:
            owner = around[-1]
            name, in_function = f"{owner.name}.{name}", owner.in_function or owner.kind in CALLABLE
            kind = "method" if kind == "function" and owner.kind in _HAVE_METHODS else kind
        found.append(
            _Found(name, kind, node, definition, code.end_of_code(node.end_byte), in_function)
        )
        around.append(found[-1])
    return found


def _symbol(found: _Found, doc: str, data: bytes, code: Canonical) -> Symbol:
    node, first, body = found.node, found.definition.first, found.definition.body
    (start, end), outer = node.byte_range, first.start_byte
    header = outer if data.find(b"\n", outer, start) < 0 else start
    header_end = min(body.start_byte if body else found.end, header + 4 * _MAX_SIGNATURE)
    return Symbol(
        found.name,
        found.kind,
        node.start_point.row + 1,
        node.end_point.row + 1 - data.count(b"\n", found.end, end),
        code.hash((outer, found.end)),
        code.shown(data, header, header_end).rstrip(":;={ ")[:_MAX_SIGNATURE],
        doc,
    )


def _doc(definition: Definition, data: bytes, code: Canonical) -> str:
    """The first line of the docstring, or of the comments that touch the definition from above."""
    if definition.docstring:
        lines = data[slice(*definition.docstring.byte_range)].lstrip(b"rRuU").split(b"\n")
    else:
        start = code.end_of_code(end := definition.first.start_byte)
        if not data[start:end].strip():
            return ""
        # A comment on the line of the code before belongs to that code.
        lines = data[start:end].split(b"\n")[bool(start) :]
        blank = [number for number, line in enumerate(lines[:-1]) if not line.strip()]
        lines = lines[max(blank, default=0) :]
    first = next(filter(None, (line.strip(b"/*!#\"' \t") for line in lines)), b"")
    return first.decode(errors="replace")[:_MAX_DOC]


def _outside_functions(found: list[_Found], length: int) -> list[tuple[int, int]]:
    edges = [0]
    for each in found:
        if each.kind in CALLABLE and not each.in_function and each.definition.body:
            edges += [each.definition.body.start_byte, each.end]
    edges.append(length)
    return list(zip(edges[::2], edges[1::2], strict=True))


class _Owners:
    """The innermost definition at each offset."""

    def __init__(self, found: list[_Found]) -> None:
        self._starts = [0]
        self._owners: list[_Found | None] = [None]
        around: list[_Found] = []
        for each in [*found, None]:
            while around and (each is None or around[-1].end <= each.node.start_byte):
                self._starts.append(around.pop().end)
                self._owners.append(around[-1] if around else None)
            if each:
                self._starts.append(max(each.definition.first.start_byte, self._starts[-1]))
                self._owners.append(each)
                around.append(each)

    def at(self, offset: int) -> _Found | None:
        return self._owners[bisect_right(self._starts, offset) - 1]


def _names(
    nodes: Iterable["Node"], data: bytes, owners: _Owners, loaders: frozenset[str]
) -> tuple[dict[str, list[str]], list["Node"]]:
    """The names that each symbol uses, and the calls among them that load a module."""
    used: dict[str, set[str]] = defaultdict(set)
    known: dict[bytes, tuple[str, bool]] = {}
    loading = []
    for node in nodes:
        start, end = node.byte_range
        if data[end - 1] == ord(")") and (method := node.child_by_field_name("name")):
            end = method.end_byte  # Java's grammar has no node for what is called.
        if (entry := known.get(written := data[start:end])) is None:
            name = _dotted(written)
            entry = known[written] = name, name.rpartition(".")[2] in loaders
        owner = owners.at(start)
        name = entry[0]
        if owner and (own := owner.definition.receiver) and name.startswith(f"{own}."):
            name = "self" + name.removeprefix(own)
        used[owner.name if owner else ""].add(name)
        if entry[1] and node.parent:
            loading.append(node.parent)
    return {owner: sorted(names) for owner, names in sorted(used.items())}, loading


def _dotted(written: bytes) -> str:
    """`a.b.c`, or `.c` where what comes before is more than names."""
    written = written.replace(b"::", b".").replace(b"?.", b".")
    if not _PLAIN_NAME.fullmatch(written):
        last = _LAST_NAME.match(written.rpartition(b".")[2].strip())
        written = b"." + (last[0][:200] if last else b"")
    return written.decode(errors="replace")


def _imports(language: Language, nodes: Sequence["Node"], owners: _Owners) -> list[Import]:
    imports: dict[tuple[str, str, str, Mode], Import] = {}
    for node in sorted(nodes, key=lambda node: node.byte_range):
        owner = owners.at(node.start_byte)
        late = (
            owner
            and (owner.in_function or owner.kind in CALLABLE)
            and owner.node.start_byte < node.start_byte
        )
        for each in language.imports(node):
            each = each._replace(mode=Mode.DEFERRED) if late and each.mode is Mode.STATIC else each
            imports.setdefault((*each[:3], each.mode), each)
    return list(imports.values())
