"""Following a shell script's flow, folder and variables, to find the commands that it would run.

Every branch is taken, and nothing is executed.
"""

import os
from collections.abc import Sequence
from typing import Protocol

from tree_sitter import Node

from agentix.gates.guard import expansion, options, syntax
from agentix.gates.guard.expansion import SPLIT, Expander
from agentix.gates.guard.model import (
    ANYTHING,
    FROM_FILE,
    UNKNOWN,
    Access,
    Command,
    Touch,
    typed,
    without_files,
)
from agentix.gates.guard.syntax import HERESTRING, source

_MAX_ROUNDS = 50
_CHAINS = ("list", "pipeline", "negated_command")
_DECLARATIONS = ("export", "declare", "typeset", "local", "readonly")
_BUILTINS = frozenset(("cd", "pushd", "popd", "read", "unset", *_DECLARATIONS))


class Listener(Protocol):
    files: dict[str, str]

    def command(self, command: Command, shell: "Shell") -> str:
        """Gives what is known of its output."""

    def touch(self, touch: Touch) -> None: ...

    def variable(self, name: str, value: str) -> None: ...

    def unparsed(self, text: str) -> None: ...

    def spend(self) -> None:
        """Raises when the script has taken too many steps to follow."""


class Shell:
    def __init__(self, listener: Listener, cwd: str, variables: dict[str, str]) -> None:
        self._listener = listener
        self._variables = {**variables, "PWD": cwd}
        self._expander = Expander(self._variables, self._substitute)
        self._env: dict[str, str] = {}
        self._folders: list[str] = []
        self._heredocs: dict[str, syntax.Heredoc] = {}
        self._functions: dict[str, tuple[Node, dict[str, syntax.Heredoc]]] = {}
        self._called: set[str] = set()
        self._sourced: list[str] = []

    @property
    def cwd(self) -> str:
        return self._variables["PWD"]

    def child(self, command: Command | None = None, arguments: Sequence[str] = ()) -> "Shell":
        """A subshell, or the shell that a command starts."""
        child = Shell(self._listener, command.cwd if command else self.cwd, self._variables)
        child._env = dict(command.env if command else self._env)
        child._variables.update(child._env if command else {})
        child._heredocs, child._called, child._sourced = self._heredocs, self._called, self._sourced
        child._functions = dict(self._functions)
        if arguments:
            child._variables.update({str(n): word for n, word in enumerate(arguments)})
            child._variables["@"] = SPLIT.join(arguments[1:])
        return child

    def script(self, text: str, stdin: str = "") -> str:
        """Gives what is known of its output."""
        root, self._heredocs, simplified = syntax.parse(typed(text))
        if root.has_error:
            self._listener.unparsed(simplified)
        output = self._run(root, stdin)
        for name in [name for name in self._functions if name not in self._called]:
            self._call(name, [name], "")  # A host's shell may keep it for a later command.
        return output

    def _run(self, node: Node, stdin: str, redirects: Sequence[Node] = ()) -> str:
        self._listener.spend()
        kind, children = node.type, node.named_children
        if kind == "redirected_statement":
            own = [child for child in children if child.type == "file_redirect"]
            if body := node.child_by_field_name("body"):
                return self._run(body, stdin, [*own, *redirects])
            return self._redirect_output([*own, *redirects], "")
        if kind in _CHAINS and children:
            # The grammar hangs the last command's redirects on the whole chain.
            output = ""
            for child in children:
                last = redirects if child is children[-1] else ()
                if kind == "pipeline":
                    output = stdin = self.child()._run(child, stdin, last)
                else:
                    output += self._run(child, stdin, last)
            return output
        if kind in ("command", "declaration_command", "unset_command"):
            return self._simple(node, stdin, redirects)
        stdin = self._redirect_input(redirects, stdin)
        return self._redirect_output(redirects, self._compound(node, stdin))

    def _compound(self, node: Node, stdin: str) -> str:
        kind, body = node.type, node.child_by_field_name("body")
        if kind == "variable_assignment":
            self._assign(*self._assignment(node))
            return ""
        if kind == "function_definition" and body:
            self._functions[source(node.child_by_field_name("name"))] = (body, self._heredocs)
            return ""
        if kind == "for_statement" and body:
            given = node.children_by_field_name("value")
            values = [word for each in given for word in self._expander.words(each)]
            output = ""
            for value in _bounded(values):
                self._variables[source(node.child_by_field_name("variable"))] = value
                output += self._run(body, stdin)
            return output
        shell = self.child() if kind == "subshell" or kind.endswith("_substitution") else self
        inputs = (
            _bounded(without_files(stdin).splitlines()) if kind == "while_statement" else [stdin]
        )
        return "".join(shell._run(each, given) for given in inputs for each in node.named_children)

    def _simple(self, node: Node, stdin: str, outer: Sequence[Node]) -> str:
        words: list[str] = []
        redirects: list[Node] = []
        env = dict(self._env)
        for child in (*node.children, *outer):
            if child.type == "file_redirect":
                redirects.append(child)
                # The grammar takes the arguments after a redirect for more of its targets.
                for extra in child.children_by_field_name("destination")[1:]:
                    words += self._expander.words(extra)
            elif child.type == "variable_assignment":
                name, value = self._assignment(child)
                if words:
                    words.append(f"{name}={value}")
                else:
                    env[name] = value
                    self._listener.variable(name, value)
            elif child.type == "subshell":  # As in `time (...)`.
                self._run(child, stdin)
            elif child.type != "comment":
                words += self._expander.words(child)
        stdin = self._redirect_input(redirects, stdin)
        while words[1:] and words[0] in ("builtin", "command") and words[1] in _BUILTINS:
            del words[0]
        self._follow_sourced(words)
        if not words or words[0] in _BUILTINS:
            output = self._builtin(words, stdin)
        elif words[0] in self._functions:
            output = self._call(words[0], words, stdin)
        else:
            home = self._variables["HOME"]
            command = Command(tuple(words), self.cwd, home, stdin, env, self._listener.files)
            output = self._listener.command(command, self)
        return self._redirect_output(redirects, output)

    def _follow_sourced(self, words: list[str]) -> None:
        """Sourcing a file shows nothing of it, until the environment is printed."""
        if words[1:] and words[0] in ("source", "."):
            self._sourced.append(self._path(words[1]))
        elif words[:1] == ["printenv"] or words in (["env"], ["set"]):
            for path in self._sourced:
                self._listener.touch(Touch(Access.READ, path))

    def _call(self, name: str, words: list[str], stdin: str) -> str:
        self._called.add(name)
        child = self.child(arguments=words if words[1:] else ())
        body, child._heredocs = child._functions.pop(name)
        if f"{name}|{name}&" in source(body).replace(" ", ""):
            self._listener.unparsed(":(){ :|:& }")
        return child._run(body, stdin)

    def _builtin(self, words: list[str], stdin: str) -> str:
        name = "".join(words[:1])
        given = options.parse(words[1:], "-d -p -t -u" if name == "read" else "")
        if name == "popd":
            self._variables["PWD"] = self._folders.pop() if self._folders else ANYTHING
        elif name in ("cd", "pushd"):
            target = given.operands[0] if given.operands else self._variables["HOME"]
            target = self._variables.get("OLDPWD", ANYTHING) if target == "-" else target
            self._folders += [self.cwd] * (name == "pushd")
            self._variables.update(OLDPWD=self.cwd, PWD=self._path(target))
        elif name == "read":
            value = without_files(stdin).strip() if len(given.operands) == 1 else ""
            self._variables.update(dict.fromkeys(given.operands, value or ANYTHING))
        else:
            removes = name == "unset" or given.has("-n") or "+x" in words
            for variable, equals, value in (word.partition("=") for word in given.operands):
                if equals or removes:
                    self._assign(variable, "" if removes else value)
                self._env[variable] = self._variables.get(variable, ANYTHING)
        return ""

    def _assignment(self, node: Node) -> tuple[str, str]:
        value = node.child_by_field_name("value")
        return source(node.child_by_field_name("name")), self._expander.text(value) if value else ""

    def _assign(self, name: str, value: str) -> None:
        self._listener.variable(name, value)
        if name != "PWD":
            self._variables[name] = value

    def _substitute(self, node: Node) -> str:
        if source(node).lstrip().startswith("`") and "\\`" in source(node):
            return self._nested(source(node).strip()[1:-1].replace("\\`", "`"))
        redirects = node.children_by_field_name("redirect")  # As in `$(< file)`.
        output = self._redirect_input(redirects, "") or self._compound(node, "")
        if node.type == "command_substitution":
            return without_files(output).rstrip("\n") or ANYTHING
        path = f"/dev/fd/{len(self._listener.files) + 10}"
        self._listener.files[path] = output
        return path

    def _nested(self, text: str) -> str:
        return without_files(self.child().script(text)).rstrip("\n") or ANYTHING

    def _redirect_input(self, redirects: Sequence[Node], stdin: str) -> str:
        for word in (self._target(each) for each in redirects if _operator(each) == "<"):
            if word.startswith(HERESTRING):
                stdin = word[1:]
            elif word in self._heredocs:
                stdin, expands = self._heredocs[word]
                if expands and ("$" in stdin or "`" in stdin):
                    stdin = expansion.heredoc(stdin, self._variables, self._nested)
            else:
                path = self._path(word)
                self._listener.touch(Touch(Access.READ, path))
                stdin = self._listener.files.get(os.path.normpath(path), FROM_FILE + path)
        return stdin

    def _redirect_output(self, redirects: Sequence[Node], output: str) -> str:
        """Gives what is left for a pipe."""
        for redirect in redirects:
            if ">" not in (operator := _operator(redirect)):
                continue
            word = self._target(redirect)
            if not word or (operator == ">&" and word.rstrip("-").isdigit()):
                continue
            path, appends = self._path(word), ">>" in operator
            is_stdout = source(redirect.child_by_field_name("descriptor")) in ("", "1")
            empties = is_stdout and not appends and not output.strip()
            if not word.startswith(("/dev/null", "/dev/std", "/dev/tty", "/dev/fd/")):
                access = Access.DELETE if empties else Access.WRITE
                self._listener.touch(Touch(access, path, new=without_files(output) * is_stdout))
            if is_stdout:
                files, path = self._listener.files, os.path.normpath(path)
                files[path], output = files.get(path, "") * appends + output, ""
        return output

    def _target(self, redirect: Node) -> str:
        target = redirect.child_by_field_name("destination")
        return self._expander.text(target) if target else ""

    def _path(self, word: str) -> str:
        return word if word.startswith(UNKNOWN) else os.path.join(self.cwd, word)


def _operator(redirect: Node) -> str:
    return next((child.type for child in redirect.children if not child.is_named), "")


def _bounded(values: list[str]) -> list[str]:
    """The rounds of a loop. Those that are left out could be anything."""
    values = list(dict.fromkeys(values))
    return values[:_MAX_ROUNDS] + [ANYTHING] * (not 0 < len(values) <= _MAX_ROUNDS)
