"""The warm path: the installed command, a real service, and everything that can come between."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, suppress

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import agentix
from agentix.hooks import cold
from agentix.respond import wire
from tests.crash.processes import members
from tests.guard.test_hook import CANNOT_ASK, RESET, before, stopped_with_id
from tests.support import BUG, FIX, ROOT, failing_run, wait_for

COLD = cold.__name__


def imported(stderr):
    return {line.split("|")[-1].strip() for line in stderr.decode().splitlines()}


def traced(command):
    return command.replace(" -I ", " -X importtime -I ")


def event(repo, command="ls", **fields):
    agent = repo.agent(command="unused")
    call = agent.call("Bash", command=command)
    return agent.payload("PostToolUse", **call, tool_response={"stdout": "fine"}) | fields


def send(repo, payload=None, *, command=None, cwd=None):
    """Gives `warm` or `cold`, and what the hook printed."""
    done = subprocess.run(
        traced(command or repo.hook_command()),
        shell=True,
        input=json.dumps(payload or event(repo)).encode(),
        cwd=cwd or repo.root,
        capture_output=True,
    )
    assert done.returncode == 0
    return "cold" if COLD in imported(done.stderr) else "warm", done.stdout.decode()


def send_warm(repo, *arguments, **options):
    """A busy machine may make any one greeting late. The same event is then sent again."""
    payload = arguments[0] if arguments else event(repo)
    return wait_for(
        lambda: (done := send(repo, payload, **options))[0] == "warm" and done, "a warm answer", 20
    )[1]


def serve(repo):
    repo.ask("worker", "start")
    wait_for(lambda: wire.ask(str(repo.state), nothing()) == b"", "the responder")
    return psutil.Process(members(repo)["responder"])


def nothing():
    return wire.pack("claude", 0.0, "n", "/", b"{}")


def commands(repo):
    repo.drain()
    rows = repo.store.rows("SELECT body FROM activity WHERE type = 'command' ORDER BY at")
    return [json.loads(body) for (body,) in rows]


@pytest.fixture
def slow_git(tmp_path, monkeypatch):
    """The service's snapshots wait for a file. Each that starts adds a line to `started`."""
    script = tmp_path / "bin" / "git"
    script.parent.mkdir()
    script.write_text(
        f"""#!/bin/sh
case "$*" in *--porcelain=v2*)
  echo >> "{tmp_path}/started"
  while [ -d "{tmp_path}" ] && [ ! -e "{tmp_path}/go" ]; do sleep 0.02; done;;
esac
exec {shutil.which("git")} "$@"
"""
    )
    script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{script.parent}{os.pathsep}{os.environ['PATH']}")
    yield tmp_path / "started", tmp_path / "go"
    (tmp_path / "go").touch()


@given(st.binary(), st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1))
def test_a_request_arrives_as_it_was_packed(payload, folder):
    packed = wire.pack("claude", 1.25, "ab", folder, payload)
    assert wire.unpack(packed) == ("claude", 1.25, "ab", folder, dict(os.environ), payload)


def test_a_warm_hook_loads_almost_nothing_and_gives_the_cold_answer(repo):
    repo.agent().fix_the_cart()
    repo.drain()
    repo.replace("cart.py", FIX, BUG)

    def failure(session):
        error = f"Exit code 1\n{failing_run()['output']}"
        kind = {"hook_event_name": "PostToolUseFailure", "session_id": session}
        return event(repo, "pytest -q", **kind, error=error)

    path, alone = send(repo, failure("a"))
    assert (path, FIX in alone) == ("cold", True)
    serve(repo)
    sessions = iter(range(1000))
    warm = wait_for(lambda: (w := send(repo, failure(str(next(sessions)))))[0] == "warm" and w)
    assert re.sub(r"\d+ \w+ ago", "", warm[1]) == re.sub(r"\d+ \w+ ago", "", alone)

    floor = [sys.executable, "-X", "importtime", "-I", "-S", "-c", "import os, _socket"]
    allowed = imported(subprocess.run(floor, capture_output=True).stderr)

    def extra():
        loaded = imported(repo.hook(event(repo), command=traced(repo.hook_command())).stderr)
        return COLD not in loaded and loaded - allowed

    assert all(name.startswith("agentix") for name in wait_for(extra))


