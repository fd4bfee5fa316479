"""What a gate is given, and what it gives back."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from agentix.checks.result import Verdict
from agentix.gates import change as changes
from agentix.gates.change import Change
from agentix.workspace import Workspace

if TYPE_CHECKING:
    from agentix.gates.evidence import Evidence


class Finding(NamedTuple):
    message: str
    path: str = ""
    line: int = 0
    minor: bool = False  # It only warns, whatever the gate's level.

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.path else self.message


class Judgement(NamedTuple):
    verdict: Verdict
    reason: str = ""
    findings: tuple[Finding, ...] = ()
    evidence: str = ""


class Case:
    """What the gates judge. Each part is read when a gate first asks for it.

    Without a `change`, that is what the working tree holds beyond the commit `since`.
    """

    def __init__(
        self,
        workspace: Workspace,
        *,
        change: Change | None = None,
        since: str = "HEAD",
        message: str | None = None,
        evidence: "Evidence | None" = None,
    ) -> None:
        self.workspace, self.message = workspace, message
        self._change, self._since, self._evidence = change, since, evidence

    @cached_property
    def change(self) -> Change:
        if self._change is None:
            return changes.working(self.workspace.project, self._since)
        return self._change

    @cached_property
    def evidence(self) -> "Evidence":
        from agentix.gates.evidence import Evidence

        return self._evidence or Evidence(self.workspace)


def found(findings: Iterable[Finding]) -> Judgement:
    """The judgement of a gate that passes whatever it has no finding about."""
    listed = tuple(sorted(findings, key=lambda finding: finding.minor))
    if not listed:
        return Judgement(Verdict.PASS)
    more = f" (and {len(listed) - 1} more)" if len(listed) > 1 else ""
    return Judgement(Verdict.FAIL, f"{listed[0]}{more}", listed, listed[0].place)


def skipped(reason: str) -> Judgement:
    return Judgement(Verdict.SKIP, reason)
