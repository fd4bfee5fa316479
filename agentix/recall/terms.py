"""The words of a text, the same for the index and for a query."""

import re
import unicodedata

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_CJK}]+|[^\W_{_CJK}]+")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_STOP_WORDS = frozenset(
    "a an and are as at be but by can do does for from has have how i if in is it its of on or "
    "our so that the this to was we were what when where which why will with you".split()
)
_MAX_QUERY_TERMS = 64


def terms(text: str) -> list[str]:
    """Identifiers also give their parts, and scripts without spaces give pairs of characters."""
    found = []
    for word in _WORD.findall(unicodedata.normalize("NFKC", text)):
        if word.isascii():
            parts = _PART.findall(word) if not word.islower() else []
            found += [word, *parts] if len(parts) > 1 else [word]
        elif re.match(f"[{_CJK}]", word):
            found += [word[n : n + 2] for n in range(max(len(word) - 1, 1))]
        else:
            found.append(word)
    return found


def match_expression(query: str) -> str:
    """Any text as an FTS5 query. Each term is quoted, so none can be an operator."""
    words = list(dict.fromkeys(term.lower() for term in terms(query)))
    telling = [word for word in words if word not in _STOP_WORDS] or words
    return " OR ".join(f'"{word}"' for word in telling[:_MAX_QUERY_TERMS])