def test_it_serves_every_worktree_and_subfolder_under_a_long_path(make_repo):
    repo = make_repo("Jane Doe/José (x)/" + "long-" * 30 + "/shop").with_shop().init()
    other = repo.worktree("other")
    folder = other.write("deep/file.txt", "").parent
    serve(repo)
    send_warm(repo)
    send_warm(other, event(other, cwd=str(folder)), command=repo.hook_command(), cwd=folder)
    assert [(c["worktree"], c.get("cwd")) for c in commands(repo)] == [
        (".", None),
        ("other", "deep"),
    ]
    assert (repo.state / wire.SOCKET).stat().st_mode & 0o777 == 0o600


def test_another_repositorys_event_is_left_to_the_hook(repo, make_repo):
    other = make_repo("other").init()
    serve(repo)
    assert send(repo, event(other))[0] == "cold"
    assert (len(commands(repo)), len(commands(other))) == (0, 1)


def test_the_hooks_environment_travels_with_its_request(repo, scratch_home, monkeypatch):
    serve(repo)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo.root))
    send_warm(repo, event(repo, cwd=str(scratch_home)), cwd=scratch_home)
    assert len(commands(repo)) == 1


def test_edited_settings_and_the_off_switch_apply_to_the_next_hook(repo):
    serve(repo)
    send_warm(repo, event(repo, "echo badge=AB12"))
    repo.configure(privacy={"deny_fields": ["badge"]})
    send_warm(repo, event(repo, "echo badge=CD34"))
    (repo.state / "off").touch()
    send_warm(repo, event(repo, "echo off"))
    first, second = (each["command"] for each in commands(repo))
    assert ("AB12" in first, "CD34" in second) == (True, False)


def test_a_cold_hook_that_is_switched_off_starts_nothing(repo):
    repo.configure(worker={"autostart": True})
    (repo.state / "off").touch()
    assert send(repo) == ("cold", "")
    assert not (repo.state / "service.starting").exists()
    assert commands(repo) == []


def test_garbage_is_reported_and_the_responder_lives_on(repo):
    responder = serve(repo)
    assert repo.hook(b"\xff garbage").returncode == 0
    assert wire.ask(str(repo.state), b"not a request") is None
    send_warm(repo)
    assert "the payload is not JSON" in " ".join(repo.ask("status")["trouble"])
    assert members(repo)["responder"] == responder.pid


def test_a_slow_request_is_run_once_and_holds_up_no_other(repo, slow_git):
    started, go = slow_git
    serve(repo)
    with ThreadPoolExecutor() as threads:
        request = wire.pack(
            "claude", 1.0, "n", str(repo.root), json.dumps(event(repo, "pytest")).encode()
        )
        slow = threads.submit(wait_for, lambda: wire.ask(str(repo.state), request) is not None)
        wait_for(started.exists)
        past_the_silence = time.monotonic() + 7 * wire.BEAT_SECONDS
        send_warm(repo)
        assert not slow.done()
        wait_for(lambda: time.monotonic() > past_the_silence)
        go.touch()
        slow.result()
    assert started.read_text() == "\n"
    assert len(commands(repo)) == 2


def test_a_frozen_responder_costs_a_short_wait_and_does_nothing_when_it_wakes(repo):
    responder = serve(repo)
    responder.suspend()
    began = time.monotonic()
    assert wire.ask(str(repo.state), nothing()) is None
    assert time.monotonic() - began < 0.9
    assert send(repo)[0] == "cold"
    responder.resume()
    send_warm(repo)
    assert len(commands(repo)) == 2


