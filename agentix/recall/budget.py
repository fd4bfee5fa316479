"""Counting tokens, and fitting what there is to say into a number of them."""

import os
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from agentix import files
from agentix.errors import Refused
from agentix.project import Project

ACCOUNTS = "budgets"


class Item(NamedTuple):
    """One thing to tell an agent. `at` is when it was learned."""

    id: str
    kind: str
    state: str
    text: str
    at: float | None = None


def tokens(text: str) -> int:
    """An estimate on the high side for English and code; each model counts in its own way."""
    return tokens_in(len(text.encode(errors="replace")))


def tokens_in(size: int) -> int:
    return -(-size * 2 // 7)


def fit(costs: Sequence[int], required: Sequence[bool], room: float) -> list[int]:
    """The positions that fit: the required first, then the rest in order while they last."""
    kept = []
    for wanted in (True, False):
        for position, cost in enumerate(costs):
            if required[position] == wanted and cost <= room:
                kept.append(position)
                room -= cost
    return sorted(kept)


class Account:
    """What a budget still allows. Calls that name the same task draw on the same budget."""

    def __init__(self, project: Project, budget: int | None, task: str | None) -> None:
        self._project = project
        self._name = task and f"{crc32(task.encode(errors='replace')):08x}"
        entries = files.read(project.path("cache", ACCOUNTS, self._name)) if self._name else b""
        self.budget, self.spent = None, 0
        for line in (entries or b"").splitlines():
            limit, cost = map(int, line.split())
            self.budget, self.spent = limit or self.budget, self.spent + cost
        self.budget = budget or self.budget

    @property
    def room(self) -> float:
        return float("inf") if self.budget is None else max(self.budget - self.spent, 0)

    @property
    def remaining(self) -> int | None:
        return None if self.budget is None else int(self.room)

    def spend(self, cost: int) -> None:
        self.spent += cost
        if not self._name:
            return
        try:
            with open(
                os.path.join(self._project.folder("cache", ACCOUNTS), self._name), "a"
            ) as file:
                file.write(f"{self.budget or 0} {cost}\n")
        except OSError as error:
            raise Refused(
                f"A task's budget cannot be counted here ({error.strerror}). "
                "Leave out --task, or use the MCP tool `recall`."
            ) from error
