"""Changes that contradict a validated business value."""

from agentix.gates import values
from agentix.gates.gate import Case, Finding, Judgement, found, skipped


def judge(case: Case) -> Judgement:
    if not (validated := values.validated(case.workspace)):
        return skipped("no value is validated")
    return found(
        Finding(each.reason.removeprefix(f"{each.path}:{each.line} "), each.path, each.line)
        for file in case.change
        for each in values.contradictions(validated, file.path, file.old_text, file.new_text)
    )
