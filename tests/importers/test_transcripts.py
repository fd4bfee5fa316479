import hashlib
import json

import pytest

from tests.support import FIX, FIXTURES

RECORDED_IN = "/home/dev/shop"
PLACES = {
    "claude": ".claude/projects/x/1.jsonl",
    "codex": ".codex/sessions/2027/1.jsonl",
    "gemini": ".gemini/tmp/x/chats/1.jsonl",
}


def transcript(name, root):
    text = (FIXTURES / "transcripts" / f"{name}.jsonl").read_text()
    recorded = json.loads(text.partition("\n")[0]).get("projectHash", "no hash")
    return text.replace(recorded, hashlib.sha256(str(root).encode()).hexdigest()).replace(
        RECORDED_IN, str(root)
    )


@pytest.mark.parametrize("host", PLACES)
def test_a_past_conversation_teaches_its_cure_and_another_projects_does_not(
    repo, make_repo, scratch_home, host
):
    file = scratch_home / PLACES[host]
    file.parent.mkdir(parents=True)
    file.write_text(transcript(host, make_repo("other").root))
    for arguments in (["--transcripts"], [file]):
        assert repo.ask("import", *arguments)["skipped"] == {
            "a conversation about another project": 1
        }

    file.write_text(transcript(host, repo.root) + '{"cut off')
    first, second = (repo.ask("import", "--transcripts") for _ in range(2))
    assert (second["activities"], second["duplicate"]) == (0, first["activities"])
    [cure] = repo.nodes("cure")
    assert (cure["state"], cure["paths"]) == ("proposed", ["cart.py"])
    assert FIX in cure["text"]


@pytest.mark.parametrize("host", PLACES)
def test_a_named_transcript_from_before_the_project_moved(repo, host):
    repo.ask("import", FIXTURES / "transcripts" / f"{host}.jsonl")
    assert repo.nodes("cure")[0]["paths"] == ["cart.py"]


def test_what_a_parent_agent_told_a_subagent_is_not_the_users_prompt(repo):
    repo.ask("import", FIXTURES / "transcripts/claude-subagent.jsonl")
    assert repo.store.rows("SELECT type FROM activity") == [("command",)]


def test_a_conversation_that_hooks_captured_is_not_doubled(repo):
    session = json.loads(transcript("claude", repo.root).partition("\n")[0])["sessionId"]
    repo.capture({"type": "session_start", "at": "2027-01-02T12:27:36Z"}, session=session)
    assert (
        repo.ask("import", repo.write("t.jsonl", transcript("claude", repo.root)))["activities"]
        == 0
    )
