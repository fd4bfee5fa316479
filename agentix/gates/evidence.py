"""What the runs on record prove about the files as they are now."""

import hashlib
import math
import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from agentix.activity import Snapshot
from agentix.capture import snapshot
from agentix.checks import result as results
from agentix.checks.commands import Sort
from agentix.checks.result import Verdict
from agentix.gates import exclusions, plan, runs, selection, unseen
from agentix.gates.gate import Finding, Judgement
from agentix.gates.installs import Installs
from agentix.gates.plan import Check
from agentix.gates.runs import Known, Run
from agentix.gates.selection import Changed
from agentix.workspace import Workspace

if TYPE_CHECKING:
    from agentix.gates.contracts.standing import Standing

_WORST_FIRST = {Verdict.FAIL: 0, Verdict.UNVERIFIED: 1, Verdict.PASS: 2}
_VERIFY = "Run `agentix verify`."


class Evidence:
    """`unsaved` are runs that could not be stored. The tests that are needed are those of what
    changed since the last whole run, unless the caller has `asked` for another scope.
    """

    def __init__(
        self, workspace: Workspace, *, unsaved: Sequence[Run] = (), asked: Changed | None = None
    ) -> None:
        self.workspace, self._unsaved, self._asked = workspace, list(unsaved), asked

    @cached_property
    def present(self) -> Snapshot:
        return snapshot.take(self.workspace.project)

    @cached_property
    def known(self) -> Known:
        found, new = runs.known(self.workspace), self._unsaved
        ids = {run.id for run in new}
        return found._replace(
            runs=[*(run for run in found.runs if run.id not in ids), *new],
            uncounted=[*(run for run in found.uncounted if run.id not in ids), *new],
        )

    @cached_property
    def checks(self) -> list[Check]:
        return plan.checks(self.workspace)

    @cached_property
    def installs(self) -> Installs:
        return Installs(self.workspace.project.root)

    @cached_property
    def standing(self) -> "Standing":
        from agentix.gates.contracts.standing import Standing

        return Standing(self.workspace, self.known.uncounted)

    def judge(self, sort: Sort) -> Judgement:
        """The worst of the project's checks of this sort."""
        judged = [self._judge(check) for check in self.checks if check.sort is sort]
        if not judged and sort is Sort.TEST:
            reason = "no tests were found. Name their command as `[checks] test` in agentix.toml."
            return Judgement(Verdict.UNVERIFIED, reason)
        if not judged:
            return Judgement(Verdict.SKIP, "none is configured or installed")
        worst = min(judged, key=lambda each: _WORST_FIRST[each.verdict])
        same = [each for each in judged if each.verdict is worst.verdict]
        findings = tuple(finding for each in same for finding in each.findings)
        joint = " " if worst.reason.endswith(".") else "; "
        return worst._replace(reason=joint.join(each.reason for each in same), findings=findings)

    def needed(self, check: Check) -> tuple[str, ...]:
        """The test files that must pass on this subject. Empty means the whole check."""
        if check.sort is not Sort.TEST:
            return ()
        own = [run for run in self.known.runs if check.stands_for(run)]
        changed, earlier = self._asked, [r for r in own if r.subject == self.present.subject]
        base = next((run for run in reversed(own) if self._is_base(check, run)), None)
        if changed is None and base and base.snapshot:
            if unseen.within(self._ignored, base.at, math.inf):
                return ()
            changed = selection.between(self.workspace.project, base.snapshot, self.present)
            earlier = [run for run in own if run.at >= base.at]
        if changed is None or not (changed.compared or changed.whole):
            return ()
        tests = selection.tests_for(self.workspace, changed, earlier)
        part = check.narrowed(sorted({*tests, *self.standing.broken_files()})) if tests else ()
        return () if exclusions.may_leave_out(self.workspace.project, check, part) else part

    def flaw(self, run: Run) -> str:
        """Why a run on this very subject cannot be relied on."""
        if run.doubt:
            return run.doubt
        if run.at <= self.known.gap_at:
            return self.known.gap
        if touched := unseen.within(self._ignored, run.at, math.inf):
            return f"{touched[0]}, which git ignores, has changed since"
        if not run.check and (written := unseen.within(self._times, run.started_at, run.at)):
            return f"{written[0]} was written while it ran"
        if not run.check and (missed := self._not_rebuilt(run)):
            return f"{missed} looks older than the last build, and may not have been compiled"
        if elsewhere := self._other_copy(run):
            return elsewhere
        if run.result.runner == "mocha" and run.result.verdict is Verdict.PASS and self._focused:
            return f"{self._focused[0]} has a `.only`, which leaves the other tests out"
        if run.output:
            sql = "SELECT content FROM evidence WHERE id = ?"
            content = self.workspace.store.value(sql, run.output)
            if content is None or hashlib.sha256(content.encode()).hexdigest() != run.output:
                return "its output as stored was altered, or has expired"
        return ""

    def _other_copy(self, run: Run) -> str:
        endings = plan.ENDINGS.get(run.result.runner, ())
        if ".py" in endings and not run.check:  # `verify` puts the worktree's own first.
            return self.installs.python_doubt(run.command, run.result.scope.folder)
        return self.installs.node_doubt if ".js" in endings else ""

    def _not_rebuilt(self, run: Run) -> str:
        if not (ending := unseen.BUILT_BY_TIME.get(run.result.runner)):
            return ""
        builds = [each.at for each in self.known.runs if each.result.runner == run.result.runner]
        for path, (claimed, true) in self._backdated.items():
            if path.endswith(ending) and any(claimed < at < true < run.at for at in builds):
                return path
        return ""

    def _judge(self, check: Check) -> Judgement:
        own = [run for run in self.known.runs if check.stands_for(run)]
        # A failure without a snapshot may be about these files.
        here = [run for run in own if run.subject in (self.present.subject, "")]
        # One command may hold several runners, and the worst of them has the last word.
        here.sort(key=lambda run: (run.at, -_WORST_FIRST.get(run.result.verdict, 1)))
        red: list[Run] = []
        green: list[Run] = []
        why = "it has not run on these files" if own else "it has not run"
        for run in here:
            result, flaw = run.result, self.flaw(run)
            if result.verdict is Verdict.FAIL and not flaw:
                red, green = [*red, run], []
            elif flaw := flaw or runs.shortfall(result) or _laxer(check, run):
                why = flaw
                if (
                    run.check
                    or result.verdict is Verdict.FAIL
                    or (green and green[-1].at == run.at)
                ):
                    green = []  # The latest attempt casts doubt on those before it.
            else:
                green.append(run)
                red = [each for each in red if not _clears(check, run, each)]
        if red:
            return _failed(red[-1], self.workspace.project.root)
        if green and (proof := self._proof(check, green)):
            return Judgement(Verdict.PASS, proof, evidence=green[-1].output or green[-1].id)
        why = "only a part of what the change needs has passed" if green else why
        advice = "" if here and here[-1].check and not green else f" {_VERIFY}"
        return Judgement(Verdict.UNVERIFIED, f"`{check.command}`: {why}.{advice}")

    def _proof(self, check: Check, green: list[Run]) -> str:
        if whole := [run for run in green if check.is_all_of(run)]:
            return _told(whole[-1])
        targets = {target for run in green for target in _targets(check, run)}
        needed = self.needed(check) if targets else ()
        if needed and all(any(f"{p}/".startswith(f"{t}/") for t in targets) for p in needed):
            files = f"{len(needed)} affected test file" + "s" * (len(needed) > 1)
            return f"{_told(green[-1])}, for {files}"
        return ""

    def _is_base(self, check: Check, run: Run) -> bool:
        """A whole run that left no test's outcome unknown."""
        result = run.result
        sound = result.complete and not (run.doubt or result.doubts) and run.at > self.known.gap_at
        whole = check.is_all_of(run) and not check.left_out_by(run)
        told = result.verdict in (Verdict.PASS, Verdict.FAIL)
        return sound and whole and told and not self._other_copy(run)

    @cached_property
    def _ignored(self) -> dict[str, float]:
        project = self.workspace.project
        return unseen.change_times(project, unseen.ignored_code(project))

    @cached_property
    def _focused(self) -> list[str]:
        return exclusions.focused(self.workspace.project)

    @cached_property
    def _backdated(self) -> dict[str, tuple[float, float]]:
        return unseen.backdated(self.workspace.project)

    @cached_property
    def _times(self) -> dict[str, float]:
        return unseen.file_times(self.workspace.project)