@pytest.mark.parametrize("fate", ["suspend", "kill"])
def test_an_event_whose_responder_fails_halfway_is_recorded_once(repo, slow_git, fate):
    started, go = slow_git
    responder = serve(repo)
    payload = event(repo, "pytest")
    del payload["tool_use_id"]  # Only the client's stamp can tell that it is one event.
    with ThreadPoolExecutor() as threads:
        hook = threads.submit(send, repo, payload)
        wait_for(started.exists)
        getattr(responder, fate)()
        go.touch()
        assert hook.result()[0] == "cold"
    if fate == "suspend":
        responder.resume()
    send_warm(repo)  # After a kill, by the responder that the supervisor starts.
    assert [each["command"] for each in commands(repo)] == ["pytest", "ls"]


def test_an_approval_that_was_spent_on_a_lost_answer_still_counts_for_that_event(repo, capfd):
    serve(repo)
    agent = repo.agent()
    repo.ask("approve", stopped_with_id(agent), "--as-user")
    payload = agent.payload("PreToolUse", **agent.call("Bash", command=RESET), **CANNOT_ASK)
    request = wire.pack("claude", time.time(), "n", str(repo.root), json.dumps(payload).encode())
    [lost] = wait_for(
        lambda: (answer := wire.ask(str(repo.state), request)) is not None and [answer],
        "the responder to answer",
    )
    assert b"permissionDecision" not in lost
    cold.answer(request)  # As the client does when that answer never arrives.
    assert "permissionDecision" not in capfd.readouterr().out
    assert before(agent, "Bash", CANNOT_ASK, command=RESET)[0] == "deny"


def test_a_dead_services_socket_is_passed_over(repo):
    with chdir(repo.state), socket.socket(socket.AF_UNIX) as dead:
        dead.bind(wire.SOCKET)
    assert send(repo)[0] == "cold"
    serve(repo)
    send_warm(repo)
    assert len(commands(repo)) == 2


@pytest.mark.parametrize(
    ("greeting", "mode"),
    [
        (wire.GREETING.replace(agentix.__version__.encode(), b"0.0.1"), 0o700),
        (wire.GREETING, 0o777),
    ],
    ids=["an older service", "a folder that others can write to"],
)
def test_a_listener_that_is_not_ours_is_told_nothing(repo, greeting, mode):
    repo.state.chmod(mode)
    with chdir(repo.state), socket.socket(socket.AF_UNIX) as listener:
        listener.bind(wire.SOCKET)
        listener.listen()
        listener.settimeout(0.01)
        heard = b""
        with ThreadPoolExecutor() as threads:
            hook = threads.submit(send, repo)
            while not hook.done():
                with suppress(OSError), listener.accept()[0] as client:
                    client.sendall(greeting)
                    heard += client.recv(100)
    assert (hook.result()[0], heard) == ("cold", b"")
    assert len(commands(repo)) == 1


def test_a_service_whose_code_was_upgraded_stops_answering_and_leaves(repo, tmp_path):
    shutil.copytree(ROOT / "agentix", tmp_path / "lib" / "agentix")
    command = [sys.executable, "-P", "-m", "agentix", "worker", "run", "--exit-when-idle"]
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "lib")}
    service = subprocess.Popen(command, cwd=repo.root, env=environment)
    wait_for(lambda: wire.ask(str(repo.state), nothing()) == b"", "the responder")
    (tmp_path / "lib" / "agentix" / "__init__.py").touch()
    assert send(repo)[0] == "cold"
    assert service.wait(60) == 0


def test_many_hooks_at_once_wait_for_no_lock_and_none_is_lost(repo):
    serve(repo)
    with repo.store.transaction(), ThreadPoolExecutor(32) as threads:
        paths = [path for path, _ in threads.map(lambda _: send(repo), range(32))]
        assert repo.ask("status")["spooled"] == 32
    assert "warm" in paths
    assert len(commands(repo)) == 32
