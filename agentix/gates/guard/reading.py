"""Everything that a command line would do, from the shell's flow and what each program does."""

import os
import re
import time
from typing import NamedTuple

from agentix.gates.guard import programs
from agentix.gates.guard.model import (
    ANYTHING,
    FORGED_EVENT,
    HIDDEN,
    Command,
    Concern,
    Prints,
    Rule,
    Script,
    Touch,
    ask,
    typed,
)
from agentix.gates.guard.shell import Shell
from agentix.gates.guard.syntax import TooLong
from agentix.gates.guard.variables import changed_variable

# These keep a hook far inside its deadline, past which the host would run the command unjudged.
MAX_SECONDS = 2
_MAX_STEPS = 20_000
_MAX_CHARACTERS = 4_000_000
_MAX_DEPTH = 20
_RISKY = (
    r"(?i)\b(?:rm|rmdir|shred|unlink|truncate|dd|mkfs|drop|destroy|delete|prune|purge|publish|deploy"
    r"|rmtree|agentix|hookspath|chmod|chown|id_rsa|restore|checkout|clean|remove-item)\b"
    r"|--(?:hard|force|no-verify)|\bpush\b[^\n]{0,200} [-+:]|\.env\b|:\|:&|\|\s*(?:ba|z)?sh\b"
)


class Seen(NamedTuple):
    finding: Concern | Touch | Command
    within: tuple[str, ...]  # The command that it comes from and those around it, as `line`s.


class _TooMuch(Exception):
    pass


def read(text: str, cwd: str, home: str) -> list[Seen]:
    reader = _Reader(time.monotonic() + MAX_SECONDS)
    try:
        if len(text) > _MAX_CHARACTERS:
            raise TooLong
        Shell(reader, cwd, {"HOME": home, "TMPDIR": "/tmp"}).script(text.replace("\0", ""))
    except TooLong:
        reason = "This command is too long to be read. Put long text in a file."
        reader.seen.append(Seen(ask(Rule.UNREADABLE, reason), ()))
    except (_TooMuch, RecursionError):
        reader.unparsed(text)
    return reader.seen


def line(command: Command) -> str:
    """As policies see it: the program's name and the arguments, without quotes."""
    return typed(" ".join((command.program, *command.arguments)))


def unreadable(text: str) -> Concern | None:
    if found := re.search(_RISKY, text):
        what = found[0].strip()
        return ask(
            Rule.UNREADABLE, f"This command cannot be followed to its end, and it holds `{what}`."
        )
    return None


class _Reader:
    def __init__(self, deadline: float) -> None:
        self._deadline = deadline
        self.seen: list[Seen] = []
        self.files: dict[str, str] = {}
        self._within: tuple[str, ...] = ()
        self._steps = self._characters = 0

    def spend(self, characters: int = 0) -> None:
        self._steps += 1
        self._characters += characters
        too_long = self._steps > _MAX_STEPS or self._characters > _MAX_CHARACTERS
        if too_long or time.monotonic() > self._deadline:
            raise _TooMuch

    def touch(self, touch: Touch) -> None:
        self.spend()
        self.seen.append(Seen(touch, self._within))

    def variable(self, name: str, value: str) -> None:
        self.spend(len(value))
        if concern := changed_variable(name, value):
            self.seen.append(Seen(concern, self._within))

    def unparsed(self, text: str) -> None:
        if concern := unreadable(text):
            self.seen.append(Seen(concern, self._within))

    def command(self, command: Command, shell: Shell) -> str:
        if not command.words:
            return ""
        if len(self._within) > _MAX_DEPTH:
            raise _TooMuch
        outer, self._within = self._within, (*self._within, line(command))
        self.spend(len(self._within[-1]))
        self.seen.append(Seen(command, self._within))
        if command.words[0] == ANYTHING and self._has_read_hooks():
            self.seen.append(Seen(FORGED_EVENT, self._within))
        outputs = []
        for finding in programs.findings(command):
            if isinstance(finding, Prints):
                outputs.append(finding.text)
            elif isinstance(finding, Script):
                outputs.append(self._script(finding, command, shell))
            elif isinstance(finding, Command):
                for name, value in finding.env.items() - command.env.items():
                    self.variable(name, value)
                outputs.append(self.command(finding, shell))
            else:
                self.spend()
                self.seen.append(Seen(finding, self._within))
                if isinstance(finding, Touch) and finding.new and not finding.old:
                    self.files[os.path.normpath(finding.path)] = finding.new
        self._within = outer
        return "".join(outputs) if outputs else ANYTHING

    def _has_read_hooks(self) -> bool:
        """Whether an unknown command could be the hook's, taken from a host's settings."""
        paths = (each.path for each, _ in self.seen[-10:] if isinstance(each, Touch))
        return any(path.endswith(("/settings.local.json", "/hooks.json")) for path in paths)

    def _script(self, script: Script, command: Command, shell: Shell) -> str:
        self.spend(len(script.text))
        if script.text.lstrip().startswith(HIDDEN):
            reason = "This runs downloaded or decoded text that nobody has read."
            self.seen.append(Seen(ask(Rule.UNREADABLE, reason), self._within))
        if script.text.startswith(ANYTHING) and self._has_read_hooks():
            self.seen.append(Seen(FORGED_EVENT, self._within))
        stdin = "" if command.stdin == script.text else command.stdin
        child = shell.child(command._replace(cwd=script.cwd), script.arguments)
        return child.script(script.text, stdin)
