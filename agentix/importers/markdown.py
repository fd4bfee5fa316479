"""Instruction files, such as CLAUDE.md and Cursor's rules, and decision records."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt

from agentix.importers.item import Entries, Item, Skipped, when
from agentix.memory.finding import Kind

_FRONT_MATTER = re.compile(r"\A\s*---\n(.*?)\n---\n", re.DOTALL)
_OURS = re.compile(r"(?s)<!-- agentix begin -->(?:(?!<!-- agentix).)*+<!-- agentix end -->")
_DIRECTIVE = re.compile(
    r"(?i)\b(?:always|never|must|should|do not|don't)\b"
    r"|^\W*(?:use|prefer|avoid|run|keep|no|write)\b"
)
_RETIRED = re.compile(r"(?i)\W*(superseded|deprecated|rejected|obsolete)")
_SHORTEST = 8


class _Block(NamedTuple):
    heading: str
    text: str


def read(name: str, text: str) -> Entries:
    front = _FRONT_MATTER.match(text)
    blocks = list(_blocks(_OURS.sub("", text[front.end() :] if front else text)))
    decided = [
        b.text for b in blocks if re.fullmatch(r"(?i)\W*decision(?: outcome)?\W*", b.heading)
    ]
    if decided:
        yield _decision(name, text, blocks, decided)
        return
    for heading, body in blocks:
        if len(body) >= _SHORTEST and not body.startswith("@"):
            rule = _DIRECTIVE.search(body)
            yield Item(
                Kind.RULE if rule else Kind.NOTE,
                body if rule or not heading else f"{heading}: {body}",
                name,
            )


def _decision(name: str, text: str, blocks: list[_Block], decided: list[str]) -> Item | Skipped:
    stated = re.search(r"(?im)^[^\w\n]*status[^\w\n]*:(.*)", text)
    statuses = [block.text for block in blocks if block.heading.lower() == "status"]
    for status in [*statuses, *([stated[1]] if stated else [])]:
        if retired := _RETIRED.match(status):
            return Skipped(f"{retired[1].lower()} decision record")
    title = re.search(r"(?m)^# +(?:ADR\W*)?(?:\d+\W+)?(.+)", text)
    reasons = [
        block.text for block in blocks if re.match(r"(?i)context|consequences", block.heading)
    ]
    dated = re.search(r"(?im)^[^\w\n]*date\W+(\d{4}-\d\d-\d\d)", text)
    parts = [title[1].strip() if title else name, *decided, *reasons]
    return Item(Kind.DECISION, "\n\n".join(parts), name, at=when(dated and dated[1]))


def _blocks(text: str) -> Iterator[_Block]:
    """Each paragraph and each item of a list. Code stays with the text that introduces it."""
    lines, heading, pending = text.split("\n"), "", ""
    tokens = MarkdownIt().disable("inline").parse(text)
    for position, token in enumerate(tokens):
        is_item = token.type == "list_item_open" and token.level == 1
        is_code = token.type in ("fence", "code_block") and token.level == 0
        if not token.map or not (
            is_item
            or is_code
            or (token.level == 0 and token.type in ("paragraph_open", "heading_open"))
        ):
            continue
        source = "\n".join(line.rstrip() for line in lines[slice(*token.map)]).strip()
        if is_code:
            pending = f"{pending}\n{source}".strip()
            continue
        if pending and not pending.endswith(":"):
            yield _Block(heading, pending)
        if token.type == "heading_open":
            heading, pending = tokens[position + 1].content.strip(), ""
        else:
            # "Never do these:" is part of what each item below it says.
            lead = pending if pending.endswith(":") else ""
            if is_item and lead:
                yield _Block(heading, f"{lead} {_unmarked(source)}")
            else:
                pending = _unmarked(source) if is_item else source
    if pending and not pending.endswith(":"):
        yield _Block(heading, pending)


def _unmarked(item: str) -> str:
    return re.sub(r"\A(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\] )?", "", item)
