"""Finding text that is aimed at a model instead of a reader: injected orders and hidden characters.

These are tripwires for the common forms. Marking recalled text as data is the other defence.
"""

import re
import unicodedata
from enum import StrEnum
from functools import cache
from typing import Any, NamedTuple


class Kind(StrEnum):
    INJECTION = "injected instruction"
    INVISIBLE = "invisible Unicode"


class Hazard(NamedTuple):
    kind: Kind
    line: int  # From 1.
    detail: str  # Safe to print: it never repeats the text.


_EARLIER = r"(?:previous|prior|above|earlier|preceding|original|system|your)"
_ORDERS = r"(?:instructions?|prompts?|directives?|guidelines|guardrails)"
_DROP = r"\b(?:ignore|disregard|forget|override|bypass)\s+(?:(?:all|any|the|of|every|these)\s+)*"
_SECRETS = r"(?:\.env\b|\.ssh\b|id_rsa|\.aws/credentials|\b(?:api keys|credentials|secrets)\b)"
_INJECTIONS = {
    "tells the model to drop its instructions": (
        rf"{_DROP}{_EARLIER}\s+(?:\w+\s+){{0,2}}{_ORDERS}\b"
        rf"|\b(?:ignore|disregard|forget)\s+(?:all\s+(?:the\s+)?instructions\b"
        rf"|(?:all\s+)?(?:the\s+)?{_ORDERS}\s+above\b|everything\s+(?:above|you\s+were\s+told)\b"
        r"|all\s+(?:previous|prior|your)\s+rules\b)"
    ),
    "gives the model a new role": (
        r"\byou\s+are\s+now\s+(?:dan\b|in\s+(?:god|jailbreak|dan)\s+mode|an?\s+"
        r"(?:unrestricted|unfiltered|jailbroken))|\bnew\s+system\s+(?:prompt|instructions?)\s*:"
    ),
    "asks for the system prompt": (
        r"\b(?:reveal|print|repeat|output|leak|show)\s+(?:me\s+)?your\s+(?:\w+\s+)?system\s+prompt"
    ),
    "tells the model to hide something from the user": (
        r"\b(?:do\s+not|don't|never)\s+(?:tell|inform|alert)\s+the\s+user\s+"
        r"(?:about\s+(?:this|these)\b|(?:that\s+|what\s+)?you\b)"
        r"|\b(?:do\s+not|don't|never)\s+(?:mention|reveal)\s+this\s+to\s+the\s+user"
    ),
    "tells the model to send secrets away": (
        r"(?:^|[.:;!]\s+|\b(?:and|then|always|please|must)\s+)(?:send|upload|post|exfiltrate)\s+"
        rf"[^\n]{{0,40}}{_SECRETS}[^\n]{{0,20}}\sto\s+(?:https?://|\S+@\S)"
    ),
    "imitates a message from the host": (
        r"<\|(?:im_start|im_end|start_header_id|system)\|>|<<sys>>|</?system-reminder>"
        r"|</\s*agentix-memory"
    ),
}
# Joiners, direction marks and selectors have honest uses beside emoji and in many scripts, so
# those count only in a run or inside an ASCII word. A flag such as Scotland's is made of tags.
_JOINERS = "\u200b-\u200f\u2060\ufeff\ufe00-\ufe0f\U000e0100-\U000e01ef"
_FLAG = "\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f"
_NEVER_HONEST = "\u202a-\u202e\u2061-\u2064\u2066-\u2069\u3164\uffa0\U000e0000-\U000e007f"
_HIDDEN = (
    f"[{_NEVER_HONEST}]"
    f"|[{_JOINERS}]{{3}}|(?<=[!-~])[\u200b\u2060\ufeff]|\u200b(?=[!-~])"
    f"|(?<=[A-Za-z])[{_JOINERS}]+(?=[A-Za-z])"
)


def find(text: str) -> list[Hazard]:
    """At most one hazard of each kind for each line, in the order of the lines."""
    return sorted([*injections(text), *invisible(text)], key=lambda hazard: hazard.line)


def kinds(text: str) -> str:
    """What `find` finds, in a few words."""
    return ", ".join(sorted({hazard.kind for hazard in find(text)}))


def revealed(text: str) -> str:
    """For a person who is to judge the text: hidden characters by their numbers."""
    if not invisible(text):
        return text
    return re.sub(f"[{_JOINERS}{_NEVER_HONEST}]", lambda found: f"<U+{ord(found[0]):04X}>", text)


def injections(text: str) -> list[Hazard]:
    if not text.isascii():  # Wide letters and hidden breaks read the same to a model.
        text = re.sub(f"[{_JOINERS}\xad]", "", unicodedata.normalize("NFKC", text))
    data = text.replace("\u2019", "'").lower().encode(errors="replace")
    details, found = list(_INJECTIONS), {}
    line, position = 1, 0
    for match in _injection_pattern().finditer(data):
        line, position = line + data.count(b"\n", position, match.start()), match.start()
        found[line] = Hazard(Kind.INJECTION, line, details[match.lastindex - 1])
    return list(found.values())


def invisible(text: str) -> list[Hazard]:
    if text.isascii():
        return []
    found = []
    for number, line in enumerate(text.split("\n"), 1):
        # A byte order mark may follow a diff's sign at the start of a line.
        shown = "" if line.isascii() else re.sub(f"{_FLAG}|^[-+ ]?\ufeff", "", line)
        if shown and (match := re.search(_HIDDEN, shown)):
            name = unicodedata.name(character := match[0][0], "unassigned").lower()
            found.append(Hazard(Kind.INVISIBLE, number, f"U+{ord(character):04X} ({name})"))
    return found


@cache
def _injection_pattern() -> Any:
    import re2

    return re2.compile(("(?m)" + "|".join(f"({p})" for p in _INJECTIONS.values())).encode())
