"""Claude Code's events, through the installed command."""

from collections import Counter

import pytest

from agentix import activity
from tests.privacy.test_redactor import KEY_BODY, PEM
from tests.support import BUG, FIX, FIXTURES, Repo, wait_for

BOUNDS = {"session_start": 1, "session_end": 1}
RECORDINGS = {
    "fix-test": {**BOUNDS, "prompt": 1, "stop": 1, "intent": 5, "read": 1, "command": 2, "edit": 1},
    "edge-cases": {
        **BOUNDS,
        "prompt": 1,
        "stop": 2,
        "intent": 14,
        "read": 2,
        "command": 10,
        "edit": 1,
        "tool": 1,
        "background_result": 2,
    },
    "long-output": {**BOUNDS, "prompt": 1, "stop": 1, "intent": 2, "command": 2},
    "resume-compact": {
        "session_start": 3,
        "session_end": 2,
        "prompt": 1,
        "stop": 1,
        "intent": 1,
        "command": 1,
    },
    "subagent": {**BOUNDS, "prompt": 1, "stop": 1, "intent": 2, "command": 1, "tool": 1},
    "worktree": {**BOUNDS, "prompt": 1, "stop": 1, "intent": 1, "command": 1},
}


def replay(repo, name):
    text = (FIXTURES / "payloads/claude-code" / f"{name}.jsonl").read_text()
    for line in text.replace("/home/dev/shop", str(repo.root)).splitlines():
        done = repo.hook(line.encode())
        assert (done.returncode, done.stderr) == (0, b"")
    repo.drain()
    return stored(repo)


def stored(repo):
    return [
        activity.loads(body) for (body,) in repo.store.rows("SELECT body FROM activity ORDER BY at")
    ]


def test_every_recording_is_listed():
    assert {path.stem for path in (FIXTURES / "payloads/claude-code").iterdir()} == set(RECORDINGS)


@pytest.mark.parametrize("name", RECORDINGS)
def test_a_recording_replays_once(repo, name):
    first = replay(repo, name)
    assert Counter(each.type for each in first) == RECORDINGS[name]
    again = replay(repo, name)
    # The second start is briefed on what the first taught, and that brief is recorded.
    assert [each for each in again if each.type != "shown"] == first
    assert repo.store.value("SELECT count(*) FROM job WHERE kind = 'observe'") == len(again)
    status = repo.ask("status")
    assert (status["activities"], status["trouble"]) == (len(first), [])


def test_what_the_host_hides_stays_unknown(repo):
    found = replay(repo, "edge-cases")
    codes = {each.command: each.exit_code for each in found if each.type == "command"}
    assert (codes["echo one"], codes["grep nothing cart.py"], codes["sleep 5"]) == (0, None, None)
    assert [each.exit_code for each in found if each.type == "background_result"] == [4, 0]
    assert [(e.path, e.failed) for e in found if e.type == "read"] == [
        ("missing.py", True),
        ("cart.py", False),
    ]
    assert repo.store.rows("SELECT summary FROM observation WHERE kind = 'check'") == [
        ("pytest FAIL: 1 failed",)
    ]


def test_the_same_command_run_twice_is_two_activities(repo):
    agent = repo.agent()
    agent.shell("echo hi")
    agent.shell("echo hi")
    repo.drain()
    assert [each.output for each in stored(repo) if each.type == "command"] == ["hi\n", "hi\n"]


def test_secrets_reach_no_file(repo):
    secrets = [
        "pg-hunter2",
        "bearer-hunter2",
        "url-hunter2",
        "env-hunter2",
        "file-hunter2",
        "branch-hunter2",
        *KEY_BODY.split(),
    ]
    repo.git("switch", "-q", "-c", "try/password=branch-hunter2")
    repo.write(".env", "SOMETHING=env-hunter2\n")
    repo.write("key.txt", "x" * 4500 + f"\n{PEM}\n" + "y" * 50_000)
    agent = repo.agent()
    agent.prompt("Use postgres://app:url-hunter2@db/shop")
    agent.shell("PGPASSWORD=pg-hunter2 echo 'Authorization: Bearer bearer-hunter2'")
    agent.shell("cat .env")
    agent.shell("cat key.txt")
    agent.test()
    agent.edit("cart.py", BUG, f"{FIX}  # password = 'file-hunter2'")
    agent.test()
    written = repo.state_bytes()
    repo.drain()
    written += repo.state_bytes()
    assert len(repo.nodes("cure")) == 1
    assert [secret for secret in secrets if secret[:24].encode() in written] == []


def test_worktrees_and_subfolders_share_one_memory_and_namesakes_do_not(make_repo):
    first, second = (make_repo(f"{owner}/api").with_shop().init() for owner in ("a", "b"))
    other = first.worktree("feature")
    other.agent(command=first.hook_command()).fix_the_cart()
    first.write("pkg/x.py", "")
    first.drain()

    assert (
        other.ask("memory", "list")["total"] == first.ask("memory", "list", cwd="pkg")["total"] == 1
    )
    assert (other.nodes()[0]["state"], first.nodes()[0]["state"]) == ("validated", "suspect")
    assert second.nodes() == []


def test_a_moved_project_keeps_its_memory(repo):
    repo.ask("remember", "Prices are in cents")
    repo.close()
    assert len(Repo(repo.root.rename(repo.root.with_name("José (x)"))).nodes()) == 1


def test_a_hook_starts_the_service_and_nothing_else_is_needed(repo):
    repo.configure(worker={"autostart": True})
    repo.agent().fix_the_cart()
    wait_for(lambda: repo.nodes("cure"), "the cure")
    assert repo.ask("worker", "status")["running"]


def test_capturing_imports_no_heavy_library(repo):
    agent = repo.agent()
    payload = agent.payload(
        "PostToolUse",
        **agent.call("Bash", command="pytest"),
        tool_response={"stdout": "1 passed in 1s"},
    )
    command = repo.hook_command().replace(" -I ", " -X importtime -I ")
    imported = {
        line.split("|")[-1].strip()
        for line in repo.hook(payload, command=command).stderr.decode().splitlines()
    }
    assert "agentix.capture.snapshot" in imported
    assert imported.isdisjoint(
        {"pydantic", "structlog", "peewee", "huey", "click", "dataclasses", "pathlib"}
    )


def test_a_module_in_the_project_is_never_imported(repo):
    repo.write("json.py", "open('ran', 'w')")
    repo.configure(worker={"autostart": True})
    repo.agent().prompt("hello")
    wait_for(lambda: repo.ask("status")["activities"])
    assert not (repo.root / "ran").exists()
