"""Input past a limit is refused by a process that has little memory and processor time."""

import json
import subprocess
from shlex import join

import psutil
import pytest

from agentix import trouble
from tests.mcp.client import Client
from tests.support import AGENTIX

CAPPED = "ulimit -v 600000; ulimit -t 6; "  # Kilobytes, and seconds.
DEEP = "[" * 100_000
GIGABYTE = 1 << 30


def sparse(repo, name, size):
    """One line that starts as text."""
    file = repo.write(name, '{"text": "' + "a" * 5000)
    with file.open("ab") as grown:
        grown.truncate(size)
    return file


def capped(repo, *arguments, stdin=""):
    command = CAPPED + join([*AGENTIX, *map(str, arguments), "--json"])
    done = subprocess.run(command, shell=True, cwd=repo.root, input=stdin.encode(), stdout=-1)
    return done.returncode, done.stdout.decode()


def hooked(repo, payload=b"", stdin=""):
    done = repo.hook(payload, command=f"{CAPPED}({repo.hook_command()}) {stdin}")
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout or b"{}").get("hookSpecificOutput", {})


def test_a_hook_turns_away_an_endless_or_bottomless_payload(repo):
    assert hooked(repo, stdin="< /dev/zero") == {}
    assert "over 64,000,000 bytes" in trouble.recorded(repo.project)[0].message
    assert hooked(repo, DEEP.encode()) == {}
    assert "not JSON" in trouble.recorded(repo.project)[0].message


@pytest.mark.parametrize(
    "command",
    ["a " * 5_000_000, "a|" * 50_000, "$(" * 20_000 + "rm -r src"],
    ids=["long", "pipes", "deep"],
)
def test_the_guard_asks_about_a_command_that_it_cannot_follow(repo, command):
    agent = repo.agent()
    answer = hooked(repo, agent.payload("PreToolUse", **agent.call("Bash", command=command)))
    assert answer["permissionDecision"] == "ask"
    assert '"rules": ["unreadable"' in capped(repo, "guard", "check", "-", stdin=command)[1]


def test_a_file_that_is_too_large_is_refused(repo):
    for command, name, size, message in (
        ("capture", "a.jsonl", 200_000_000, "over 32,000,000 bytes"),
        ("import", "a.jsonl", GIGABYTE, "over 500 MB"),
        ("compact", "a.log", GIGABYTE, "over 32,000,000 bytes"),
    ):
        code, output = capped(repo, command, sparse(repo, name, size))
        assert (code, message in output) == (2, True), output
    for name, limit in (("a.json", 100), ("a.log", 100), ("a.md", 2)):
        result = repo.ask("import", sparse(repo, name, limit * 1_000_000 + 1))
        assert f"over {limit} MB" in result["error"]


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux caps another process")
def test_the_mcp_server_refuses_a_message_and_serves_the_next(repo):
    start = b'{"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": '
    with Client(repo.root) as client:
        server = psutil.Process(client.process.pid)
        server.rlimit(psutil.RLIMIT_AS, (server.memory_info().vms + 200_000_000,) * 2)
        for pieces in ([b'"', *[b"a" * 1_000_000] * 150, b'"'], [DEEP.encode(), b"]" * len(DEEP)]):
            client.process.stdin.writelines([start, *pieces, b"}\n"])
            client.process.stdin.flush()
            assert json.loads(client.process.stdout.readline())["error"]["code"] < 0
        assert "limit is 100,000" in client.call("remember", text="a" * 100_001)["error"]


@pytest.mark.parametrize(("command", "name"), [("capture", "a.jsonl"), ("import", "a.json")])
def test_json_that_is_too_deep_is_refused(repo, command, name):
    result = repo.ask(command, repo.write(name, DEEP))
    assert (result.code, "nested too deeply" in str(result)) == (2, True)


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "over 1,000,000 bytes"), ("a." * 400_000 + "a = 1", "over 32 parts")],
    ids=["large", "dotted"],
)
def test_the_guard_works_beside_settings_that_are_refused(repo, content, message):
    repo.workspace.close()  # It has kept the last valid settings, so no service starts.
    repo.write("agentix.toml", content) if content else sparse(repo, "agentix.toml", GIGABYTE)
    agent = repo.agent()
    payload = agent.payload("PreToolUse", **agent.call("Bash", command="git push --force"))
    assert hooked(repo, payload)["permissionDecision"] == "ask"
    assert message in capped(repo, "memory", "list")[1]
