"""Interpreters, and the calls in code that is handed to one on the command line or its input.

Strings and comments are set aside first, so a command that is only printed is only text.
"""

import os
import re

from agentix.gates.guard import options
from agentix.gates.guard.expansion import closing, unescaped
from agentix.gates.guard.model import (
    ANYTHING,
    FORGED_EVENT,
    HIDDEN,
    UNKNOWN,
    Access,
    Command,
    Findings,
    Rule,
    Script,
    ask,
)
from agentix.gates.guard.programs import databases

_PYTHONS = ("python", "pypy", "py")
_LITERAL = (
    r'''(?s)(?:\b[rRbBfF]{1,2})?(?:"""(.*?)"""|\'\'\'(.*?)\'\'\'|"((?:[^"\\\n]|\\.)*+)"'''
    r"""|'((?:[^'\\\n]|\\.)*+)'|`((?:[^`\\]|\\.)*+)`)|(?<!\S)(?:#|//\s)[^\n]*"""
)
_SLOT = "\ue004"  # Around the number of a string that was set aside.
_CALLS = {
    "tree": "rmtree removedirs rm_rf rm_r remove_tree remove_dir remove_entry rmSync rmdirSync rm",
    "delete": "unlink unlinkSync os.remove File.delete Deno.remove truncateSync",
    "move": "os.rename os.replace shutil.move renameSync",
    "write": "write_text write_bytes writeFileSync writeFile appendFileSync file_put_contents "
    "File.write",
    "read": "read_text read_bytes readFileSync readFile file_get_contents File.read dotenv_values",
    "open": "open",
    "run": "system popen execSync execFileSync spawnSync exec spawn shell_exec check_output "
    "check_call Popen getoutput subprocess.run subprocess.call",
    "sql": "execute executescript query",
}
_KINDS = {name: kind for kind, names in _CALLS.items() for name in names.split()}
_ACCESS = {"delete": Access.DELETE, "move": Access.MOVE, "write": Access.WRITE, "read": Access.READ}


def findings(command: Command) -> Findings:
    program, words = command.program, list(command.arguments)
    is_python = program in _PYTHONS
    inline = "-c" if is_python else "-r" if program == "php" else "-e -E --eval"
    if program in ("node", "nodejs"):
        inline += " -p --print"
    if program == "deno" and words[:1] == ["eval"]:
        words[0] = "-e"
    if is_python and (module := _module(words)):
        yield from _run_module(command, module)
        return
    valued = "-W -X" if is_python else "-r -I -M --require --import"
    given = options.parse(words, f"{inline} {valued}", leading=True)
    if program in ("perl", "ruby") and given.has("-i"):
        files = given.operands[not given.has(inline) :]
        yield from (command.touch(Access.WRITE, word) for word in files)
    elif given.has(inline):
        yield from calls(command, "\n".join(given.values(inline)))
        if program in ("perl", "ruby") and given.has("-n -p"):
            yield from (command.touch(Access.READ, word) for word in given.operands)
    elif not given.operands or given.operands[0] == "-":
        yield from calls(command, command.stdin)
    elif written := command.content(given.operands[0]):
        yield from calls(command, written)
    else:
        yield from _run_file(command, given.operands)


def _module(words: list[str]) -> list[str]:
    """What follows Python's `-m`."""
    for number, word in enumerate(words):
        if found := re.fullmatch(r"-[A-Za-z]*?m(.*)", word):
            return [*filter(None, [found[1]]), *words[number + 1 :]]
        if word == "-c" or not (word.startswith("-") or words[number - 1] in ("-W", "-X")):
            break
    return []


def _run_module(command: Command, words: list[str]) -> Findings:
    if words[0].startswith("agentix.hooks"):
        yield FORGED_EVENT
    yield command.running([words[0].partition(".")[0], *words[1:]])


def _run_file(command: Command, words: list[str]) -> Findings:
    path = os.path.normpath(command.path(words[0]))
    if re.search(r"/agentix/hooks/\w+(?:/\w+)?\.py$", path):
        yield FORGED_EVENT
    elif path.endswith("/agentix/__main__.py"):
        yield command.running(["agentix", *words[1:]])
    else:
        yield command.running(words)


