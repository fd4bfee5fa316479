"""TypeScript and TSX: JavaScript with more kinds of definitions."""

from agentix.code.languages import javascript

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


def _grammar(suffix: str) -> tuple[object, str]:
    import tree_sitter_typescript

    query = javascript.SHARED_QUERY + _QUERY
    if suffix == "tsx":
        return tree_sitter_typescript.language_tsx(), query + javascript.JSX_QUERY
    return tree_sitter_typescript.language_typescript(), query


LANGUAGE = javascript.LANGUAGE._replace(grammar=_grammar)
