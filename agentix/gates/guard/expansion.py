"""What a shell word stands for, as far as that can be known without running anything."""

import os
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from tree_sitter import Node

from agentix.gates.guard.model import ANYTHING, UNKNOWN
from agentix.gates.guard.syntax import source

SPLIT = "\ue003"  # Where one word ends and the next starts, within a value.
_MAX_BRACE_WORDS = 200
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_VARIABLES = ("simple_expansion", "expansion")


class Expander(NamedTuple):
    variables: Mapping[str, str]
    substitute: Callable[[Node], str]  # Reads the commands in it, and gives their output.

    def words(self, node: Node) -> list[str]:
        text = self.text(node, split=True)
        if node.type == "concatenation" and any(source(part) == "{" for part in node.children):
            return [word for each in _braces(text) for word in each.split(SPLIT)]
        return [word for word in text.split(SPLIT) if word] if SPLIT in text else [text]

    def text(self, node: Node, *, split: bool = False) -> str:
        text = self._part(node, split)
        if text[:1] == "~" and text[1:2] in "/" and source(node).startswith("~"):
            return self.variables["HOME"] + text[1:]
        if text[:1] == "~" and source(node).startswith("~"):  # Another user's home.
            return os.path.join(os.path.dirname(self.variables["HOME"]), text[1:])
        return text

    def _part(self, node: Node, split: bool) -> str:
        kind = node.type
        if kind == "raw_string":
            return source(node)[1:-1]
        if kind == "ansi_c_string":
            return unescaped(source(node)[2:-1])
        if kind == "string":
            return self._quoted(node)
        if kind in _VARIABLES or kind in _SUBSTITUTIONS:
            value = self._variable(node) if kind in _VARIABLES else self.substitute(node)
            return SPLIT + SPLIT.join(value.split()) if split and _has_space(value) else value
        if kind in ("concatenation", "command_name", "variable_assignment", "translated_string"):
            return "".join(self._part(child, split) for child in node.children)
        if kind == "array":
            return SPLIT.join(word for each in node.named_children for word in self.words(each))
        self._read_inside(node)
        text = source(node)
        return re.sub(r"(?s)\\(.)", r"\1", text) if "\\" in text else text

    def _quoted(self, node: Node) -> str:
        data, pieces, position = node.text or b"", [], 1
        for child in node.named_children:
            if child.type != "string_content":
                # The grammar counts the space before an expansion as part of it.
                start = child.end_byte - node.start_byte - len((child.text or b"").lstrip())
                pieces += [_in_quotes(data[position:start]), self._part(child, False)]
                position = child.end_byte - node.start_byte
        return "".join([*pieces, _in_quotes(data[position:-1])]).removeprefix(
            '"' * (data[:1] == b"$")
        )

    def _variable(self, node: Node) -> str:
        text = source(node).strip()
        name, operator, _ = re.split(r"(:?[-=?]|[^\w@*]|$)", text.strip("${}") + "}", maxsplit=1)
        known = self.variables.get("@" if name == "*" else name)
        if operator.endswith(("-", "=")) and node.named_child_count > 1:
            default = "".join(self.text(child) for child in node.named_children[1:])
            return known or default
        self._read_inside(node)
        if known is not None and operator in ("}", "?", ":?", "["):
            return known
        return "1" if text in ("$$", "$RANDOM") else f"{UNKNOWN}${{{name}}}" if name else ANYTHING

    def _read_inside(self, node: Node) -> None:
        for child in node.named_children:
            if child.type in _SUBSTITUTIONS:
                self.substitute(child)
            else:
                self._read_inside(child)


def heredoc(body: str, variables: Mapping[str, str], run: Callable[[str], str]) -> str:
    """A body whose delimiter was not quoted. `run` reads a substitution and gives its output."""
    pieces, position = [], 0
    special = re.compile(r"\\([$`\\])|`([^`]*)`|\$\((?!\()|\$(\w+)|\$\{(\w+)\}")
    while found := special.search(body, position):
        pieces.append(body[position : found.start()])
        position = found.end()
        if name := found[3] or found[4]:
            pieces.append(variables.get(name, UNKNOWN + found[0]))
        elif found[0] == "$(":
            end = closing(body, position)
            pieces.append(run(body[position:end]))
            position = end + 1
        else:
            pieces.append(found[1] or run(found[2]))
    return "".join([*pieces, body[position:]])


def closing(text: str, start: int) -> int:
    """Where the bracket that was opened just before `start` closes."""
    depth = 1
    for bracket in re.compile("[()]").finditer(text, start):
        if not (depth := depth + (1 if bracket[0] == "(" else -1)):
            return bracket.start()
    return len(text)


def unescaped(text: str) -> str:
    """With the backslash escapes of `$'...'` and `printf` applied."""

    def character(found: re.Match[str]) -> str:
        if found[1] or found[2]:
            return chr(int(found[1], 16) if found[1] else int(found[2], 8)).replace("\0", "\n")
        return {"n": "\n", "t": "\t"}.get(found[3], found[3])

    return re.sub(r"(?s)\\(?:x([0-9a-fA-F]{1,2})|([0-7]{1,3})|(.))", character, text)


def _has_space(value: str) -> bool:
    return len(value.split()) > 1


def _in_quotes(data: bytes) -> str:
    text = data.decode(errors="replace")
    return re.sub(r"\\([$`\"\\])", r"\1", text) if "\\" in text else text


def _braces(text: str) -> list[str]:
    done: list[str] = []
    todo = [text]
    while todo and len(done) + len(todo) < _MAX_BRACE_WORDS:
        word = todo.pop()
        if found := re.search(r"\{([^{},]*,[^{}]*)\}", word):
            choices = reversed(found[1].split(","))
            todo += [word[: found.start()] + each + word[found.end() :] for each in choices]
        else:
            done.append(word)
    return [*done, *[ANYTHING] * bool(todo)]
