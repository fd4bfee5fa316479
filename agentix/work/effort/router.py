"""A task's tier: the greater of its difficulty and its risk."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from agentix import git
from agentix.code.graph import is_under
from agentix.errors import BadInput
from agentix.gates import table
from agentix.gates.change import FileChange
from agentix.gates.gate import Case
from agentix.gates.policy import Level
from agentix.recall.places import named_in
from agentix.work.effort import factors
from agentix.work.effort.factors import Factor
from agentix.work.effort.risk import risk, source
from agentix.work.tier import Tier, higher
from agentix.workspace import Workspace

BUDGETS = {Tier.LOW: 300, Tier.MEDIUM: 700, Tier.HIGH: 1100}  # With the steps, under hosts' limits.
_NEED_A_RUN = ("tests", "types", "lint", "preservation")
_MAX_REASONS = 8
_MAX_PATHS = 50
_MAX_NAMESAKES = 3


class Effort(NamedTuple):
    tier: Tier
    difficulty: Tier
    risk: Tier
    reasons: list[Factor]  # The weightiest of `total_reasons`.
    total_reasons: int
    gates: list[str]
    budget: int  # Tokens for the task's brief.
    paths: list[str]  # The first of `files`.
    files: int


def rate(
    workspace: Workspace, task: str, targets: Sequence[str] = (), *, floor: Factor | None = None
) -> Effort:
    """`targets` are files, folders or `PATH::symbol`. Without any, those that the task names."""
    if not (task.strip() or targets):
        raise BadInput("Say what the task is, or name its files with --path.")
    targets = _files(workspace, task, targets)
    paths = list(dict.fromkeys(target.partition("::")[0] for target in targets))
    hard, risky = list(factors.difficulty(task, paths)), list(risk(workspace, task, targets))
    found = [*risky, *hard]
    if factors.only_prose(paths):
        found.append(Factor(Tier.LOW, "only documents change"))
    if floor and floor.tier.rank > _highest(found).rank:
        found.append(floor)
    ranked = sorted(dict.fromkeys(found), key=lambda factor: -factor.tier.rank)
    redact, tier = workspace.redactor.text, _highest(found)
    as_new = (FileChange(p, None, source(workspace, p).encode()) for p in paths[:_MAX_PATHS])
    case = Case(workspace, change=tuple(as_new))
    return Effort(
        *(tier, _highest(hard), _highest(risky)),
        reasons=[Factor(each.tier, redact(each.reason)) for each in ranked[:_MAX_REASONS]],
        total_reasons=len(ranked),
        gates=[gate.name for gate in gates_for(workspace, paths) if gate.applies(case)],
        budget=BUDGETS[tier],
        paths=[redact(path) for path in paths[:_MAX_PATHS]],
        files=len(paths),
    )


def gates_for(workspace: Workspace, paths: Sequence[str]) -> list[table.Gate]:
    """No tier drops a gate. Documents alone need no run of the tests."""
    spared = _NEED_A_RUN if factors.only_prose(paths) else ()
    return [
        gate
        for gate in table.of(table.Stage.VERIFY)
        if gate.name not in spared and table.level_of(workspace, gate) is not Level.OFF
    ]


def _highest(found: Sequence[Factor]) -> Tier:
    return higher(Tier.LOW, *(factor.tier for factor in found))


def _files(workspace: Workspace, task: str, targets: Sequence[str]) -> list[str]:
    for target in targets:
        if os.path.isabs(target):
            raise BadInput(f"{target} is outside the project.")
    listed = list(git.listed_files(workspace.project.root))
    found = []
    for target in targets:
        is_folder = os.path.isdir(os.path.join(workspace.project.root, target))
        found += [p for p in listed if is_folder and is_under(p, target)] or [target]
    return list(dict.fromkeys(found or _named(task, listed)))


def _named(task: str, listed: list[str]) -> list[str]:
    """By their path or its end. `README` and its like also go without an extension."""
    found = []
    for name in (each.removeprefix("./") for each in named_in(task)):
        namesakes = [name] if name in listed else [p for p in listed if p.endswith(f"/{name}")]
        found += namesakes if len(namesakes) <= _MAX_NAMESAKES else []
    words = {word.strip(".,:;`'\"").upper() for word in task.split()}
    return found + [p for p in listed if factors.is_prose(p) and p.partition(".")[0] in words]
