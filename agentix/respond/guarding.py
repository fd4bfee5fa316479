"""The guard and the business values, before a tool runs or a prompt is answered."""

import os
from typing import TYPE_CHECKING

from agentix import files
from agentix.activity import Activity, Type, headline
from agentix.errors import AgentixError
from agentix.hosts.contract import Answer
from agentix.respond.event import Advice, Advisers, Event
from agentix.respond.tasks import save_first

if TYPE_CHECKING:
    from agentix.gates.guard.judging import Effect, Judgement

_VALUES_QUOTED = 3


def guard(event: Event) -> Advice | None:
    call = event.raw
    if not (call.command or call.path or call.arguments):
        return None
    from agentix.gates.guard import judging
    from agentix.gates.guard.model import Decision

    judgement = judging.judge(event.workspace, call, event.environment.get("HOME", ""))
    if judgement.decision is Decision.ALLOW and not judgement.warnings:
        return None
    told = f"agentix: {event.workspace.redactor.text(judgement.reason)}"
    warnings = "\n".join(f"agentix: {each}" for each in judgement.warnings)
    if judgement.decision is Decision.ASK:
        return _ask(event, judgement, told, warnings)
    if judgement.decision is Decision.DENY:
        return Advice(Answer(deny=told), (_record(event, judgement, "blocked"),))
    warned = judgement._replace(reason=" ".join(judgement.warnings))
    return Advice(Answer(context=warnings), (_record(event, warned, "warned"),))


def _ask(event: Event, judgement: "Judgement", told: str, warnings: str) -> Advice:
    from agentix.gates.guard import approvals

    project = event.workspace.project
    if used := approvals.use(project, event.raw):
        record = _record(event, judgement, "allowed", f"a person approved {used.id}")
        saved = _saved(event, judgement)
        context = "\n".join(filter(None, [warnings, saved and f"agentix:{saved}"]))
        return Advice(Answer(context=context), (record,))
    if event.can_ask:
        told += _saved(event, judgement)
        return Advice(Answer(context=warnings, ask=told), (_record(event, judgement, "asked"),))
    try:
        reason = told.removeprefix("agentix: ")
        id = approvals.request(project, event.raw, event.activity, reason).id
        step = (
            f"If it is needed, ask the user to run `agentix approve {id}` in their own terminal, "
            "then repeat exactly this call. Do not work around it."
        )
    except (OSError, AgentixError):
        id, step = "", "No approval can be recorded just now. Ask the user to do it themselves."
    return Advice(Answer(deny=f"{told} {step}"), (_record(event, judgement, "blocked", id=id),))


def _saved(event: Event, judgement: "Judgement") -> str:
    return f" {save_first(event)}" if judgement.destroys_work else ""


def _record(
    event: Event, judgement: "Judgement", outcome: str, override: str = "", id: str = ""
) -> Activity:
    from agentix.checks.result import Verdict
    from agentix.gates import ledger

    call = event.activity
    entry = ledger.Entry(
        *("guard", Verdict.FAIL, call.command or headline(call), judgement.reason),
        evidence=id and f"approval {id}",
        override=override,
        outcome=ledger.Outcome(outcome),
        rule="".join(judgement.rules[:1]) or "policy",
    )
    return ledger.as_record(event.workspace, entry, event.activity)


def keep_values(event: Event) -> Advice | None:
    call, workspace = event.raw, event.workspace
    if not (call.new or any(sign in call.command for sign in ("<<", " > ", ">>", "sed ", "tee "))):
        return None
    from agentix.gates import values

    if not (known := values.validated(workspace)):
        return None
    from agentix.gates.guard import judging

    found = [
        contradiction
        for effect in judging.effects(workspace, call, event.environment.get("HOME", ""))
        if effect.new and effect.known and not os.path.isabs(effect.path)
        for contradiction in values.contradictions(known, effect.path, *_versions(event, effect))
    ][:_VALUES_QUOTED]
    if not found:
        return None
    from agentix.checks.result import Verdict
    from agentix.gates import ledger

    reason = workspace.redactor.text(" ".join(each.reason for each in found))
    entry = ledger.Entry("values", Verdict.FAIL, found[0].path, reason, found[0].value.id)
    entry = entry._replace(outcome=ledger.Outcome.BLOCKED)
    record = ledger.as_record(workspace, entry, event.activity)
    return Advice(Answer(deny=f"agentix: {reason}"), (record,))


def _versions(event: Event, effect: "Effect") -> tuple[str, str]:
    """An edit may replace a number alone, so its name is looked for in the whole file."""
    path = os.path.join(event.workspace.project.root, effect.path)
    content = files.read(path) if os.path.isfile(path) else None
    text = (content or b"").decode(errors="replace").replace("\r\n", "\n")
    if effect.old and effect.old in text:
        return text, text.replace(effect.old, effect.new)
    return effect.old or text, effect.new


def recall_values(event: Event) -> Advice | None:
    from agentix.gates import values

    known = values.validated(event.workspace)
    if not (found := values.contradicted_by_prompt(known, event.activity.text)[:_VALUES_QUOTED]):
        return None
    from agentix.recall.framing import framed
    from agentix.recall.seen import Seen

    Seen(event.workspace.project, event.activity, by="values").claim(each.id for each in found)
    heading = "This request differs from a validated value. Tell the user before changing it:"
    return Advice(Answer(context=framed("\n".join([heading, *(f"- {v.quote}" for v in found)]))))


ADVISERS: Advisers = {Type.INTENT: (guard, keep_values), Type.PROMPT: (recall_values,)}