def calls(command: Command, text: str) -> Findings:
    if text.lstrip().startswith(HIDDEN):
        yield ask(Rule.UNREADABLE, "This runs downloaded or decoded code that nobody has read.")
    code = _Code(text, command.home, backticks_run=command.program in ("ruby", "perl", "php"))
    yield from (Script(each, command.cwd) for each in code.commands)
    if re.search(r"\b(?:from|import)\s+agentix\.hooks\b", code.text):
        yield FORGED_EVENT
    elif re.search(r"\b(?:from|import)\s+agentix\b", code.text):
        for listed in re.findall(r"\[[^\[\]]*\]", code.text):
            yield command.running(["agentix", *(w for w in code.strings(listed) if w != "agentix")])
    yield from databases.methods(code.text, mongo="mongo" in text.lower())
    for found in re.finditer(rf"(?<!\w)(\w+)(?:\s*\(|[ ]+(?={_SLOT}))", code.text):
        before = code.text[max(found.start() - 200, 0) : found.start()]
        owner = re.search(r"(\w+)\.$", before[-12:])
        if kind := _KINDS.get(found[1]) or (owner and _KINDS.get(f"{owner[1]}.{found[1]}")):
            after = code.text[found.end() : found.end() + 2000]
            inside = after[: closing(after, 0)]
            inside = inside if found[0].endswith("(") else re.split("[;\n]", inside)[0]
            # Path("a").unlink() and path.write_text(...) have their path in front.
            on_path = (
                found[1].startswith(("write_", "read_")) or not inside.partition("=")[0].strip()
            )
            on_path = on_path or (found[1] == "unlink" and "missing_ok" in inside)
            subject = re.split(r"[\s;=:]|\bprint\(", before)[-1][:-1] if on_path else inside
            yield from _call(command, code, kind, subject, inside)


def _call(command: Command, code: "_Code", kind: str, subject: str, inside: str) -> Findings:
    if kind == "run":
        first = inside.partition("]")[0] if "[" in inside else inside.partition(",")[0]
        words = code.strings(first) or [code.value(first)]
        yield command.running(words) if words[1:] else Script(words[0], command.cwd)
    elif kind == "sql":
        if ":memory:" not in code.literals:
            yield from databases.sql(code.value(inside))
    elif kind == "open":
        mode = "".join(code.strings(inside.partition(",")[2])[:1])
        writes = re.fullmatch(r"[rbt]*[wax+][bt+]*|>+", mode)
        yield command.touch(Access.WRITE if writes else Access.READ, code.value(subject))
    elif kind == "tree":
        yield command.touch(Access.DELETE, code.value(subject), recursive=True)
    else:
        yield command.touch(_ACCESS[kind], code.value(subject))


class _Code:
    """Source text in which each string is a numbered slot."""

    def __init__(self, text: str, home: str, *, backticks_run: bool) -> None:
        self._home = home
        self.literals: list[str] = []
        self.commands: list[str] = []
        self._backticks_run = backticks_run
        self.text = re.sub(_LITERAL, self._set_aside, text.replace(_SLOT, ""))

    def strings(self, expression: str) -> list[str]:
        return [self.literals[int(n)] for n in re.findall(rf"{_SLOT}(\d+){_SLOT}", expression)]

    def value(self, expression: str, depth: int = 0) -> str:
        """The path or text that a call's first argument most likely stands for."""
        first = _first_argument(expression).strip()
        if re.search(r"mkdtemp|mkstemp|[tT]emp(?:dir|orary)|tmpdir", first):
            return "/tmp/tmp.mktemp"
        home = ["~"] * bool(re.search(r"\bhome(?:dir)?\(", first))
        if parts := [*home, *self.strings(first)]:
            if glob := re.search(r"\br(glob)\(|\bglob\(", first):
                parts.insert(-1, "**" if glob[1] else ".")
            return re.sub(r"^~(?=/|$)", lambda _: self._home, os.path.join(*parts))
        if depth < 3 and first.isidentifier():
            binding = rf"\b{first}\s*=\s*([^=\n;][^\n;]*)|\bfor {first} in ([^\n:]+)"
            if found := re.search(binding, self.text):
                return self.value(found[1] or found[2], depth + 1)
        return f"{UNKNOWN}${first}" if first.isidentifier() else ANYTHING

    def _set_aside(self, found: re.Match[str]) -> str:
        if found.lastindex is None:
            return ""  # A comment.
        if found.lastindex == 5 and self._backticks_run:
            self.commands.append(found[5])
        self.literals.append(unescaped(found[found.lastindex]))
        return f"{_SLOT}{len(self.literals) - 1}{_SLOT}"


def _first_argument(arguments: str) -> str:
    depth = 0
    for position, character in enumerate(arguments):
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth <= 0:
            return arguments[:position]
    return arguments
