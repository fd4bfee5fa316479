"""The gate that keeps protected tests passing, and in place."""

from agentix.checks.commands import Sort
from agentix.checks.result import Verdict
from agentix.gates.contracts.counting import scope_of
from agentix.gates.contracts.standing import BROKEN, Contract, advice
from agentix.gates.evidence import Evidence
from agentix.gates.gate import Case, Finding, Judgement, found, skipped


def judge(case: Case) -> Judgement:
    evidence = case.evidence
    standing = evidence.standing
    if not standing.protected:
        return skipped("no test is protected yet")
    absent = {row.id for row in standing.absent}
    here = [each for each in standing.protected if each.id not in absent]
    lost = [(each, _ending(evidence, each)) for each in here if each.last in BROKEN]
    lost += [(each, "has vanished") for each in standing.vanished(evidence.present.branch)]
    if lost:
        judged = found(_finding(contract, what) for contract, what in lost)
        return judged._replace(reason=advice([contract for contract, _ in lost]))
    tests = evidence.judge(Sort.TEST)
    if tests.verdict is Verdict.UNVERIFIED:
        return tests
    if unproved := _unproved(evidence, here):
        reason = f"no run shows that {unproved[0].id} passes on these files. Run `agentix verify`."
        return Judgement(Verdict.UNVERIFIED, reason)
    return Judgement(Verdict.PASS, f"{len(here)} protected", evidence=tests.evidence)


def _ending(evidence: Evidence, contract: Contract) -> str:
    if evidence.standing.book.last[contract.id].subject == evidence.present.subject:
        return str(contract.last)
    return f"{contract.last} before the last edit. Run `agentix verify`"


def _finding(contract: Contract, what: str) -> Finding:
    return Finding(f"{contract.id.partition('::')[2]} {what}.", contract.path)


def _unproved(evidence: Evidence, contracts: list[Contract]) -> list[Contract]:
    """Those that a run on this subject should have shown passing, and did not."""
    subject, book = evidence.present.subject, evidence.standing.book
    runs = [r for r in evidence.known.runs if r.subject == subject and r.result.sort is Sort.TEST]
    # Where the project's own command leaves tests out, nothing says which ones it should run.
    scopes = [scope_of(run) for run in runs if not (run.check and run.result.scope.filters)]
    return [
        contract
        for contract in contracts
        if book.rows[contract.id].in_suite
        and not (contract.last and book.last[contract.id].subject == subject)
        and any(holds(contract.id) for holds in scopes)
    ]
