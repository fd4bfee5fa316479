"""Cursor and Copilot CLI, from the shapes in their documentation."""

import itertools
import json

import pytest

from agentix.activity import intent_id
from tests.hosts.support import send, stored
from tests.support import BUG, FIX, failing_run, passing_run

COUNTER = itertools.count(1_800_000_000_000)


class Cursor:
    name = "cursor"

    def event(self, repo, event, **fields):
        ids = {"conversation_id": "c1", "generation_id": "g1", "cursor_version": "3.0"}
        return {**ids, "hook_event_name": event, "workspace_roots": [str(repo.root)], **fields}

    def prompt(self, repo, text):
        return self.event(repo, "beforeSubmitPrompt", prompt=text, attachments=[])

    def run(self, repo, run):
        call = {"tool_name": "Shell", "tool_input": {"command": run["command"]}}
        call |= {"tool_use_id": str(next(COUNTER)), "cwd": str(repo.root)}
        output = json.dumps({"exitCode": run["exit_code"], "stdout": run["output"]})
        yield self.event(repo, "preToolUse", **call)
        yield self.event(repo, "postToolUse", **call, tool_output=output)


class CursorWithFailureEvents(Cursor):
    def run(self, repo, run):
        before, after = super().run(repo, run)
        failure = {"error_message": run["output"], "failure_type": "error"}
        failure["hook_event_name"] = "postToolUseFailure"
        return [before, before | failure if run["exit_code"] else after]


class Copilot:
    name = "copilot"

    def event(self, repo, event, **fields):
        common = {"session_id": "c1", "timestamp": f"2027-01-02T12:00:00.{next(COUNTER)}Z"}
        return {**common, "hook_event_name": event, "cwd": str(repo.root), **fields}

    def prompt(self, repo, text):
        return self.event(repo, "UserPromptSubmit", prompt=text)

    def run(self, repo, run):
        call = {"tool_name": "Bash", "tool_input": {"command": run["command"]}}
        result = {
            "text_result_for_llm": f"{run['output']}<exited with exit code {run['exit_code']}>"
        }
        yield self.event(repo, "PreToolUse", **call)
        yield self.event(repo, "PostToolUse", **call, tool_result=result)


class CopilotUnderItsOwnNames(Copilot):
    def event(self, repo, event, **fields):
        return {"sessionId": "c1", "timestamp": next(COUNTER), "cwd": str(repo.root), **fields}

    def run(self, repo, run):
        call = {"toolName": "bash", "toolArgs": json.dumps({"command": run["command"]})}
        yield self.event(repo, "", **call)
        yield self.event(repo, "", **call, toolResult={"textResultForLlm": run["output"]})


@pytest.mark.parametrize(
    "host", [Cursor(), CursorWithFailureEvents(), Copilot(), CopilotUnderItsOwnNames()]
)
def test_a_cure_is_learned_and_handed_back(make_repo, host):
    repo = make_repo().with_shop().init(host.name)

    def run(result):
        return [send(repo, host.name, payload) for payload in host.run(repo, result)][-1]

    send(repo, host.name, host.prompt(repo, "Fix the cart."))
    run(failing_run())
    repo.replace("cart.py", BUG, FIX)
    run(passing_run())
    told = stored(repo, host.name)
    assert [each.type for each in told] == ["prompt", *["intent", "command"] * 2]
    assert [intent_id(each.call) for each in told[2::2]] == [each.id for each in told[1::2]]

    repo.replace("cart.py", FIX, BUG)
    key = "additional_context" if host.name == "cursor" else "additionalContext"
    assert FIX in run(failing_run())[key]


@pytest.mark.parametrize("host", [Cursor(), Copilot()])
@pytest.mark.parametrize("has_own_hooks", [True, False])
def test_an_event_that_also_reaches_claudes_hook_is_recorded_once(make_repo, host, has_own_hooks):
    names = ["claude", host.name] if has_own_hooks else ["claude"]
    repo = make_repo().with_shop().init(*names)
    for payload in [host.prompt(repo, "Go."), *host.run(repo, passing_run())]:
        for name in names:
            send(repo, name, payload)

    told = stored(repo)
    assert [(e.host, e.type) for e in told] == [
        (host.name, t) for t in ("prompt", "intent", "command")
    ]
    assert intent_id(told[2].call) == told[1].id
