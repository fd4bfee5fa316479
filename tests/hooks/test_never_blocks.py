"""Whatever is broken, a hook exits 0 in time and `status` names the trouble."""

import os
import resource
import signal
import subprocess
import sys

import pytest

from agentix.install.command import TIMEOUT_SECONDS
from tests.support import failing_run, wait_for


def send_failure(repo, **options):
    """This event is captured and also makes the hook read the store."""
    agent = repo.agent()
    call = agent.call("Bash", command="pytest -q")
    payload = agent.payload(
        "PostToolUseFailure", **call, error=f"Exit code 1\n{failing_run()['output']}"
    )
    done = repo.hook(payload, timeout=TIMEOUT_SECONDS, **options)
    assert (done.returncode, done.stdout) == (0, b"")


def trouble(repo):
    return " ".join(repo.ask("status")["trouble"])


def test_no_service(repo):
    send_failure(repo)
    assert "not running and 1 events wait" in trouble(repo)


def test_a_frozen_service(repo):
    repo.ask("worker", "start")
    for process in wait_for(lambda: repo.ask("worker", "status")["processes"]):
        os.kill(process["pid"], signal.SIGSTOP)
    send_failure(repo)
    assert "frozen" in trouble(repo)
    repo.ask("worker", "stop")
    repo.drain()
    assert repo.ask("status")["activities"] == 1


def test_a_locked_store(repo):
    with repo.store.transaction():
        send_failure(repo)
        assert "locked" in trouble(repo)
    repo.drain()
    assert repo.ask("status")["activities"] == 1


def test_a_corrupt_store(repo):
    (repo.state / "store.db").write_bytes(b"not a database" * 1000)
    send_failure(repo)
    status = repo.ask("status")
    assert (status.code, status["spooled"], status["activities"]) == (3, 1, None)
    assert "damaged" in trouble(repo)
    assert "agentix db restore" in repo.agent().start()


@pytest.fixture
def read_only(repo):
    """Root ignores file modes, so as root the commands run without that privilege."""
    for path in (repo.state, *repo.state.rglob("*")):
        path.chmod(0o500 if path.is_dir() else 0o400)
    yield "setpriv --bounding-set=-dac_override " if os.geteuid() == 0 else ""
    for path in (repo.state, *repo.state.rglob("*")):
        path.chmod(0o700)


def test_a_read_only_store(repo, read_only):
    send_failure(repo, command=read_only + repo.hook_command())
    status = subprocess.run(
        [*read_only.split(), sys.executable, "-m", "agentix", "status"],
        cwd=repo.root,
        capture_output=True,
        text=True,
    )
    assert "read-only" in status.stdout


def test_a_full_disk(repo):
    send_failure(repo, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
    assert "disk" in trouble(repo)
    assert os.listdir(repo.state / "spool") == []


@pytest.mark.parametrize(
    "stdin", [b"", b"\xff\xfe garbage", b"[]", b"{}", b"[" * 100_000], ids=range(5)
)
def test_garbage(repo, stdin):
    done = repo.hook(stdin)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert "hook captured nothing: the payload" in trouble(repo)
    assert "hook captured nothing" in repo.agent().start()


def test_odd_but_usable_payloads_are_captured(repo):
    agent = repo.agent()
    agent.send("PostToolUse", tool_name=7, tool_input="x", tool_response=None)
    agent.prompt("lone \ud800 surrogate and \0")
    repo.hook(b"\xef\xbb\xbf" * 2 + b'{"session_id": "\\ud800", "hook_event_name": "Stop"}')
    repo.drain()
    assert repo.ask("status")["activities"] == 3
    assert trouble(repo) == ""


def test_input_that_never_ends(repo):
    with subprocess.Popen(
        repo.hook_command(), shell=True, cwd=repo.root, stdin=subprocess.PIPE
    ) as hook:
        assert hook.wait(TIMEOUT_SECONDS + 20) == 0
    assert "Overdue" in trouble(repo)


def test_a_deleted_environment(repo):
    repo.replace(".claude/settings.local.json", sys.executable, "/gone/bin/python")
    send_failure(repo)
    assert "/gone/bin/python, which is gone" in trouble(repo)


def test_a_broken_config(repo):
    repo.write("agentix.toml", "[worker]\nautostart = false\n[queue]\ncapacity = 0")
    assert "capacity must be at least 1" in repo.agent().start()
    assert len(os.listdir(repo.state / "spool")) == 1
