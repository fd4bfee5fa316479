"""What agentix says to an agent is never learned from."""

import json
import time

from agentix.hosts import claude
from agentix.hosts.contract import Stamp
from agentix.mcp.server import Toolbox
from agentix.recall.framing import framed
from agentix.respond.handling import respond
from tests.mcp.client import call
from tests.support import edit, failing_run, passing_run

DECISION = "Decision: prices are kept in whole cents"


def hear(repo, event, nonce, **fields):
    payload = repo.agent(f"session-{nonce}").payload(event, **fields)
    respond(repo.workspace, claude, payload, Stamp(time.time(), f"{event}{nonce}"))


def test_fifty_echoes_add_no_node_and_no_confidence(repo):
    repo.capture(failing_run(), edit(), passing_run())
    hear(repo, "UserPromptSubmit", "first", prompt=DECISION)
    repo.drain()
    before = repo.nodes()
    [decision] = [node for node in before if node["kind"] == "decision"]
    brief = framed(f"{DECISION}\nDecision: refunds go back to the card\nNever round a discount.")
    opened = json.dumps(call(Toolbox(str(repo.root)), "memory", id=decision["id"]))
    for number in range(50):
        hear(repo, "UserPromptSubmit", number, prompt=brief if number % 2 else brief[:-10])
        hear(repo, "Stop", number, last_assistant_message=f"I was told: {brief}")
        tool = repo.agent().call("mcp__agentix__memory", id=decision["id"])
        hear(repo, "PostToolUse", number, **tool, tool_response=[{"type": "text", "text": opened}])
    repo.drain()
    assert repo.ask("status")["activities"] >= 154
    assert repo.nodes() == before
    assert repo.store.value("SELECT count(*) FROM activity WHERE body LIKE '%whole cents%'") == 1


def test_the_users_own_words_around_an_echo_are_kept(repo):
    prompt = (
        f"What does <agentix-memory> mean?\n{framed('Decision: this one was recalled')}\n{DECISION}"
    )
    hear(repo, "UserPromptSubmit", 0, prompt=prompt)
    repo.drain()
    assert [node["text"] for node in repo.nodes("decision")] == ["prices are kept in whole cents"]
    assert repo.store.value("SELECT 1 FROM activity WHERE body LIKE '%<agentix-memory> mean%'")
