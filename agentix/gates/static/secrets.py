"""Secrets that a change brings in.

The redactor hides whatever may be a secret. A gate has to be surer: a provider's token or a
private key blocks anywhere, and a value known only by its name blocks if it looks made to be one.
"""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cache

from agentix.gates import kinds
from agentix.gates.change import MESSAGE, FileChange
from agentix.gates.gate import Case, Finding, Judgement, found
from agentix.gates.policy import secrets_allowed
from agentix.privacy.redactor import Redactor
from agentix.privacy.tokens import SHAPES

# These also stand in public places: in a link to a picture, or as a sample in a guide.
_OFTEN_PUBLIC = frozenset(("jwt", "signed-url"))
_SURE = frozenset(("private-key", *(shape.name for shape in SHAPES))) - _OFTEN_PUBLIC
_MADE_UP = r"(?i)example|x{6}|0{12}|\*{3}|\.{3}|your[_-]|placeholder|redacted"
_SAMPLE = r"(?i)test|dummy|fake|sample|insecure|change|local|(?<![a-z])dev"
_QUOTE = rb"[\"'`][^\n]*\Z"
_LOCAL_HOST = rb"@(?:localhost|127\.|\[::1\]|[\w-]+[:/\s\"']|[\w.-]*\bexample\b)"


def judge(case: Case) -> Judgement:
    redactor, allowed = case.workspace.redactor, secrets_allowed(case.workspace)
    change = case.change
    if case.message is not None:
        change = (FileChange(MESSAGE, None, case.message.encode(errors="replace")), *change)

    @cache
    def before(binary: bool) -> bytes:
        joined = b"\n".join(file.old for file in change if file.old)
        return joined.replace(b"\0", b"") if binary else joined

    return found(
        finding
        for file in change
        if not any(fnmatchcase(file.path, glob) for glob in allowed)
        for finding in _secrets(redactor, file, before)
    )


def _secrets(
    redactor: Redactor, file: FileChange, before: Callable[[bool], bytes]
) -> Iterator[Finding]:
    data = file.new or b""
    binary = b"\0" in data
    if binary:  # In UTF-16, a NUL stands between a token's letters. Elsewhere it ends the token.
        data = b"\n".join((data, data.replace(b"\0", b"")))
    private, seen = file.path in redactor.private_paths, set()
    for start, end, name in redactor.scanner.scan(data):
        value = data[start:end]
        if value in seen or name in ("private", "denied"):
            continue
        text = value.decode("latin-1")
        if name in _SURE:
            blocks = name == "private-key" or not re.search(_MADE_UP, text)
        elif (
            (name == "url-password" and re.match(_LOCAL_HOST, data[end : end + 100]))
            or kinds.is_sample(file.path)
            or not (private or _looks_real(text))
        ):
            continue
        elif kinds.is_code(file.path) and not re.search(_QUOTE, data[max(start - 200, 0) : start]):
            continue  # In a program, what stands outside a string is a name.
        else:
            blocks = private or not (binary or name in _OFTEN_PUBLIC)
        seen.add(value)
        if value not in (file.old or b"") and value not in before(binary):
            what = name.replace("-", " ")
            advice = "Read it from the environment instead." if blocks else "Check that it is fake."
            line = 0 if binary else data.count(b"\n", 0, start) + 1
            yield Finding(f"holds a secret ({what}). {advice}", file.path, line, minor=not blocks)


def _looks_real(value: str) -> bool:
    """Whether it mixes letters and digits as a password or a key does, and no name or phrase."""
    if len(value) < 8 or not value.isascii() or re.search(rf"{_MADE_UP}|\s|\$\{{|\{{\{{", value):
        return False
    if (len(value) < 32 and re.search(_SAMPLE, value)) or "insecure" in value:
        return False
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", value)
    digits = sum(run.isdigit() for run in runs)
    return len(set(value)) >= 7 and (
        digits >= 2 or (len(value) >= 20 and len(runs) * 3 > len(value))
    )
