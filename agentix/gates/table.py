"""The gates. A new one is a module with `judge(case) -> Judgement`, and a line in `GATES`."""

from collections.abc import Callable, Sequence
from enum import Flag, auto
from importlib import import_module
from typing import NamedTuple

from agentix.checks.result import Verdict
from agentix.errors import AgentixError, BadInput
from agentix.gates import policy
from agentix.gates.frontend import scope
from agentix.gates.gate import Case, Finding, Judgement
from agentix.gates.ledger import Entry, Outcome
from agentix.gates.policy import Level
from agentix.workspace import Workspace

MAX_FINDINGS = 20


class Stage(Flag):
    COMMIT = auto()  # On the staged files.
    MESSAGE = auto()  # On them again, once the commit has its message.
    VERIFY = auto()


class Gate(NamedTuple):
    name: str
    judge: str  # `module` or `module:function` in this package, imported when the gate runs.
    stages: Stage
    level: Level  # For an agent's commit, and in `verify`.
    for_people: Level = Level.WARN
    applies: Callable[[Case], bool] = lambda _: True  # Where it does not, it is not even listed.


_STATIC = Stage.COMMIT | Stage.VERIFY
GATES = (
    Gate("tests", "checked:tests", Stage.VERIFY, Level.BLOCK),
    Gate("types", "checked:types", Stage.VERIFY, Level.BLOCK),
    Gate("lint", "checked:lint", Stage.VERIFY, Level.BLOCK),
    Gate("preservation", "contracts.preservation", Stage.VERIFY, Level.BLOCK),
    Gate("secrets", "static.secrets", _STATIC | Stage.MESSAGE, Level.BLOCK, Level.BLOCK),
    Gate("test-removal", "static.test_removal", _STATIC, Level.BLOCK),
    Gate("fix-test", "static.fix_test", Stage.MESSAGE, Level.BLOCK),
    Gate("values", "static.values", _STATIC, Level.BLOCK),
    Gate("personal-data", "static.personal_data", _STATIC, Level.WARN),
    Gate("injection", "static.hidden_text:injection", _STATIC, Level.WARN),
    Gate("invisible", "static.hidden_text:invisible", _STATIC, Level.WARN),
    Gate("access", "static.access", _STATIC, Level.WARN),
    Gate("duplicates", "static.duplicates", _STATIC, Level.WARN),
    Gate("browser", "frontend.baselines", Stage.VERIFY, Level.BLOCK, applies=scope.has_visits),
    Gate("controls", "frontend.controls", _STATIC, Level.BLOCK, applies=scope.is_touched),
    Gate("styles", "frontend.style_history", _STATIC, Level.BLOCK, applies=scope.is_touched),
    Gate("dialogs", "frontend.dialogs", _STATIC, Level.WARN, applies=scope.is_touched),
    Gate("tokens", "frontend.tokens", _STATIC, Level.WARN, applies=scope.is_touched),
)


class GateState(NamedTuple):
    gate: str
    verdict: Verdict
    level: Level  # A failure that rests on minor findings alone is at `warn`.
    reason: str = ""
    findings: tuple[Finding, ...] = ()  # Redacted, and the first few of `total`.
    total: int = 0
    evidence: str = ""

    @property
    def blocks(self) -> bool:
        return self.level is Level.BLOCK and self.verdict is Verdict.FAIL

    @property
    def has_own_reason(self) -> bool:
        """Not one that only repeats the first finding."""
        return not (self.findings and self.reason.startswith(str(self.findings[0])))

    def entry(self, subject: str) -> Entry:
        warned = Outcome.ALLOWED if self.verdict in (Verdict.PASS, Verdict.SKIP) else Outcome.WARNED
        outcome = Outcome.BLOCKED if self.blocks else warned
        return Entry(self.gate, self.verdict, subject, self.reason, self.evidence, outcome=outcome)


def named(name: str) -> Gate:
    for gate in GATES:
        if gate.name == name:
            return gate
    raise BadInput(f"There is no gate {name}. The gates are {', '.join(g.name for g in GATES)}.")


def of(stage: Stage) -> list[Gate]:
    return [gate for gate in GATES if stage in gate.stages]


def judge(
    case: Case, gates: Sequence[Gate], *, person: bool = False, limit: int = MAX_FINDINGS
) -> list[GateState]:
    """A gate that crashes gives `ERROR`, and the others still run."""
    return [
        _state(case, gate, level_of(case.workspace, gate, person=person), limit)
        for gate in gates
        if len(gates) == 1 or gate.applies(case)
    ]


def overall(states: list[GateState]) -> tuple[Verdict, str]:
    """With its reason. What only warns decides nothing, but no level makes a pass without tests."""
    deciding = [state for state in states if state.level is Level.BLOCK]
    for verdict in (Verdict.FAIL, Verdict.ERROR, Verdict.UNVERIFIED):
        if state := next((each for each in deciding if each.verdict is verdict), None):
            return verdict, f"{state.gate}: {state.reason}"
    tests = next(state for state in states if state.gate == "tests")
    passed = tests.verdict is Verdict.PASS
    return Verdict.PASS if passed else Verdict.UNVERIFIED, f"tests: {tests.reason}"


def level_of(workspace: Workspace, gate: Gate, *, person: bool = False) -> Level:
    default = gate.for_people if person else gate.level
    return policy.level(workspace, gate.name, default, person=person)


def _state(case: Case, gate: Gate, level: Level, limit: int) -> GateState:
    if level is Level.OFF:
        return GateState(gate.name, Verdict.SKIP, level, "it is switched off")
    module, _, function = gate.judge.partition(":")
    try:
        judged: Judgement = getattr(import_module(f"agentix.gates.{module}"), function or "judge")(
            case
        )
    except AgentixError as error:
        judged = Judgement(Verdict.ERROR, str(error))
    except Exception as error:
        judged = Judgement(Verdict.ERROR, f"{type(error).__name__}: {error}")
    verdict, reason, findings, evidence = judged
    if findings and all(finding.minor for finding in findings):
        level = Level.WARN
    redact = case.workspace.redactor.text
    shown = tuple(
        each._replace(message=redact(each.message), path=redact(each.path))
        for each in findings[:limit]
    )
    return GateState(
        gate.name, verdict, level, redact(reason), shown, len(findings), redact(evidence)
    )
