"""What a test's body really checks, in any language that has a grammar."""

import re
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node

_CALLS = frozenset(("call", "call_expression", "method_invocation", "macro_invocation"))
_FUNCTIONS = frozenset(
    "function_definition function_declaration function_item method_declaration "
    "variable_declarator".split()
)
_ASSERTS = re.compile(
    r"(?i)(?:^|\.)_?(?:assert|expect|check|verify|should|must|raises|warns|fail|panic|unwrap$)"
    r"|^require\.|^t\.(?:error|fatal|is|not|true|false|equal|deepequal|throws|ok)"
)
_SKIPS = re.compile(
    r"(?:pytest\.(?:skip|xfail|importorskip)|self\.skipTest|(?:unittest\.)?SkipTest"
    r"|(?:t|this|test|ctx|context)\.(?:[Ss]kip\w*|todo)|(?:Assumptions?\.)?assume[A-Z]\w+)$"
)
_CONSTANT = r"(?:[Tt]rue|[1-9]\d*|\"[^\"]+\"|'[^']+')"
# With all spaces taken out: a constant, a thing compared with itself, or `... or True`.
_CANNOT_FAIL = re.compile(
    rf"assert\(?(?:{_CONSTANT}|notFalse|(.+)==\1|.*orTrue|Trueor.*)\)?(?:,.*)?;?$"
    rf"|[\w.]*(?:assert|assertTrue|\.ok|\.True)!?\((?:t,)?{_CONSTANT}(?:,.*)?\)$"
    r"|[\w.]*(?:[eE]quals?|_eq!)\((?:t,)?([^,]+),\2\)$"
    rf"|expect\({_CONSTANT}\)\.|expect\((.+)\)\.to\w+\(\3\)$"
)
_NEVER = ("False", "false", "0", "(false)", "(0)")


class Body(NamedTuple):
    assertions: int
    calls: int
    skips: bool
    tokens: list[bytes]


def text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


def field(node: "Node", name: str) -> str:
    child = node.child_by_field_name(name)
    return text(child) if child else ""


class Reader:
    """For the tests of one file. A call to a function of that file which asserts counts too."""

    def __init__(self, root: "Node") -> None:
        self._root = root
        self._asserting: dict[str, bool] = {}

    def read(self, body: "Node") -> Body:
        assertions, calls, skips, tokens = 0, 0, False, []
        pending = [(body, True, True)]  # With whether it runs, and whether its failure would show.
        while pending:
            node, runs, shows = pending.pop()
            kind = node.type
            if not (children := node.children):
                tokens += [] if kind.endswith("comment") else [node.text or b""]
                continue
            if runs and (kind in _CALLS or kind == "assert_statement"):
                callee = "assert" if kind == "assert_statement" else _callee(node)
                calls += kind in _CALLS
                skips = skips or _SKIPS.match(callee) is not None
                if shows and (_ASSERTS.search(callee) or self._is_helper(callee)):
                    assertions += not _CANNOT_FAIL.match("".join(text(node)[:300].split()))
                    shows = False  # `expect(x).toBe(y)` is one assertion.
            elif kind == "if_statement" and field(node, "condition") in _NEVER:
                runs = False
            elif kind == "try_statement" and _swallows(node):
                shows = False
            reached = []
            for child in children:
                reached.append((child, runs, shows))
                runs = runs and not _leaves(child)
            pending += reversed(reached)
        return Body(assertions, calls, skips, tokens)

    def _is_helper(self, callee: str) -> bool:
        name = callee.removeprefix("self.").removeprefix("this.")
        if name in self._functions and name not in self._asserting:
            self._asserting[name] = False  # It may call itself.
            self._asserting[name] = self.read(self._functions[name]).assertions > 0
        return self._asserting.get(name, False)

    @cached_property
    def _functions(self) -> dict[str, "Node"]:
        functions, pending = {}, [self._root]
        while pending:
            if (node := pending.pop()).type in _FUNCTIONS:
                functions[field(node, "name")] = node
            else:
                pending += node.named_children
        return functions


def _callee(call: "Node") -> str:
    named = field(call, "function") or field(call, "macro")
    return named or ".".join(filter(None, (field(call, "object"), field(call, "name"))))


def _leaves(statement: "Node") -> bool:
    return statement.type == "return_statement" or (
        statement.type == "expression_statement"
        and statement.children[0].type == "return_expression"
    )


def _swallows(attempt: "Node") -> bool:
    """Whether a handler takes a failed assertion and does nothing about it."""
    catches_all = r"catch|except\s*(?::|[^:]*\b(?:Exception|BaseException|AssertionError)\b)"
    reacts = r"(?i)raise|throw|fail|assert|expect|done\("
    return any(
        re.match(catches_all, text(child)) and not re.search(reacts, text(child.children[-1]))
        for child in attempt.named_children
        if child.type in ("except_clause", "catch_clause")
    )
