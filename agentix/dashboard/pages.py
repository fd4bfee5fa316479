"""Rendering the pages. Templates escape everything, so stored text stays text."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

import jinja2

from agentix.checks.result import Verdict
from agentix.memory.finding import Kind, State
from agentix.memory.review import Reason
from agentix.queue.claims import TICK_SECONDS
from agentix.queue.job import State as JobState
from agentix.queue.statistics import Tick
from agentix.results import age, duration, iso_time
from agentix.work.board.model import State as TaskState

NAVIGATION = ("overview", "queue", "memory", "review", "graph", "conversations", "gates", "board")
PAGES = (*NAVIGATION, "job", "node", "conversation", "needs", "screens")


def render(page: str, given: Mapping[str, str], **context: Any) -> str:
    def link(to: str = page, **changes: object) -> str:
        """Another page, or this one with some of its parameters changed."""
        values = {**(given if to == page else {}), **changes}
        query = urlencode({name: value for name, value in values.items() if value})
        return f"/{to}?{query}" if query else f"/{to}"

    return _TEMPLATES.get_template(f"{page}.html").render(
        page=page, given=given, link=link, **context
    )


def _per_second(ticks: Sequence[Tick]) -> list[float]:
    """The last ten minutes, with the idle ticks that the store leaves out."""
    done = {tick.at: tick.completed for tick in ticks}
    now = time.time() // TICK_SECONDS * TICK_SECONDS
    return [done.get(now - back * TICK_SECONDS, 0) / TICK_SECONDS for back in reversed(range(60))]


_FILTERS: dict[str, Callable[..., Any]] = {
    "age": age,
    "duration": duration,
    "iso": iso_time,
    "zip": zip,
    "per_second": _per_second,
    "number": lambda value: "unknown" if value is None else f"{value:,}",
}
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(os.path.join(os.path.dirname(__file__), "templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(_FILTERS)
_TEMPLATES.globals.update(
    NAVIGATION=NAVIGATION,
    Kind=Kind,
    State=State,
    JobState=JobState,
    TaskState=TaskState,
    Reason=Reason,
    Verdict=Verdict,
    now=time.time,
)
