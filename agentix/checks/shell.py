"""Splitting a command line into its simple commands, well enough to find a check in it.

Every hook asks, so this is one regular expression and no parser. The guard has the real one.
"""

import re
from typing import NamedTuple

PREPARING = ("source", ".", "export")  # These set up the environment of later steps.

_MAX_COMMAND = 100_000
_MAX_SPELLED = 1000
_TOKEN = (
    r"""(?<!\S)#[^\n]*|[\d&]?[<>]+&?[ \t]*[^\s;&|()]*|&&|\|[|&]?|[;&()\n]"""
    r"""|(?:"(?:\\.|[^"\\])*+"|'[^']*+'|\\.|[^\s;&|()<>"'\\])++"""
)
_OPERATORS = frozenset(("&&", "||", "|", "|&", ";", "&", "\n"))
# The options with which a program starts in another folder.
_MOVES = {
    **dict.fromkeys(("env", "go", "make"), ("-C",)),
    "npm": ("--prefix",),
    "pnpm": ("-C", "--dir"),
    "yarn": ("--cwd",),
}
_KEYWORDS = frozenset("{ } if then else elif fi do done while until !".split())


class Step(NamedTuple):
    words: tuple[str, ...]  # Unquoted, without redirections and leading assignments.
    before: str  # The operator that joins it to the step before: "", ";", "&&", "||", "|" or "&".
    target: str = ""  # The file that its standard output goes to.
    variables: tuple[str, ...] = ()  # The leading assignments.
    folder: str = ""  # Where an option such as `go -C` takes this step alone. It is not in `words`.

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2] if self.words else ""

    @property
    def move(self) -> list["Step"]:
        """The `cd` that would do what its own option does."""
        return [Step(("cd", self.folder), "")] if self.folder else []


def steps(command: str) -> list[Step]:
    found: list[Step] = []
    words, variables, before, target = list[str](), list[str](), "", ""
    text = _without_heredocs(command[:_MAX_COMMAND].replace("\\\n", " "))
    for token in [*re.findall(_TOKEN, text), ";"]:
        if token in _OPERATORS or token in ("(", ")"):
            if words:
                found += _unwrapped(Step(tuple(words), before, target, tuple(variables)))
            if words or (token != "\n" and token in _OPERATORS):
                before = {"|&": "|", "\n": ";", "(": ";", ")": ";"}.get(token, token)
            words, variables, target = [], [], ""
        elif token[0] == "#":
            continue
        elif token.lstrip("0123456789&")[:1] in ("<", ">"):
            if token.lstrip("1&")[0] == ">" and ">&" not in token:
                target = token.rpartition(">")[2].strip()
        elif not words and token in _KEYWORDS:
            before = "||" if token in ("!", "if", "elif", "then", "else") else before
        elif not words and "=" in token and token.partition("=")[0].isidentifier():
            variables.append(token)
        else:
            words.append(_unquoted(token))
    return found


def spelled(line: list[Step], number: int) -> str:
    """One step as a command of its own, after those that set its folder and environment."""
    needed = [step for step in line[:number] if step.program in ("cd", *PREPARING)]
    needed = [step for step in needed if step.program != "cd" or step.words[-1][:1] != "/"]
    needed += line[number].move
    parts = (" ".join([*s.variables, *map(quoted, s.words)]) for s in (*needed, line[number]))
    return " && ".join(parts)[:_MAX_SPELLED]


def quoted(word: str) -> str:
    """Variables and patterns are left to the shell, as they most likely were."""
    if word and not re.search(r"""[\s;&|()<>"'\\#]""", word):
        return word
    return "'" + word.replace("'", "'\"'\"'") + "'"


def _unquoted(word: str) -> str:
    if word[0] in "'\"" and word[-1] == word[0]:
        return word[1:-1]
    return word.replace('"', "").replace("'", "")


def _unwrapped(step: Step) -> list[Step]:
    """`bash -c SCRIPT` is the steps of the script, and `go -C FOLDER` is `go` in that folder."""
    words = step.words
    if step.program in ("bash", "sh", "zsh") and len(words) == 3 and words[1] in ("-c", "-lc"):
        inner = [each._replace(target=each.target or step.target) for each in steps(words[2])]
        return [each._replace(before=step.before) for each in inner[:1]] + inner[1:]
    if len(words) > 3 and words[1] in _MOVES.get(step.program, ()):
        start = () if step.program == "env" and "=" not in words[3] else words[:1]
        return [step._replace(words=(*start, *words[3:]), folder=words[2])]
    return [step]


def _without_heredocs(text: str) -> str:
    if "<<" not in text:
        return text
    kept, end = [], None
    for line in text.split("\n"):
        if end is None:
            kept.append(line)
            opening = re.search(r"""(?<!<)<<-?[ \t]*['"\\]?([A-Za-z_]\w*)""", line)
            end = opening[1] if opening else None
        elif line.strip() == end:
            end = None
    return "\n".join(kept)
