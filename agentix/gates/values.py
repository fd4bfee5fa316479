"""Business values, such as `trial_days = 14`, and the changes and prompts that contradict them."""

import math
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentix.workspace import Workspace

_NUMBER = r"-?\d(?:\d|_\d|,\d{3}(?!\d))*(?:\.\d+)?"
_LITERAL = rf"""{_NUMBER}(?:\s*\*\s*{_NUMBER})*|"[^"\n]*"|'[^'\n]*'|[A-Za-z][\w-]*"""
# Only `=` binds a bare word: "Pricing: see below" states no value.
_STATES = r"""`?\s*(?:=+|(?::|\sis|\smust be)(?=\s*["'$€£\d]))\s*[`$€£]?"""
_STATEMENT = rf"([A-Za-z][\w.-]*){_STATES}({_LITERAL})"
_TYPE = r"[:?]*[ \t]*[A-Za-z&][\w.\[\]]*+(?:<\w+>)?(?: ?\| ?\w+)*[ \t]*"
_BINDS = rf"""["'`\]]*[ \t]*(?:{_TYPE}=(?![=>])|:[-=]|=>|=(?!=)|:|\?\?|\|\|)"""
_LOOKS_UP = r"""(?:get|env|config|setting)\w{0,20}\(["']"""  # As in getenv("NAME", 30).
_OR_ELSE = r"""["']\s*(?:,\s*(?:default\s*=)?|\)\s*(?:or|\?\?|\|\|))"""
_WRAPS = (
    r"\s*(?:[{(]|[\w.]+\(\s*(?:default|value|days|hours|minutes|seconds)\s*="
    r"|[\w.]*(?:int|float|decimal|field|timedelta|of\w+|useState|ref)\()?\s*"
)
# A comment, or the colon that ends a condition.
_NO_BINDING = (
    r"(?:^|\s)(?:#(?!define)|//|--\s|/\*)|^\s*\*\s|^\s*(?:if|elif|for|while|case)\b[^:{]*$"
)
_ENDS = r"[lLfFuU]?(?![\w.(\[-]|[ \t]*(?:[-+*%]|/(?![/*>])))"  # Else it is part of a calculation.
# Tests try other values on purpose, and a changelog tells of earlier ones.
_EXEMPT = (
    r"(?i)(?:^|/)(?:tests?|specs?|__tests__|fixtures|testdata)/|(?:^|/)(?:test_|conftest|changelog)"
    r"|[._](?:test|spec)\.\w+$|\.lock$"
)
_CONFIGURATION = (".yml", ".yaml", ".ini", ".cfg", ".conf", ".properties", ".sh", ".example")
_MAX_QUOTE = 300


class Value(NamedTuple):
    id: str
    words: tuple[str, ...]  # Of its name.
    literal: str
    text: str  # The rule, as it was validated.

    @property
    def quote(self) -> str:
        return f'"{" ".join(self.text.split())[:_MAX_QUOTE]}" (memory {self.id})'


class Contradiction(NamedTuple):
    value: Value
    path: str
    line: int
    found: str

    @property
    def reason(self) -> str:
        return (
            f"{self.path}:{self.line} sets {'_'.join(self.value.words)} to {self.found}, against "
            f"the validated value {self.value.quote}. If the value has changed, a person can say "
            "so with `agentix memory supersede`."
        )


def validated(workspace: Workspace) -> list[Value]:
    """Suspect ones too: the very change that contradicts a value would break its anchor."""
    rows = workspace.store.rows(
        "SELECT id, text FROM node WHERE kind = 'value' AND state = 'validated' "
        "AND quarantine = '' AND (expires_at IS NULL OR expires_at > ?) ORDER BY id",
        time.time(),
    )
    return [value for id, text in rows for value in stated(id, text)]


def stated(id: str, text: str) -> list[Value]:
    """The `name = literal` pairs in a node's text. A name with spaces must start its line."""
    spaced = r"(?im)^(?:the )?([a-z]+(?: [a-z]+){1,3}?)(?=\s*=|:\s*\d| is \d)"
    joined = re.sub(spaced, lambda found: found[1].replace(" ", "_"), text[:2000])
    pairs = re.findall(_STATEMENT, joined)
    return [Value(id, _words(name), literal, text) for name, literal in pairs]


