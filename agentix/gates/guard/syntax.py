"""Parsing shell text, after rewriting the forms that tree-sitter-bash gets wrong.

It fails on `cat <<EOF; ls`, skips backticks in a heredoc, splits a word at a line continuation
and joins a line that starts with a backslash to the one before.
"""

import re
from typing import NamedTuple

from tree_sitter import Node, Parser

from agentix.code import grammars

_HEREDOC = "\ue001"  # `<<EOF` becomes `<` from this mark and the heredoc's number.
HERESTRING = "\ue002"  # `<<< word` becomes `<` from this mark and the word.

_TOKEN = (
    r"""(?s)\\.|\$?['"]|\$?\(\(?|[)\n]|(?<![^\s;&|(])#|<>|<<<[ \t]*"""
    r"""|<<-?[ \t]*(?:'[^'\n]*'|"[^"\n]*"|[^\s;&|()<>'"])+"""
)
_ENDS = {"'": r"[^']*'?", "$'": r"(?s)(?:[^'\\]|\\.)*+'?", "#": r"[^\n]*"}
# Without heredocs' bodies. Nothing interrupts the parser, and after an error its memory grows with
# the square of a pipeline's length.
_MAX_PARSED = 128 * 1024
_MAX_PIPES = 1000


class TooLong(Exception):
    """Nothing of the text has been read."""


class Heredoc(NamedTuple):
    body: str
    expands: bool


class Parsed(NamedTuple):
    root: Node
    heredocs: dict[str, Heredoc]  # By the word that stands for each.
    text: str  # Without the heredocs' bodies.


def parse(text: str) -> Parsed:
    heredocs: list[Heredoc] = []
    if "<<" in text or "\\" in text or "<>" in text:
        text = _simplified(text, heredocs)
    if len(text) > _MAX_PARSED or text.count("|") > _MAX_PIPES:
        raise TooLong
    root = Parser(grammars.load("bash")).parse(text.encode(errors="replace")).root_node
    return Parsed(root, {f"{_HEREDOC}{n}": each for n, each in enumerate(heredocs)}, text)


def source(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _simplified(text: str, heredocs: list[Heredoc]) -> str:
    pieces: list[str] = []
    waiting: list[str] = []  # The heredocs whose bodies start on the next line.
    inside = [""]  # The open quotes and brackets.
    position, tokens = 0, re.compile(_TOKEN)
    while found := tokens.search(text, position):
        pieces.append(text[position : found.start()])
        token, position = found[0], found.end()
        if token == "\\\n":
            token = ""
        elif inside[-1] == '"' and not token.startswith(("$(", '"', '$"')):
            if token.startswith("<<"):
                token, position = "<<", found.start() + 2
        elif token in _ENDS and (rest := re.compile(_ENDS[token]).match(text, position)):
            token, position = token + rest[0], rest.end()
        elif token.startswith("\\"):
            token = token[1] if token[1].isalnum() else token
        elif token == "\n":
            while waiting:
                position = _take_body(text, position, waiting.pop(0), heredocs)
        elif not token.startswith("<"):
            _nest(inside, token)
        elif token == "<>" or token.startswith("<<<"):
            token = ">>" if token == "<>" else f"<{HERESTRING}"
        elif inside[-1] != "((":
            waiting.append(token)
            token = f"<{_HEREDOC}{len(heredocs) + len(waiting) - 1} "
        pieces.append(token)
    heredocs += [Heredoc("", False)] * len(waiting)
    return "".join([*pieces, text[position:]])


def _nest(inside: list[str], token: str) -> None:
    token = token.lstrip("$")
    if token == ")" or token == inside[-1] == '"':
        del inside[max(len(inside) - 1, 1) :]
    else:
        inside += [token] * len(token)


def _take_body(text: str, start: int, opening: str, heredocs: list[Heredoc]) -> int:
    """Gives the position after the body's last line."""
    word = opening[2:].removeprefix("-").strip()
    delimiter = re.sub(r"""['"\\]""", "", word)
    indent = r"\t*" if opening.startswith("<<-") else ""
    end = re.compile(rf"(?m)^{indent}{re.escape(delimiter)}(?:\r?\n|\Z|(?=\)))").search(text, start)
    heredocs.append(Heredoc(text[start : end.start() if end else None], word == delimiter))
    return end.end() if end else len(text)
