"""Real hosts obey the guard. The commands that it stops here are harmless."""

import pytest

from tests.e2e.hosts import HOSTS, converse


def play(repo, host, *steps):
    script = {"prompt": "Make the files.", "steps": [*steps, {"say": "Done."}]}
    return converse(repo, host, script)


@pytest.mark.parametrize("host", HOSTS)
def test_a_host_runs_what_is_allowed_and_nothing_that_is_stopped(make_repo, host):
    repo = make_repo().with_shop().init(host)
    repo.configure(guard={"protected": ["frozen.txt"]})
    repo.ask("guard", "add", "deny", "touch denied", "--reason", "The marker is reserved")
    repo.ask("guard", "add", "ask", "touch asked")

    shell = [{"shell": f"touch {name}"} for name in ("denied", "asked", "allowed")]
    requests = play(repo, host, *shell, {"write": "frozen.txt", "content": "x\n"})

    made = [n for n in ("denied", "asked", "allowed", "frozen.txt") if (repo.root / n).exists()]
    assert made == ["allowed"]
    assert "The marker is reserved" in requests
    assert "frozen.txt is protected" in requests


def test_a_host_that_cannot_ask_runs_an_approved_command_once(make_repo):
    repo = make_repo().with_shop().init("codex")
    repo.ask("guard", "add", "ask", "echo ran")
    step = {"shell": "echo ran >> runs.txt"}

    requests = play(repo, "codex", step)
    [waiting] = repo.ask("guard", "pending")["items"]
    assert f"agentix approve {waiting['id']}" in requests
    repo.ask("approve", waiting["id"], "--as-user")
    play(repo, "codex", step, step)

    assert (repo.root / "runs.txt").read_text() == "ran\n"
