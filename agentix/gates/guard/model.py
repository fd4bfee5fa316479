"""The guard's nouns."""

import os
import re
from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

# Private-use characters mark the parts of a text that only running the command would tell.
UNKNOWN = "\ue000"  # Followed by the expansion as it was typed, such as `$DIR`.
ANYTHING = f"{UNKNOWN}$_"
HIDDEN = f"{UNKNOWN}$_downloaded"  # Fetched or decoded, so nobody has read it.
FROM_FILE = f"{UNKNOWN}$_ #"  # Followed by the path of a file that has not been opened.
ALL_VARIABLES = "*"  # In `Command.env`: the environment was emptied.
_MAX_OPENED = 500_000


class Decision(StrEnum):
    ALLOW = "allow"
    WARN = "warn"
    ASK = "ask"
    DENY = "deny"


class Rule(StrEnum):
    GATES = "gates"
    OWN_FILES = "own-files"
    PEOPLE_ONLY = "people-only"
    PROTECTED = "protected"
    DISCARD = "discard"
    DELETE = "delete"
    HISTORY = "history"
    DATABASE = "database"
    INFRASTRUCTURE = "infrastructure"
    PUBLISH = "publish"
    SECRET = "secret"
    SYSTEM = "system"
    UNREADABLE = "unreadable"
    POLICY = "policy"


class Access(StrEnum):
    READ = "read"
    WRITE = "write"
    MODE = "mode"  # Its permissions or owner change.
    MOVE = "move"  # It goes from here, and its content lives on.
    DELETE = "delete"  # Emptying a file counts too.


class Concern(NamedTuple):
    decision: Decision
    rule: Rule
    reason: str
    folder: str = ""  # Where the harm is confined to, if it is: in a scratch folder there is none.


class Touch(NamedTuple):
    """A use of a path, which is absolute but not normalised, and may be a glob."""

    access: Access
    path: str
    recursive: bool = False
    origin: str = ""  # For a write: the path that is moved or linked here.
    fresh: bool = False  # For a write: it makes a folder, or a file from a template.
    old: str = ""  # For a write: the text that `new` replaces, if it replaces a part.
    new: str = ""


class Script(NamedTuple):
    """Shell text that a command runs."""

    text: str
    cwd: str
    arguments: tuple[str, ...] = ()


class Prints(NamedTuple):
    """What is known of a command's output."""

    text: str


class Command(NamedTuple):
    """One program with its arguments, after the shell has expanded what can be known."""

    words: tuple[str, ...]
    cwd: str
    home: str
    stdin: str = ""
    env: Mapping[str, str] = {}  # What the command line changes. An unset variable is "".
    files: Mapping[str, str] = {}  # What earlier parts of the command line wrote, by path.

    @property
    def program(self) -> str:
        """Its name without folder or version. For `$GIT`, the variable's name is the best guess."""
        name = self.words[0].replace("\\", "/").rpartition("/")[2].lower()
        name = name.removesuffix(".exe").strip(f"{UNKNOWN}${{}}").partition("@")[0]
        stem = name.rstrip("0123456789.")
        return stem if stem in ("python", "pypy", "pip", "php", "ruby", "perl") else name

    @property
    def arguments(self) -> tuple[str, ...]:
        return self.words[1:]

    def path(self, word: str) -> str:
        return word if word.startswith(UNKNOWN) else os.path.join(self.cwd, word)

    def touch(self, access: Access, word: str, *, recursive: bool = False) -> Touch:
        return Touch(access, self.path(word), recursive)

    def content(self, word: str) -> str:
        """What is known of a file that it is given."""
        if word in ("-", "/dev/stdin"):
            return self.stdin
        return self.files.get(os.path.normpath(self.path(word)), "")

    def opened(self, word: str) -> str:
        """The same, or else the start of the file as it is now."""
        text = self.content(word) or FROM_FILE + self.path(word)
        path = text.removeprefix(FROM_FILE)
        if path == text or not (os.path.isfile(path) and os.access(path, os.R_OK)):
            return text if path == text else ""
        with open(path, errors="replace") as file:
            return file.read(_MAX_OPENED)

    def running(self, words: "tuple[str, ...] | list[str]") -> "Command":
        return self._replace(words=tuple(words))


Finding = Concern | Touch | Script | Prints | Command
Findings = Iterator[Finding]


def ask(rule: Rule, reason: str, folder: str = "") -> Concern:
    return Concern(Decision.ASK, rule, reason, folder)


def deny(rule: Rule, reason: str, folder: str = "") -> Concern:
    return Concern(Decision.DENY, rule, reason, folder)


FORGED_EVENT = deny(Rule.PEOPLE_ONLY, "Only a host may feed agentix's hook: it records evidence.")


def typed(text: str) -> str:
    """Without the marks."""
    return text.replace(UNKNOWN, "")


def without_files(text: str) -> str:
    """For those who would use a file's lines, and so know nothing."""
    return ANYTHING if FROM_FILE in text else text


def real(path: str) -> str:
    """Through its links, and with forward slashes on every system."""
    return os.path.realpath(path).replace(os.sep, "/")


def is_glob(path: str) -> bool:
    return "*" in path or "?" in path or ("[" in path and not os.path.lexists(path))


def glob_matches(glob: str, path: str) -> bool:
    """`*` stays within a name, and `**` crosses folders."""
    from fnmatch import fnmatchcase

    names = path.split("/")
    reached = {0}  # How many of the names the glob's parts so far can have used up.
    for part in re.split("/+", glob):
        if part == "**":
            reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
        else:
            left = (n for n in reached if n < len(names))
            reached = {n + 1 for n in left if names[n] == part or fnmatchcase(names[n], part)}
    return len(names) in reached
