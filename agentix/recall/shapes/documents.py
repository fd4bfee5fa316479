"""Documents: every heading, how each section begins, and what it warns of."""

import re
from collections.abc import Iterator

from agentix.recall.shapes.lines import clip, share

_PROSE = re.compile(r".*?(?:[^\W\d_]+,? ){5}|.*[\u3002\uff0c]")
_HEADING = re.compile(r"#{1,6} \S")
_UNDERLINE = re.compile(r"([=~^*-])\1{2,}$")
_BINDING = re.compile(r"(?i)\b(?:must|never|always|do not|don't|warning|caution|deprecated)\b")
_SENTENCE_END = re.compile(r"(?<=[.!?]) +(?=[A-Z])|(?<=\u3002)")


def shrink(lines: list[str]) -> str | None:
    if share(_PROSE, lines) < 0.15:
        return None
    told: dict[str, int] = {}
    headings, opening = 0, True
    for number, text, is_heading in _blocks(lines):
        if is_heading:
            told[f"{number}: {clip(text)}"] = number
            headings, opening = headings + 1, True
            continue
        sentences = _SENTENCE_END.split(text)
        for sentence in sentences[:opening] + list(filter(_BINDING.search, sentences)):
            told.setdefault(f"  {clip(sentence, 400)}", number)
        opening = False
    if headings < 2:
        return None  # Without an outline, nothing would tell a reader what to recover.
    title = f"Outline of {len(lines):,} lines: headings by line, first sentences and warnings."
    return "\n".join([title, *told])


def _blocks(lines: list[str]) -> Iterator[tuple[int, str, bool]]:
    """Headings and paragraphs outside code fences, each with the number of its first line."""
    paragraph: list[str] = []
    fenced = False
    for number, line in enumerate([*lines, ""], 1):
        fence = line.lstrip().startswith("```")
        fenced ^= fence
        underlined = len(paragraph) == 1 and bool(_UNDERLINE.match(line))
        heading = not fenced and bool(_HEADING.match(line))
        if line.strip() and not (fence or fenced or heading or _UNDERLINE.match(line)):
            paragraph.append(line.strip())
            continue
        if paragraph:
            yield number - len(paragraph), " ".join(paragraph), underlined
        if heading:
            yield number, line, True
        paragraph = []