def _laxer(check: Check, run: Run) -> str:
    return f"it ran without `{' '.join(words)}`" if (words := check.left_out_by(run)) else ""


def _clears(check: Check, green: Run, red: Run) -> bool:
    failures = red.result.failures
    named = bool(failures) and red.result.complete
    return check.is_all_of(green) or (
        named and all(green.result.clears(f, red.result) for f in failures)
    )


def _targets(check: Check, run: Run) -> tuple[str, ...]:
    """From the root."""
    targets, filters, folder = run.result.scope
    if run.check or filters or folder != check.folder:
        return run.selected
    return tuple(os.path.join(folder, target) for target in targets)


def _told(run: Run) -> str:
    return results.summary(run.result).replace(f" {run.result.verdict}", "", 1)


def _failed(run: Run, root: str) -> Judgement:
    findings = []
    for failure in run.result.failures:
        path, _, line = failure.place.partition(":")
        name = "" if failure.test == path else f"{failure.test.removeprefix(f'{path}::')}: "
        error = failure.error.partition("\n")[0][:200]
        path = path and os.path.join(run.result.scope.folder, path).removeprefix(f"{root}/")
        findings.append(Finding(f"{name}{error}", path, int(line) if line.isdigit() else 0))
    reason = _told(run) if findings else f"`{run.check or run.command}` failed"
    return Judgement(Verdict.FAIL, reason, tuple(findings), run.output or run.id)
