"""Planting one-line bugs in a real library, and running its real tests."""

import os
import re
import shlex
import subprocess
import sys
from functools import cache
from typing import NamedTuple

PYTHON = f"{shlex.quote(sys.executable)} -B -m"
SLIPS = [
    (r" ===? ", " != "),
    (r" !==? ", " == "),
    (r" >=? ", " < "),
    (r" <=? ", " > "),
    (r" \+ ", " - "),
    (r" - ", " + "),
    (r" \+= ", " -= "),
    (r" -= ", " += "),
    (r" and ", " or "),
    (r" or ", " and "),
    (r" && ", " || "),
    (r" \|\| ", " && "),
    (r"\bif not ", "if "),
    (r"\bif (?=[a-z])(?!not)", "if not "),
    (r"\bif \(!", "if ("),
    (r"\bif \((?=[a-zA-Z])", "if (!"),
    (r" is not ", " is "),
    (r"\bTrue\b", "False"),
    (r"\bFalse\b", "True"),
    (r"\btrue\b", "false"),
    (r"\bfalse\b", "true"),
    (r"(?<=[ (\[=])0\b", "1"),
    (r"(?<=[ (\[=])1\b", "2"),
    (r"\.lower\(", ".upper("),
    (r"\.toLowerCase\(", ".toUpperCase("),
    (r"(?<=[a-z]\.)([a-z]\w{3,})\w(?=\()", r"\1"),  # A misspelt method.
    (r"(?<=return )(\w{2,})\w\b", r"\1"),
    (r"""(?<=['"])([a-z]{3,})[a-z](?=['"])""", r"\1"),
]


class Library(NamedTuple):
    folder: str
    source: str
    command: str


class Bug(NamedTuple):
    line: int
    good: str
    bad: str


def bugs(text, chance):
    """Every slip that fits a line of code, shuffled."""
    found, in_docstring = [], False
    for number, line in enumerate(text.split("\n")):
        quotes = line.count('"""')
        if not (in_docstring or quotes or line.lstrip().startswith(("#", "//", "*", "/*"))):
            slipped = {re.sub(pattern, wrong, line, count=1) for pattern, wrong in SLIPS}
            found += [Bug(number, line, bad) for bad in sorted(slipped - {line})]
        in_docstring ^= quotes % 2 == 1
    return chance.sample(found, len(found))


def with_bugs(text, *planted):
    lines = text.split("\n")
    for bug in planted:
        lines[bug.line] = bug.bad
    return "\n".join(lines)


def shifted(text, comment, chance):
    """With comments at the top, and in front of one statement in three."""
    lines = [f"{comment} A new header."] * chance.randint(1, 9)
    for number, line in enumerate(text.split("\n")):
        opening = re.match(r"( +)(?:if|return|for|const|let|raise|throw|self)\b", line)
        if opening and chance.random() < 1 / 3:
            lines.append(f"{opening[1]}{comment} Note {number}.")
        lines.append(line)
    return "\n".join(lines)


@cache
def run(root, command, _source_text):
    """The exit code and the output. The same text gives the same run, so it is run once."""
    env = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    endless = "ulimit -t 6"  # A slip can make a loop that never ends.
    done = subprocess.run(
        f"{endless}; {command} 2>&1", shell=True, cwd=root, env=env, capture_output=True, text=True
    )
    return done.returncode, done.stdout
