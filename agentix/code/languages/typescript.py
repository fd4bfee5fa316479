"""TypeScript and TSX: JavaScript with more kinds of definitions."""

import re

from agentix.code.languages import javascript
from agentix.code.languages.contract import Grammar

_QUERY = """
[(abstract_class_declaration) (interface_declaration) (type_alias_declaration) (enum_declaration)
 (internal_module) (function_signature) (abstract_method_signature)] @definition
(class_body (method_signature) @definition)
(interface_body (method_signature) @definition)
(public_field_definition value: [(arrow_function) (function_expression)]) @definition
(extends_clause value: (_) @base)
(implements_clause [(type_identifier) @base (generic_type name: (_) @base)])
(extends_type_clause type: [(type_identifier) @base (generic_type name: (_) @base)])
"""


def _grammar(suffix: str) -> Grammar:
    query = javascript.SHARED_QUERY + _QUERY
    if suffix == "tsx":
        return Grammar("typescript", query + javascript.JSX_QUERY, "language_tsx")
    return Grammar("typescript", query, "language_typescript")


def _mended(source: bytes) -> bytes:
    """The grammar lacks `export type *`, and needs a semicolon before a signature with `<T>`."""
    source = javascript.LANGUAGE.mended(source)
    source = re.sub(
        rb"export type \*(?: as \w+)?", lambda m: b"export type{}".ljust(len(m[0])), source
    )
    # It also takes a call's `<typeof import("x")>` for a comparison.
    source = re.sub(rb"<typeof import\([^()\n]*\)>(?=\()", lambda m: b" " * len(m[0]), source)
    lines, ended = source.split(b"\n"), False
    for number, line in enumerate(lines):
        code = line.partition(b"//")[0].strip()
        if ended and line[:1].isspace() and code.startswith(b"<"):
            lines[number] = b";" + line[1:]
        if code and not code.startswith((b"/*", b"*")):
            ended = bool(re.fullmatch(rb"[^=]>|.?[\w)\]}'\"]|>", code[-2:]))
    return b"\n".join(lines)


LANGUAGE = javascript.LANGUAGE._replace(grammar=_grammar, mended=_mended)
