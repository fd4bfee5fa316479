"""The words of a text, the same for the index and for a query."""

import re
import unicodedata

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_CJK}]+|[^\W_{_CJK}]+")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_STOP_WORDS = frozenset(
    "a about after again all also am an and any are as at be been before being both but by can "
    "could did do does down each for from had has have he her his how i if in into is it its just "
    "may me might more most my no not now of on only or other our out over own please s same she "
    "should so some such t than that the their them then there these they this those to too under "
    "up us very was we were what when where which why will with would you".split()
)
# What prompts say whatever their subject. A small memory cannot tell that these are common.
_EVERYDAY_WORDS = frozenset(
    "add ahead broken bug carry change check code commit continue d don done error explain fail "
    "failing fails file files find fine finish fix get go going good great hello help here hi "
    "implement issue keep let lets lgtm like ll look looks m make need new next nice ok okay one "
    "problem proceed project re refactor resume retry right run see show something sounds step "
    "still stop sure test tests thank thanks thing think try update use ve wait want work working "
    "works write wrong yeah yep yes your".split()
)
_MAX_QUERY_CHARACTERS = 3000
_MAX_QUERY_TERMS = 100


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


def indexed(text: str) -> str:
    """One character of a script without spaces can be a word, so the index has those too."""
    return " ".join([*terms(text), *([] if text.isascii() else re.findall(f"[{_CJK}]", text))])


def query_terms(query: str, *, unasked: bool = False) -> list[str]:
    """The distinct words worth looking up. A prompt, which is no query, may have none."""
    words = list(dict.fromkeys(term.lower() for term in terms(query[:_MAX_QUERY_CHARACTERS])))
    telling = [word for word in words if word not in _STOP_WORDS]
    if unasked:
        telling = [word for word in telling if word not in _EVERYDAY_WORDS]
        telling = [] if all(word.isdigit() or len(word) == 1 for word in telling) else telling
    return (telling if telling or unasked else words)[:_MAX_QUERY_TERMS]
