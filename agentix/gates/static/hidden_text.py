"""Text in a change that is aimed at a model, or hidden from a reviewer."""

from collections.abc import Callable, Iterator

from agentix.gates.gate import Case, Finding, Judgement, found
from agentix.privacy import hazards


def injection(case: Case) -> Judgement:
    return found(_added(case, hazards.injections))


def invisible(case: Case) -> Judgement:
    return found(_added(case, hazards.invisible))


def _added(case: Case, find: Callable[[str], list[hazards.Hazard]]) -> Iterator[Finding]:
    for file in case.change:
        for kind, line, detail in find(file.new_text):
            if line in file.added:
                yield Finding(f"{kind}: {detail}", file.path, line)
