"""Secrets that can be told by their name: `DB_PASSWORD=...`, `"token": "..."`, `--api-key ...`.

Source code is full of such names, so the value has to look like a value and not like code.
"""

import re

KEYWORDS = ("pass", "pwd", "secret", "token", "key", "credential", "_auth")
NAME = (
    r"passw(?:or)?d|passphrase|_pass\b|_pwd|secret|token|credentials?|_auth\b"
    r"|(?:api|access|secret|private|signing|encryption|master|license|client|auth|app)[_.-]?key"
    r"|(?-i:_KEY)"
)
_PREFIX = r"(?:[bfru]{1,2}|@|Secret\w*\()?"
_STRING = (
    _PREFIX + r"""(?:"{3}[^"\n]+"{3}|'{3}[^'\n]+'{3}|"(?:[^"\\\n]|\\.)+"|'(?:[^'\\\n]|\\.)+'"""
    r"""|"[^"\n]+"|'[^'\n]+'|`[^`\s]+`|\\"[^"\\\n]+\\")"""
)
_QUOTED = rf"({_STRING})"
VALUE = rf"""({_STRING}|[^\s\x00"'`,;&\\]+)"""
_TYPE = r"(?:: *&?(?:str|string|bytes|Secret\w*|Optional\[\w+\])(?: \| \w+|\?)?| string)?"

_PLACEHOLDER = (
    r"(?i)[$%<{\[(]|(?:\*+|x+|\.+|-+|…|none|null|nil|true|false|undefined|yes|no|empty|required"
    r"|optional|string|str|int|bytes|bool|any|redacted|pass|password|passwd|secret|token)$"
    r"|(?:your|my|example|dummy|fake|insert|replace)[_ -][a-z_ -]+$|change_?me$"
)


def pattern(name: str) -> str:
    """Groups: the name's secret word, the rest of the name, the separator, the value."""
    separator = rf"""(\\?["']?\]?{_TYPE}[ \t]*(?:=>|:=|=|:)[ \t]*)"""
    return rf"(?i)({name})([\w-]{{0,32}}){separator}{VALUE}"


def _named(before: str, separator: str, value: str = VALUE) -> str:
    return rf"(?i){before}[\w.-]*?({NAME})([\w-]{{0,32}})({separator}){value}"


_COMPARED = " ".join(
    f"{ending}\0{operator}"
    for ending in ("word", "passwd", "phrase", "secret", "token", "key")
    for operator in ("==", "!=")
)
_GETTERS = r"(?:env|environ\.get|env\.fetch|setdefault|define|[gs]etProperty)\([\"']"
# Other ways to give a name a value, by their keywords. They have the groups of `pattern`.
BINDINGS = {
    "env( environ.get( env.fetch( setdefault( define( etproperty(": _named(
        _GETTERS, r"[\"'](?:, *(?:default=)?|\) or )", _QUOTED
    ),
    "process.env": _named(r"process\.env\.", r" *(?:\|\||\?\?) *", _QUOTED),
    "password( secret( token( apikey( api_key(": _named(r"\.(?:set|with)", r"\(", _QUOTED),
    _COMPARED: _named("", " [=!]==? ", _QUOTED),
    # A bare `key` is mostly a map's or a list's, so only a long encoded value counts.
    "key=\" key=' key\0=\0\" key\0=\0'": (
        r"""(?i)\b(key)()( ?= ?)("[a-z0-9+/=]{24,}"|'[a-z0-9+/=]{24,}')"""
    ),
    ":-": _named(r"\$\{", ":-", r"([^\s}]+)"),
    "password> secret> token> key>": _named("<", ">", r"([^\s<]+)</"),
    "env\0 config\0set configure\0set secret\0set set\0-x set\0-gx": _named(
        r"(?:(?-i:\bENV)|\b(?:config|configure|secret) set|\bset -g?x) +(?:\S+:)?",
        r" +(?:--body |-b )?",
    ),
}
# As Kubernetes and .NET list their settings. The value may be on the next line.
NAME_AND_VALUE = _named(r"""\b(?:name|key)"?[:=] *["']?""", r"""["']?,?\s+"?value"?[:=] *""")
# These words are common, so they count only before a value that looks made up.
HINTED = (
    r"""(?:(?i:\bpwd)["']? ?[:=] ?|\bpass["']?(?:: ?| ?= ?)|\bPASS=|[?&]key=|\brequirepass """
    rf"|(?i:\b(?:password|api key|token|secret) is |\blogin \S+ password )){VALUE}"
)
FLAG = rf"(?i)(?:^|\s)--?[\w-]*(?:{NAME})[= \t]+{VALUE}"
# A shell variable's value runs to the next space, whatever punctuation it has.
VARIABLE = (
    r"(?:PASSW(?:OR)?D|PASSPHRASE|_PASS|_PWD|SECRET|TOKEN|(?:API|ACCESS|SECRET|PRIVATE)_?KEY)="
    r"([^\s\"'`=\\][^\s\"'`\\]*[^\s\"'`,;)&\\])"
)
_EXPRESSION = r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]\w*(?:\.[A-Za-z_]+)+\W*$"


