"""Personal data that a change brings in: addresses, and card, account and identity numbers."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from agentix.gates import kinds
from agentix.gates.change import FileChange
from agentix.gates.gate import Case, Finding, Judgement, found

# Where people name themselves on purpose.
_CREDITS = (
    r"(?i)(?:^|/)(?:authors|contribut|maintainers|codeowners|licen[sc]e|notice|change|security"
    r"|code_of_conduct|\.mailmap|package\.json|pyproject\.toml|cargo\.toml|setup\.|pom\.xml)[^/]*$"
    r"|\.pot?$"
)
_SIGNED = r"(?i)copyright|author|maintainer|translator|-by:|\(c\)"
_NOBODY = (
    r"(?i)^(?:git|no-?reply|info|support|admin|contact|hello|security|sales|help|team|test\w*|user\w*"
    r"|foo|bar|you|me|name|someone|john\W?doe|jane\W?doe)@"
    r"|[@.](?:example|test|invalid|localhost|local|domain|noreply)\b|\.(?:png|jpe?g|svg|webp|js)$"
)
# The numbers that payment providers publish for tests repeat a few digits.
_FEWEST_CARD_DIGITS = 6


class _Kind(NamedTuple):
    name: str
    pattern: str
    is_real: Callable[[str], bool]


def _is_card(text: str) -> bool:
    digits = [int(digit) for digit in reversed(text) if digit.isdigit()]
    total = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return total % 10 == 0 and len(set(digits)) >= _FEWEST_CARD_DIGITS


def _is_iban(text: str) -> bool:
    bare = text.replace(" ", "")
    return int("".join(str(int(sign, 36)) for sign in bare[4:] + bare[:4])) % 97 == 1


_KINDS = (
    _Kind(
        "an email address",
        r"(?<![\w.+:/-])[\w.+-]{2,64}@[a-z][\w-]{1,63}(?:\.[\w-]{1,63}){0,3}\.[a-z]{2,12}\b(?![(:])",
        lambda text: not re.search(_NOBODY, text),
    ),
    _Kind(
        "a card number",
        r"(?<![\w.-])(?:(?:4\d|5[1-5])\d\d(?:[ -]?\d{4}){3}"
        r"|3[47]\d\d[ -]?\d{6}[ -]?\d{5})(?![\w-])",
        _is_card,
    ),
    _Kind("a bank account", r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){3,7}(?: ?\d{1,3})?\b", _is_iban),
    _Kind(
        "a social security number",
        r"(?<![\w-])(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![\w-])",
        lambda text: text != "123-45-6789",
    ),
)


def judge(case: Case) -> Judgement:
    return found(
        finding
        for file in case.change
        if not kinds.is_generated(file.path) and not re.search(_CREDITS, file.path)
        for finding in _personal(file)
    )


def _personal(file: FileChange) -> Iterator[Finding]:
    """One finding for each kind, so that a file of a thousand customers takes one line."""
    lines = [
        (number, line)
        for number, line in file.added.items()
        if ("@" in line or re.search(r"\d{4}", line)) and not re.search(_SIGNED, line)
    ]
    for name, pattern, is_real in _KINDS:
        numbers = [
            number
            for number, line in lines
            if any(
                is_real(text) and text not in file.old_text for text in re.findall(pattern, line)
            )
        ]
        if numbers:
            more = f", as do {len(numbers) - 1} more lines" if len(numbers) > 1 else ""
            yield Finding(f"holds {name}{more}. Use made-up data.", file.path, numbers[0])
