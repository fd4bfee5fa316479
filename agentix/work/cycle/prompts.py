"""What a prompt asks of the cycle."""

import re
from enum import StrEnum
from typing import NamedTuple

from agentix.work.cycle.model import AREAS, Mode

# With `/` or `$`, the user calls the skill by name.
_OPENING = r"(?is)\s*(?:(aa|audit):|[/$]aa(-audit)?(?=\s|$))\s*(.*)"
_MODES = {"explore": Mode.EXPLORE, "sprint": Mode.SPRINT}
_DRY_RUN = r"(?i)^--dry-run(?=\s|$)"
_ITEM = r"(?m)^[ \t]*(?:[-*]|\d+[.)])[ \t]+"


class Control(StrEnum):
    STOP = "stop"
    CONTINUE = "continue"
    HELP = "help"


class Order(NamedTuple):
    mode: Mode | Control
    task: str = ""
    plan: tuple[str, ...] = ()


def parse(prompt: str) -> Order | None:
    """`--dry-run` counts only at the start, as a task may well be about such an option."""
    if not (found := re.match(_OPENING, prompt)):
        return None
    task = found[3].strip()
    if found[2] or (found[1] or "").lower() == "audit":
        return Order(Mode.AUDIT, task, _areas(task))
    if not task or task.lower() in tuple(Control):
        return Order(Control(task.lower() or "help"))
    first, rest = re.split(r"[\s:]+|$", task, maxsplit=1)
    mode = _MODES.get(first.lower(), Mode.TASK)
    task = task if mode is Mode.TASK else rest
    if re.match(_DRY_RUN, task):
        return Order(Mode.DRY_RUN, re.sub(_DRY_RUN, "", task).strip())
    return Order(mode, task, _items(task) if mode is Mode.SPRINT else ())


def _items(text: str) -> tuple[str, ...]:
    """A list, or else lines or parts between semicolons. One word alone names a board."""
    if len(text.split()) <= 1 and ";" not in text:
        return ()
    parts = re.split(_ITEM, text)
    if len(parts) > 1:  # What comes before the list is about each of its items.
        return tuple(f"{part.strip()}\n{parts[0]}".strip() for part in parts[1:] if part.strip())
    return tuple(
        part.strip() for part in re.split(r"\n" if "\n" in text else ";", text) if part.strip()
    )


def _areas(text: str) -> tuple[str, ...]:
    """All, unless the text names nothing but areas: "the payment code" is a scope."""
    words = set(
        re.findall(r"[\w/.]+", re.sub(r"(?<=front|.back)[ -]end", "end", f" {text.lower()}"))
    )
    named = words - {"and"}
    return tuple(area for area in AREAS if area in named or not named or named - AREAS.keys())
