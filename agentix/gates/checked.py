"""The gates that need a passing run on the present subject. They read runs, and start none."""

from agentix.checks.commands import Sort
from agentix.gates.gate import Case, Judgement


def tests(case: Case) -> Judgement:
    return case.evidence.judge(Sort.TEST)


def types(case: Case) -> Judgement:
    return case.evidence.judge(Sort.TYPES)


def lint(case: Case) -> Judgement:
    return case.evidence.judge(Sort.LINT)
