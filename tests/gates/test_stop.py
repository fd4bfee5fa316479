"""The stop gate."""

import pytest

from agentix.capture import snapshot
from tests.gates.conftest import QuickAgent, commit, ran
from tests.support import BUG, FIX, failing_run

RED = failing_run()["output"]


@pytest.fixture
def agent(shop):
    """In a new turn, after one in which the tests passed."""
    shop.configure()
    agent = QuickAgent(shop)
    agent.prompt("Run the tests")
    ran(agent)
    agent.prompt("Change the cart")
    return agent


def stop(agent, **fields):
    """Why the agent is sent back, or nothing."""
    answer = agent.answer("Stop", **fields)
    assert not list((agent.repo.state / "trouble").glob("*"))
    return answer.get("reason", "")


def recorded(repo):
    entries = repo.ask("ledger", "--gate", "stop")["items"]
    return [(entry["verdict"], entry["outcome"]) for entry in reversed(entries)]


@pytest.mark.parametrize("drained", [False, True])
def test_an_edit_after_the_last_check_is_sent_back_once(agent, drained):
    agent = agent.repo.agent(agent.session)  # The installed hook, in a process of its own.
    agent.edit("cart.py", FIX, BUG)
    if drained:
        agent.repo.drain()
    reason = stop(agent)
    assert "You edited cart.py" in reason
    assert "Run `pytest -q`" in reason
    assert not stop(agent)
    assert recorded(agent.repo) == [("UNVERIFIED", "blocked"), ("UNVERIFIED", "allowed")]


def test_a_red_check_is_sent_back_and_a_green_one_passes(agent):
    agent.edit("cart.py", FIX, BUG)
    agent.test()
    ran(agent, "ruff check", "All checks passed!")
    assert "failed: test_cart.py::test_total" in stop(agent)
    agent.edit("cart.py", BUG, f"({FIX})")
    agent.test()
    assert not stop(agent, stop_hook_active=True)
    assert recorded(agent.repo) == [("FAIL", "blocked"), ("PASS", "allowed")]


def test_once_for_each_subject_and_each_turn(agent):
    agent.edit("cart.py", FIX, BUG)
    assert stop(agent)
    agent.edit("cart.py", BUG, "0")
    assert not stop(agent)
    agent.prompt("Put it back")
    agent.edit("cart.py", "return 0", f"return {BUG}")
    assert not stop(agent)
    agent.prompt("Go on")
    agent.edit("cart.py", BUG, "1")
    assert stop(agent)


def test_an_edit_from_the_shell_or_one_that_was_committed(agent):
    agent.shell("sed -i s/5/4/ tax.py")
    assert "You edited tax.py" in stop(agent)
    agent.prompt("And the cart")
    agent.edit("cart.py", FIX, BUG)
    assert commit(agent.repo)[0] == 0
    assert "You edited cart.py" in stop(agent)


def test_an_edit_that_git_is_told_not_to_see(agent):
    agent.repo.git("update-index", "--skip-worktree", "cart.py")
    agent.edit("cart.py", FIX, BUG)
    assert stop(agent)


def test_an_edit_among_more_changes_than_a_snapshot_lists(agent, monkeypatch):
    monkeypatch.setattr(snapshot, "MAX_LISTED", 1)
    agent.repo.replace("cart.py", FIX, f"({FIX})")
    agent.edit("tax.py", "5", "4")
    assert "You edited tax.py" in stop(agent)


def test_a_turn_without_code_edits_ends_freely(agent):
    agent.edit("cart.py", FIX, BUG)
    agent.edit("cart.py", BUG, FIX)
    assert not stop(agent)

    agent.prompt("Write the notes")
    agent.repo.write("README.md", "old")
    agent.edit("README.md", "old", "new")
    agent.repo.replace("cart.py", FIX, BUG)  # The user, in an editor.
    QuickAgent(agent.repo, "another").edit("tax.py", "5", "4")
    ran(agent, output=RED, exit_code=1)
    assert not stop(agent)
    assert recorded(agent.repo) == []


def test_notes_or_a_commit_after_the_check_are_no_reason(agent):
    agent.edit("cart.py", FIX, f"({FIX})")
    ran(agent, "pytest -q | tail -1")
    agent.repo.write("README.md", "old")
    agent.edit("README.md", "old", "new")
    assert commit(agent.repo)[0] == 0
    assert not stop(agent)
    assert recorded(agent.repo) == [("UNVERIFIED", "allowed")]


