"""A colour or a size is typed by hand where a design token has that value."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from agentix.code import web
from agentix.gates.change import FileChange
from agentix.gates.frontend import scope
from agentix.gates.gate import Case, Finding, Judgement, found

_LITERAL = r"#[0-9a-fA-F]{3,8}\b|(?:rgb|hsl)a?\([\d\s.,%/]+\)|(?<![\w.#-])\d*\.?\d+(?:px|rem)\b"
_DEFINITION = r"(?:(?<![\w-])(--[\w-]+)|^(\$[\w-]+))\s*:\s*([^;}]+)"
_SHARED_FILE = r"(?i)theme|token|variable|vars|palette|colou?rs"
# 8px of padding is not the 8px of a corner: a property, and the words of its tokens' names.
_SIZE_ROLES = (
    (r"radius$", r"radius|round"),
    (r"^font-size$", r"font|text"),
    (r"^(?:margin|padding)|gap$", r"spac|gap|gutter"),
)
_COLOUR_ROLES = (
    (r"^background", r"\bbg\b|background|surface"),
    (r"^color$", r"text|\bfg\b|foreground"),
    (r"^(?:border|outline)", r"border|outline"),
    (r"shadow$", r"shadow"),
)


class Typed(NamedTuple):
    path: str
    line: int
    property: str
    literal: str


def judge(case: Case) -> Judgement:
    files = scope.changed(case, (*web.STYLES, *web.HTML, *web.JSX))
    written = {file: literals for file in files if (literals := _literals(file))}
    tokens = _tokens(case) if written else {}
    typed = [
        each for file in written if written[file] & tokens.keys() for each in _newly_typed(file)
    ]
    return found(
        Finding(f"{each.property}: {each.literal} is the value of {name}.", each.path, each.line)
        for each in typed
        if (name := _fitting(each, tokens.get(_plain(each.literal), [])))
    )


def _literals(file: FileChange) -> set[str]:
    """Those of the added lines. Only a file where a token has one of them is worth parsing."""
    if not (file.path.endswith(web.STYLES) or "style" in file.new_text):
        return set()
    added = "\n".join(
        line for line in file.added.values() if ":" in line or ";" in line or "," in line
    )
    return set(map(_plain, re.findall(_LITERAL, added))) if added else set()


def _newly_typed(file: FileChange) -> Iterator[Typed]:
    """Not those that only moved, or whose rule was reformatted."""
    before = Counter(each[2:] for each in _typed(file.old_path, file.old_text))
    now = _typed(file.path, file.new_text)
    for each in sorted(now, key=lambda each: each.line in file.added):
        before[each[2:]] -= 1
        if before[each[2:]] < 0:
            yield each


def _typed(path: str, text: str) -> list[Typed]:
    from agentix.code.web.styles import declarations

    return list(
        dict.fromkeys(
            Typed(path, each.line, each.property, literal)
            for each in declarations(path, text)
            if not each.property.startswith(("--", "$"))
            for literal in re.findall(_LITERAL, re.sub(r"(?:var|url)\(.*\)", "", each.value))
        )
    )


def _tokens(case: Case) -> dict[str, list[tuple[str, str]]]:
    """By value, each with the one file that can use it, if it is not shared.

    A token that themes give several values is left out: using it would change the look.
    """
    lines = scope.lines_with(case, ("--", "$", ":root"), (*web.STYLES, *web.HTML))
    rooted = {path for path, text in lines if ":root" in text and path.endswith(web.STYLES)}
    values, homes = defaultdict(set), {}
    for path, text in lines:
        for custom, sass, value in re.findall(_DEFINITION, text):
            values[name := custom or sass].add(_plain(value.replace("!default", "")))
            homes[name] = "" if path in rooted or re.search(_SHARED_FILE, path) else path
    tokens = defaultdict(list)
    for name, (value, *others) in values.items():
        if not others:
            tokens[value].append((name, homes[name]))
    return tokens


def _fitting(typed: Typed, tokens: list[tuple[str, str]]) -> str:
    is_colour = typed.literal[0] in "#rh"
    roles = _COLOUR_ROLES if is_colour else _SIZE_ROLES
    for name, home in sorted(tokens, key=lambda token: (token[0][0] == "$", len(token[0]))):
        meant_for = [properties for properties, words in roles if re.search(words, name)]
        fits = any(re.search(each, typed.property) for each in meant_for)
        usable = home in ("", typed.path) and (name[0] != "$" or typed.path.endswith(".scss"))
        if usable and (fits or (is_colour and not meant_for)):
            return name
    return ""


def _plain(value: str) -> str:
    """One spelling for `#FFF`, `#ffffff` and `rgb(255, 255, 255)`, and for `.5rem` and `0.5rem`."""
    value = value.strip().lower()
    if re.fullmatch(r"#[0-9a-f]{3,4}", value):
        return "#" + "".join(digit * 2 for digit in value[1:])
    if rgb := re.fullmatch(r"rgb\(\s*(\d+)[\s,]+(\d+)[\s,]+(\d+)\s*\)", value):
        return "#" + "".join(f"{int(part):02x}" for part in rgb.groups())
    return re.sub(r"(?<!\d)0\.", ".", re.sub(r"[\s,]+", " ", value))
