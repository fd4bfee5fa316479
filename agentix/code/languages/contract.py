"""What a language module provides.

Its tree-sitter query uses these captures, all optional:

    @definition  given to `define`           @comment  left out of hashes
    @import      given to `imports`          @text     literal text, whose spaces count
    @call        the expression being called @block    a block that only indentation ends
    @base        a class or trait inherited  @parens   parentheses around an expression
    @test        marks the file as a test
"""

from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node

    from agentix.code.layout import Layout

SCOPE = "scope"  # The kind of a definition that qualifies names and is no symbol itself.
EVERYTHING = "*"


class Definition(NamedTuple):
    name: str
    kind: str
    first: "Node"  # Where its decorators, attributes or `export` start.
    body: "Node | None"
    docstring: "Node | None" = None  # Without one, the comment above is its documentation.
    receiver: str = ""  # What a method calls its own object, where its author chooses the word.


class Mode(StrEnum):
    STATIC = "static"
    DEFERRED = "deferred"  # Inside a function, or for types only.
    IMPLIED = "implied"  # The language or the test runner loads it unasked.
    COMPUTED = "computed"  # The name is made at run time, and `module` is how it starts.


class Import(NamedTuple):
    module: str  # Empty for a second name of something in the same file.
    name: str  # Empty for the module itself, or EVERYTHING.
    alias: str  # What the importing file calls it.
    line: int
    mode: Mode = Mode.STATIC


class Link(NamedTuple):
    """Where an import leads. No files means outside the project; None in its place, unknown."""

    files: tuple[str, ...] = ()
    name: str = ""  # What is left to look up in them.
    on_the_way: tuple[str, ...] = ()


EXTERNAL = Link()


class Grammar(NamedTuple):
    name: str  # Its package is `tree_sitter_NAME`.
    query: str
    function: str = "language"


class Language(NamedTuple):
    family: str  # Languages of one family can import each other.
    grammar: Callable[[str], Grammar]  # For a suffix.
    define: Callable[["Node"], Definition | None]
    imports: Callable[["Node"], Iterable[Import]]
    # Gets the importer's folder, so that answers are shared, or its path if `resolves_by_file`.
    resolve: Callable[["Layout", str, Import], Link | None]
    is_test: Callable[[str], bool]
    commands: Callable[["Layout", list[str]], list[list[str]]]  # That run these test files.
    implied: Callable[["Layout", str], Iterable[str]] = lambda _layout, _path: ()
    # For source that does not parse: the same, as long, without what the grammar is known to lack.
    mended: Callable[[bytes], bytes] = lambda source: source
    resolves_by_file: bool = False
    loaders: frozenset[str] = frozenset()  # Functions that import. Their calls go to `imports`.
    # How the names of modules start that run code which no import shows.
    frameworks: tuple[str, ...] = ()  # They load the project's modules by name.
    process_starters: tuple[str, ...] = ()
    # What formatters change: punctuation, the kind of quotes, parentheses under these nodes.
    optional_bytes: bytes = b""
    either_quote: bool = False
    optional_parens: frozenset[str] = frozenset()


def text(node: "Node | None") -> str:
    return (node.text or b"").decode() if node else ""


def field(node: "Node", name: str) -> str:
    return text(node.child_by_field_name(name))


def line(node: "Node") -> int:
    return node.start_point.row + 1