def test_a_failure_known_from_before_is_no_reason_but_a_new_one_is(agent):
    agent.repo.replace("cart.py", FIX, BUG)
    agent.shell("ls && git status")
    ran(agent, output=RED, exit_code=1)
    agent.edit("tax.py", "5", "5 + 0")
    ran(agent, output=RED, exit_code=1)
    assert not stop(agent)
    agent.edit("tax.py", "5 + 0", "4")
    agent.test()
    assert "failed: test_tax.py::test_tax." in stop(agent)


def test_its_own_failure_from_an_earlier_turn_is_no_excuse(agent):
    agent.edit("cart.py", FIX, BUG)
    ran(agent, output=RED, exit_code=1)
    assert stop(agent)
    agent.prompt("Now the tax")
    agent.edit("tax.py", "5", "5 + 0")
    ran(agent, output=RED, exit_code=1)
    assert "failed: test_cart.py::test_total" in stop(agent)


@pytest.mark.parametrize("first", ["sed -i 's/) - /) + /' cart.py", "echo 5 > discount.json"])
def test_a_failure_that_it_caused_from_the_shell_and_saw_twice_is_no_excuse(agent, first):
    agent.shell(first)
    ran(agent, output=RED, exit_code=1)
    agent.shell("echo >> cart.py")
    ran(agent, output=RED, exit_code=1)
    assert "failed: test_cart.py::test_total" in stop(agent)


def test_an_old_failure_that_was_mended_is_new_when_it_returns(agent):
    agent.repo.replace("cart.py", FIX, BUG)
    ran(agent, output=RED, exit_code=1)
    agent.edit("cart.py", BUG, FIX)
    ran(agent)
    agent.edit("cart.py", FIX, "0")
    ran(agent, output=RED, exit_code=1)
    assert stop(agent)


@pytest.mark.parametrize("fails_without", [True, False])
def test_a_run_without_the_edits_shows_whose_failure_it_is(agent, monkeypatch, fails_without):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
    commit(agent.repo, "Long ago", "--allow-empty", "--no-verify")
    agent.edit("cart.py", FIX, BUG)
    ran(agent, output=RED, exit_code=1)
    agent.shell("git -c user.name=A -c user.email=a@example.com stash")
    ran(agent, output=RED, exit_code=1) if fails_without else ran(agent)
    agent.shell("git stash pop")
    assert bool(stop(agent)) is not fails_without


def test_committing_a_failure_does_not_make_it_old(agent):
    identity = "-c user.name=A -c user.email=a@example.com"
    agent.shell(f"git status && echo 1/0 >> cart.py && git {identity} commit -qam Change")
    ran(agent, output=RED, exit_code=1)
    assert "failed: test_cart.py::test_total" in stop(agent)


def test_not_where_no_check_is_known_to_work(shop):
    shop.configure()
    agent = QuickAgent(shop)
    agent.prompt("Change the cart")
    agent.edit("cart.py", FIX, BUG)
    ran(agent, "pytest -q", "sh: 1: pytest: not found", exit_code=127)
    assert not stop(agent)
    ran(agent, "npm test", "Error: no test specified", exit_code=1)
    assert not stop(agent)


@pytest.mark.parametrize(("command", "sent_back"), [("pytest -q", False), ("npm start", True)])
def test_not_while_a_check_runs_in_the_background(agent, command, sent_back):
    agent.edit("cart.py", FIX, BUG)
    call = agent.call("Bash", command=command)
    agent.send("PostToolUse", **call, tool_response={"backgroundTaskId": "b1"})
    assert bool(stop(agent, background_tasks=[{"status": "running"}])) is sent_back


def test_a_reported_pass_does_not_satisfy_it_and_verify_does(agent):
    agent.edit("cart.py", FIX, f"({FIX})")
    agent.repo.capture(
        {"type": "command", "command": "pytest", "exit_code": 0, "output": "2 passed in 1s"}
    )
    assert stop(agent)
    agent.prompt("Again")
    agent.edit("cart.py", FIX, f"({FIX})")
    assert agent.repo.ask("verify")["verdict"] == "PASS"
    assert not stop(agent)


def test_it_can_be_switched_off(agent):
    agent.repo.configure(gates={"stop": False})
    agent.edit("cart.py", FIX, BUG)
    assert not stop(agent)