def unquoted(text: str) -> tuple[int, int]:
    """Where a value lies within its quotes, if it has any."""
    found = re.fullmatch(rf"""(?is){_PREFIX}("{{3}}|'{{3}}|\\"|["'`])(.+)\1""", text)
    return found.span(2) if found else (0, len(text))


def is_template(text: str) -> bool:
    """Whether this string literal is filled in when the program runs."""
    return re.match(r"(?i)(?:r?fr?[\"']|`).*\{\w.*\}", text) is not None


def looks_made_up(value: str) -> bool:
    ordinary = re.match(r"(?i)[/~.]|\w:|(?:sha|base|md|utf|argon|pbkdf|uuid|oauth)-?\d", value)
    return len(value) >= 7 and _is_random(value) and not ordinary and not is_expression(value)


def is_placeholder(value: str) -> bool:
    value = value.rstrip(")]}") or value  # As in `f(SECRET_KEY=None)`.
    return re.match(_PLACEHOLDER, value) is not None and not re.match(r"\$\d|\W\w*\d\w*$", value)


def is_expression(value: str) -> bool:
    return re.match(_EXPRESSION, value) is not None


def is_secret(
    word: str, suffix: str, separator: str, value: str, *, quoted: bool, then: str
) -> bool:
    """`then` is the character after the value."""
    if quoted and not suffix and word.lower().startswith("passw") and _is_odd_password(value):
        return True
    if is_placeholder(value) or value.startswith(("=", ":")) or _is_location(value):
        return False
    if not quoted and _is_code(word, separator, value, then):
        return False
    if suffix.strip("_-0123456789").lower() not in ("", "key", "prod", "dev", "test", "live"):
        return len(value) >= 16 and _is_random(value) and not _names_other_thing(suffix)
    if word.lower() in ("_key", "key"):
        return len(value) >= 16 and _is_random(value)
    if word.lower().lstrip("_").startswith(("pass", "pwd")):
        return " " not in value or "=" in separator or "phrase" in word.lower()
    if word.isupper() and separator == "=":
        return len(value) >= 4
    return len(value) >= 8 and " " not in value and (_is_random(value) or "key" in word.lower())


def is_secret_key(key: str, value: str) -> bool:
    """For an entry of structured input. No code can stand there, so the name decides."""
    named = re.search(rf"(?i)(?:{NAME}|authorization|cookie|^pass|^pwd|^auth)$", key)
    return named is not None and bool(value) and not is_placeholder(value)


def _is_odd_password(value: str) -> bool:
    """One that starts as a path or a placeholder does, or has a space, and is made up even so."""
    filled_in = re.match(
        r"\$[{(A-Z_]|%[(s]|\{[{\w]*\}|\{\{|<[\w -]+>|\[redacted|/\w+/|https?:", value
    )
    made_up = re.search(r"[A-Za-z]\d|\d[A-Za-z]", value)
    return bool(made_up) and not filled_in and value.count(" ") <= 3


def _is_location(value: str) -> bool:
    """One base64 key in 64 starts with a slash."""
    encoded = re.fullmatch(r"[A-Za-z0-9+/=]{32,}", value) and sum(map(str.isupper, value)) >= 8
    return value.startswith(("/", "./", "~/", "http:", "https:")) and not encoded


def _is_code(word: str, separator: str, value: str, then: str) -> bool:
    if is_expression(value) or (value in ("b", "r", "f", "u", "rb") and then in ("'", '"')):
        return True
    name = value.rstrip(")]}:")
    if not name.isidentifier():
        return not name or (name.isdigit() and "pass" not in word.lower())
    if word.lower().strip("_") in name.lower() and not re.search(r"\d\d|\d\D", name):
        return True
    if _is_random(name) or (word.isupper() and separator == "="):
        return False
    in_call = name != value or then in (",", ";")
    in_prose = ":" in separator and (then == " " or name[0].isupper())
    return in_call or in_prose or " =" in separator


def _is_random(value: str) -> bool:
    letters = sum(character.isalpha() for character in value)
    if not letters or " " in value:
        return False
    if any(character.isdigit() for character in value):
        return len(value) >= 6
    return len(value) >= 16 and 0.3 < sum(map(str.isupper, value)) / letters < 0.7


def _names_other_thing(suffix: str) -> bool:
    return (
        re.search(r"(?i)(?:id|name|path|file|url|type|hash|at|date|field|ize\w*)$", suffix)
        is not None
    )