def contradictions(values: Sequence[Value], path: str, old: str, new: str) -> list[Contradiction]:
    """Those that `new`, a file's text or part of it, has and `old` had not."""
    if not values or re.search(_EXEMPT, path):
        return []
    before = Counter((each.value, each.found) for each in _in_code(values, path, old))
    added = []
    for each in _in_code(values, path, new):
        before[each.value, each.found] -= 1
        if before[each.value, each.found] < 0:
            added.append(each)
    return added


def contradicted_by_prompt(values: Sequence[Value], prompt: str) -> list[Value]:
    found = []
    for value in values:
        stems = [word.removesuffix("s") for word in value.words]
        if not all(stem in prompt.lower() for stem in stems):
            continue
        becomes = r"(?:[ `]+\w+){0,3}?[ `]*(?:[=:]|\b(?:to|is|be|of|at)\b)\s*[`$€£]?"
        wanted = _NUMBER if _number(value.literal) is not None else _LITERAL
        patterns = [rf"{_spellings(value.words)}{becomes}({wanted})(?![\w.]*\w)"]
        patterns += [rf"{_spellings(value.words)} from \S+ to ({wanted})"]
        if wanted == _NUMBER and len(stems) > 1:  # As in "a 30-day trial".
            patterns.append(rf"(?<![\w.])({_NUMBER})[- ]{stems[-1]}s?\b")
        for sentence in re.split(r"[.!?;](?:\s|$)|\n", prompt):
            if all(stem in sentence.lower() for stem in stems):
                said = [hit for each in patterns for hit in re.findall(each, sentence, re.I)]
                if any(_differs(values, value, each) for each in said):
                    found.append(value)
    return list(dict.fromkeys(found))


def _in_code(values: Sequence[Value], path: str, text: str) -> Iterator[Contradiction]:
    lowered = text.lower()
    for value in values:
        if not all(word in lowered for word in value.words):
            continue
        name = _spellings(value.words)
        setter = rf"set_?{_joined(value.words)}\("
        start = rf"{name}{_BINDS}|{_LOOKS_UP}{name}{_OR_ELSE}|{setter}|#define {name}"
        line, position = 1, 0
        for found in re.finditer(rf"(?i)(?:{start}){_WRAPS}({_LITERAL}){_ENDS}", text):
            literal = found[1]
            if _counts(value, literal, path) and _differs(values, value, literal):
                line, position = line + text.count("\n", position, found.end()), found.end()
                before = text[max(found.start() - 500, 0) : found.start()].rpartition("\n")[2]
                if not re.search(_NO_BINDING, before):
                    yield Contradiction(value, path, line, literal)


def _counts(value: Value, literal: str, path: str) -> bool:
    """Whether it is a constant of the value's own type, and no name, type or message."""
    if _number(value.literal) is not None:
        return _number(literal) is not None
    if _plain(value.literal) in ("true", "false"):
        return _plain(literal) in ("true", "false")
    is_bare = literal[0] not in "\"'"
    return bool(_plain(literal)) and (not is_bare or path.endswith(_CONFIGURATION))


def _differs(values: Sequence[Value], value: Value, literal: str) -> bool:
    """While two validated values disagree, either is let through."""
    known = (each.literal for each in values if each.words == value.words)
    return _plain(literal) not in map(_plain, known)


def _plain(literal: str) -> str:
    number = _number(literal)
    return literal.strip("\"'").lower() if number is None else f"{number:.12g}"


def _number(literal: str) -> float | None:
    factors = [each.strip() for each in literal.strip("\"'").split("*")]
    if not all(re.fullmatch(_NUMBER, each) for each in factors):
        return None
    return math.prod(float(each.replace(",", "")) for each in factors)


def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name))


def _spellings(words: Sequence[str]) -> str:
    """`max_trial_days` is another name, but `DEFAULT_TRIAL_DAYS` and `_trialDays` are not."""
    return rf"(?<![A-Za-z0-9])(?<![A-Za-z0-9][_-])(?:default[_-]?)?{_joined(words)}"


def _joined(words: Sequence[str]) -> str:
    return rf"{'[_ .-]?'.join(words)}(?![\w-])"
