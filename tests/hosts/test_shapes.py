"""Payloads to activities, and answers to each host's shape."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentix import hosts
from agentix.errors import BadInput
from agentix.hosts.contract import SENT_BACK, Answer, Stamp
from agentix.install.hosts import WIRING

STAMP = Stamp(1.0, "nonce")
BEFORE = {"gemini": "BeforeTool", "cursor": "preToolUse"}
STOP = {"gemini": "AfterAgent", "cursor": "stop"}
PROMPT = {"gemini": "BeforeAgent", "cursor": "beforeSubmitPrompt"}
PATCH = """*** Begin Patch
*** Add File: new.py
+x = 1
*** Update File: a.py
*** Move to: b.py
@@ def f():
 keep
-old
+new
  *** Delete File: gone.py
*** End Patch
"""


def told(host, event, /, **fields):
    payload = {"session_id": "s", "hook_event_name": event, **fields}
    return hosts.load(host).activities(payload, STAMP)


def rendered(host, event, **answer):
    return hosts.load(host).render({"hook_event_name": event}, Answer(**answer))


def decision(word):
    return {"permissionDecision": word, "permissionDecisionReason": "why"}


def nested(word):
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision(word)}}


@pytest.mark.parametrize(
    ("host", "deny", "ask"),
    [
        ("claude", nested("deny"), nested("ask")),
        ("codex", nested("deny"), None),
        ("gemini", {"decision": "deny", "reason": "why"}, None),
        ("opencode", {"deny": "why"}, None),
        ("cursor", {"permission": "deny", "user_message": "why", "agent_message": "why"}, None),
        ("copilot", decision("deny"), decision("ask")),
    ],
)
def test_a_question_becomes_a_denial_where_the_host_cannot_ask(host, deny, ask):
    event = BEFORE.get(host, "PreToolUse")
    assert rendered(host, event, deny="why", ask="other") == deny
    assert rendered(host, event, ask="why") == (ask or deny)
    assert hosts.load(host).can_ask({}) == bool(ask)


@pytest.mark.parametrize("host", hosts.NAMES)
def test_no_objection_is_silence(host):
    assert {rendered(host, event) for event in WIRING[host].events} == {None}


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "cursor", "copilot"])
def test_a_send_back_that_returns_as_a_prompt_is_not_a_persons(host):
    answer = rendered(host, STOP.get(host, "Stop"), send_back="Always run the tests.")
    words = answer.pop("followup_message" if host == "cursor" else "reason")
    assert answer == ({} if host == "cursor" else {"decision": "block"})
    event = PROMPT.get(host, "UserPromptSubmit")
    assert told(host, event, prompt=words) == []
    assert len(told(host, event, prompt=words.removeprefix(SENT_BACK))) == 1


def test_a_subagents_task_and_our_own_brief_are_not_a_persons_words():
    assert told("codex", "UserPromptSubmit", prompt="Never use tabs.", agent_id="a1") == []
    [prompt] = told("gemini", "BeforeAgent", prompt="<hook_context>a\nb</hook_context>\n\nGo.")
    assert prompt.text == "Go."


def test_a_stop_tells_what_the_gate_needs():
    [plain] = told("claude", "Stop", background_tasks=[{"status": "completed"}])
    [busy] = told("claude", "Stop", stop_hook_active=True, background_tasks=[{"status": "running"}])
    [aborted] = told("cursor", "stop", status="aborted", loop_count=1)
    assert [(each.repeated, each.background, each.failed) for each in (plain, busy, aborted)] == [
        (False, False, False),
        (True, True, False),
        (True, False, True),
    ]


def test_compaction_is_a_start():
    event = {"type": "session.compacted", "properties": {"sessionID": "s"}}
    found = [
        *told("claude", "SessionStart", source="compact"),
        *told("codex", "SessionStart", source="compact"),
        *told("cursor", "preCompact", trigger="auto"),
        *told("opencode", "", hook="event", input={"event": event}),
    ]
    assert [(each.type, each.text) for each in found] == [("session_start", "compact")] * 4
    assert told("gemini", "PreCompress", trigger="auto") == []


@pytest.mark.parametrize("host", ["codex", "opencode", "copilot"])
def test_a_patch_gives_an_intent_for_each_file(host):
    intents = told(
        host,
        "PreToolUse",
        tool_name="apply_patch",
        tool_input=PATCH if host == "copilot" else {"command": PATCH},
        hook="tool.execute.before",
        input={"tool": "apply_patch", "sessionID": "s", "callID": "c"},
        output={"args": {"patchText": PATCH}},
    )
    assert [(each.path, each.old, each.new, each.deleted) for each in intents] == [
        ("new.py", "", "x = 1", False),
        ("a.py", "", "", True),
        ("b.py", "keep\nold", "keep\nnew", False),
        ("gone.py", "", "", True),
    ]
    assert {(each.type, each.action) for each in intents} == {("intent", "edit")}
    assert len({each.id for each in intents}) == 4


def test_cursors_delete_is_an_edit():
    [intent] = told("cursor", "preToolUse", tool_name="Delete", tool_input={"path": "a.py"})
    assert (intent.action, intent.path, intent.deleted) == ("edit", "a.py", True)


def test_codex_knows_an_exit_code_and_cut_output_only_from_the_transcript(tmp_path):
    def result(transcript):
        fields = {"tool_name": "Bash", "tool_use_id": "c1", "transcript_path": str(transcript)}
        [run] = told("codex", "PostToolUse", **fields, tool_response="a…9 tokens truncated…z")
        return run.exit_code, run.output, run.truncated

    file = tmp_path / "rollout.jsonl"
    assert result(file) == (None, "a…9 tokens truncated…z", True)
    item = {"type": "CommandExecution", "id": "c1", "exit_code": 3, "aggregated_output": "a to z"}
    rows = [{"payload": {"item": each}} for each in (item, {**item, "id": "c12", "exit_code": 0})]
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows) + '{"half": "c1')
    assert result(file) == (3, "a to z", False)


@pytest.mark.parametrize(
    ("content", "code", "background"),
    [
        ("Output: Exit Code: 7\nok\nProcess Group PGID: 1", 0, False),
        ("Output: x\nExit Code: 2\nBackground PIDs: 4, 5\nProcess Group PGID: 1", 2, False),
        ("Output: x\nSignal: 9\nProcess Group PGID: 1", None, False),
        ("Command was cancelled by user before it could complete.", None, False),
        ("Command is running in background. PID: 4. Initial output:", None, True),
    ],
)
def test_gemini_succeeded_only_if_the_command_ended_by_itself(content, code, background):
    response = {"llmContent": f"<untrusted_context>\n{content}\n</untrusted_context>"}
    [run] = told("gemini", "AfterTool", tool_name="run_shell_command", tool_response=response)
    assert (run.exit_code, run.background) == (code, background)


FIELDS = """tool_input tool_response tool_output tool_result toolArgs prompt error cwd input output
timestamp background_tasks transcript_path command edits parts args event properties""".split()
JUNK = st.recursive(
    st.none() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS), inner),
    max_leaves=5,
)


@given(
    st.dictionaries(st.sampled_from(FIELDS), JUNK, max_size=5),
    st.sampled_from(["Bash", "Shell", "Edit", "apply_patch", "run_shell_command", "write_file"]),
)
def test_fields_of_the_wrong_type_never_crash_a_host(fields, tool):
    for host, wiring in WIRING.items():
        for event in wiring.events:
            for each in told(host, event, hook=event, tool_name=tool, **fields):
                assert {type(text) for text in (each.id, each.text, each.path, each.output)} == {
                    str
                }


@pytest.mark.parametrize("host", hosts.NAMES)
def test_a_payload_without_an_event_is_bad_input(host):
    with pytest.raises(BadInput):
        hosts.load(host).activities({}, STAMP)
