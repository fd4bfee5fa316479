"""A host's ids may hold anything."""

import json

from agentix.activity import intent_id
from tests.hosts.support import stored

SECRETS = ["ghp_" + letter * 36 for letter in "ab"]


def test_no_field_of_a_payload_is_kept_with_its_secret(repo):
    for secret in SECRETS:
        agent = repo.agent(session=f"run-{secret}")
        fields = {"prompt_id": secret, "agent_id": secret, "cwd": f"{repo.root}/{secret}"}
        call = {"tool_name": "Bash", "tool_use_id": secret, "permission_mode": "dontAsk"}
        call["tool_input"] = {"command": "agentix task claim A --owner me; git push --force"}
        agent.answer("PreToolUse", **fields, **call)
        agent.answer("PostToolUse", **fields, **call)
    agent.answer("PostToolUse", tool_name=f"mcp__{secret}", tool_use_id="t")
    assert repo.ask("guard", "pending")["total"] == 2
    first, result, second, *_ = stored(repo)
    assert first.session == result.session != second.session
    assert first.id == intent_id(result.call)
    assert b"ghp_" not in repo.state_bytes()


def test_captured_ids_stay_distinct_and_are_known_again(repo):
    odd = [*SECRETS, "a\0", "a?"]
    lines = ({"host": id, "session": id, "id": id, "type": "stop"} for id in odd)
    file = repo.write("events.jsonl", "\n".join(map(json.dumps, lines)))
    assert [repo.ask("capture", file)["captured"] for _ in range(2)] == [4, 0]
    assert b"ghp_" not in repo.state_bytes()
