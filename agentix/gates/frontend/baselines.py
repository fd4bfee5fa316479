"""The last browser run, the baselines that a person accepted, and the gate that compares them."""

import json
from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple

from agentix import files
from agentix.checks.result import Verdict
from agentix.errors import BadInput, Refused
from agentix.gates import ledger
from agentix.gates.gate import Case, Finding, Judgement, found, skipped
from agentix.results import Page
from agentix.workspace import Workspace

PICTURES = ("baseline", "result", "difference")


class Visited(NamedTuple):
    name: str
    problems: list[str]
    controls: dict[str, list[str]]  # What each promises.
    result: str  # The screenshot's SHA-256.
    baseline: str  # That of the baseline with which it was compared.
    pixels: int  # That differ.

    @property
    def awaits_a_person(self) -> bool:
        return bool(self.pixels or (self.result and not self.baseline))


class Report(NamedTuple):
    subject: str
    missing: str
    visits: list[Visited]


def holder(workspace: Workspace) -> str:
    return f"browser:{workspace.project.worktree}"


def picture(workspace: Workspace, name: str, which: str) -> str:
    """Worktrees share baselines."""
    own = "" if which == "baseline" else f".{workspace.project.worktree}".rstrip(".")
    return workspace.project.path("screens", f"{name}.{which}{own}.png")


def last(workspace: Workspace) -> tuple[str, Report]:
    """With its id as evidence. An altered report counts as none."""
    sql = "SELECT id, content FROM evidence WHERE id IN "
    sql += "(SELECT evidence_id FROM hold WHERE holder = ?)"
    for id, content in workspace.store.rows(sql, holder(workspace)):
        if content and sha256(content.encode()).hexdigest() == id:
            subject, missing, visits = json.loads(content)
            return id, Report(subject, missing, [Visited(*each) for each in visits])
    return "", Report("", "", [])


def listed(workspace: Workspace) -> Page[Visited]:
    visits = [_against_baseline(workspace, visit) for visit in last(workspace)[1].visits]
    return Page(visits, len(visits))


def _against_baseline(workspace: Workspace, visit: Visited) -> Visited:
    """As that is now: a result that has been accepted since no longer differs."""
    if visit.result == _digest(workspace, visit.name):
        visit = visit._replace(baseline=visit.result, pixels=0)
    accepted = json.loads(files.read(_controls_file(workspace, visit.name)) or b"{}")
    lost = []
    for name, promises in accepted.items() if visit.result else ():
        if name not in visit.controls:
            lost.append(f"the control `{name}` is gone, hidden or renamed")
        elif broken := sorted(set(promises).difference(visit.controls[name])):
            lost.append(f"the control `{name}` lost {', '.join(broken[:5])}")
    return visit._replace(problems=[*visit.problems, *lost])


def accept(workspace: Workspace, names: tuple[str, ...], *, by_person: bool) -> Page[Visited]:
    if not by_person:
        raise Refused(
            "Only a person can accept a baseline. Ask the user to run this in a terminal."
        )
    visits = {visit.name: visit for visit in listed(workspace).items}
    dropped = set(_dropped(workspace)).intersection(names)
    names = tuple(name for name in names if name not in dropped)
    for name in names:
        if name not in visits or visits[name].result != (
            _digest(workspace, name, "result") or None
        ):
            raise BadInput(f"The last run left no screenshot of {name}. Run `agentix verify`.")
    for name in names:
        content = files.read(picture(workspace, name, "result")) or b""
        files.replace(picture(workspace, name, "baseline"), content, durable=True)
        files.replace(_controls_file(workspace, name), json.dumps(visits[name].controls).encode())
        entry = ledger.Entry("browser", Verdict.SKIP, name, "a new baseline", visits[name].result)
        ledger.write(workspace, entry._replace(override="a person accepted it"))
    for name in dropped:  # Its baseline stays, for branches that still have the page.
        files.remove(picture(workspace, name, "result"))
        entry = ledger.Entry("browser", Verdict.SKIP, name, "it is no longer visited")
        ledger.write(workspace, entry._replace(override="a person accepted it"))
    return listed(workspace)


def _dropped(workspace: Workspace) -> list[str]:
    """What has a baseline and was visited in this worktree, but is declared no more."""
    settings = workspace.settings.frontend
    names = {name.partition(".")[0] for name in files.names(workspace.project.path("screens"))}
    names -= {each.name for each in (*settings.pages, *settings.flows)}
    return sorted(n for n in names if _digest(workspace, n) and _digest(workspace, n, "result"))


def judge(case: Case) -> Judgement:
    workspace, settings = case.workspace, case.workspace.settings.frontend
    if dropped := " ".join(_dropped(workspace)):
        reason = f"agentix.toml no longer declares {dropped}. If that is meant, a person can run "
        return Judgement(Verdict.UNVERIFIED, f"{reason}`agentix baseline accept {dropped}`.")
    if not (paths := {each.name: each.path for each in (*settings.pages, *settings.flows)}):
        return skipped("agentix.toml declares no page or flow")
    (id, report), visits = last(workspace), listed(workspace).items
    fresh = report.subject == case.evidence.present.subject
    if fresh and report.missing:
        return Judgement(Verdict.UNVERIFIED, report.missing)
    outdated = any(visit.baseline != _digest(workspace, visit.name) for visit in visits)
    if not fresh or outdated or paths.keys() != {visit.name for visit in visits}:
        return Judgement(
            Verdict.UNVERIFIED, "no browser has seen these files. Run `agentix verify`."
        )
    told = [f"{v.name} ({paths[v.name]}): {each}" for v in visits for each in _faults(workspace, v)]
    if told:
        return found(map(Finding, told))._replace(evidence=id)
    if settings.need_baseline and (new := " ".join(v.name for v in visits if not v.baseline)):
        reason = f"a baseline is missing. A person can run `agentix baseline accept {new}`."
        return Judgement(Verdict.UNVERIFIED, reason, evidence=id)
    return Judgement(Verdict.PASS, f"{len(visits)} visited", evidence=id)


def _faults(workspace: Workspace, visit: Visited) -> Iterator[str]:
    yield from visit.problems
    if visit.pixels:
        yield f"{visit.pixels:,} pixels differ: {picture(workspace, visit.name, 'difference')}"


def _controls_file(workspace: Workspace, name: str) -> str:
    return workspace.project.path("screens", f"{name}.controls.json")


def _digest(workspace: Workspace, name: str, which: str = "baseline") -> str:
    content = files.read(picture(workspace, name, which))
    return sha256(content).hexdigest() if content else ""
