"""What the shapes share."""

import re

_SAMPLE = 400


def clip(text: str, limit: int = 240) -> str:
    return text if len(text) <= limit else f"{text[:limit]}…"


def share(pattern: re.Pattern[str], lines: list[str]) -> float:
    """How many of the lines with text match, from a sample over the whole."""
    written = [line for line in lines if line.strip()]
    sample = written[:: len(written) // _SAMPLE + 1]
    return sum(bool(pattern.match(line[:300])) for line in sample) / max(len(sample), 1)
