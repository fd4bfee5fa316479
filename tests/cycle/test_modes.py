"""Read-only turns, audits and sprints."""

import pytest

from agentix.mcp.tools.cycle import cycle as tool
from agentix.work.board import notes, planning, proof, reading
from agentix.work.board.model import Draft, NoteKind
from agentix.work.tier import Tier
from tests.cycle.conftest import Player

WRITES = (
    *("echo x > a.txt", "sed -i s/a/b/ tax.py", "mkdir new", "git commit -am x", "git stash"),
    *("git -C . switch -c b", "git branch b", "sh -c 'npm install'", "ruff check --fix ."),
)
READS = (
    *("cat tax.py > /dev/null", "git log | head", "git branch -a", "git stash list", "pytest -q"),
    *("grep 'git commit' -r . 2>&1", "ruff format --check .", "agentix cycle review code 'rm x'"),
)


@pytest.mark.parametrize("prompt", ["aa: explore the tax", "aa: --dry-run tidy tax.py", "audit:"])
def test_writes_are_refused_for_that_turn_and_that_conversation(shop, agent, prompt):
    edit = {"file_path": str(shop.root / "tax.py"), "old_string": "5", "new_string": "4"}
    assert "read-only" in agent.prompt(prompt)

    assert "read-only" in agent.refusal("Edit", **edit)
    assert [c for c in WRITES if "read-only" not in agent.refusal("Bash", command=c)] == []
    assert [c for c in READS if agent.refusal("Bash", command=c)] == []
    assert Player(shop, "other").refusal("Edit", **edit) == ""
    agent.prompt("Now do it")
    assert agent.refusal("Edit", **edit) == ""


def test_a_write_that_the_guard_could_not_see_is_told_once(shop, agent):
    agent.prompt("aa: explore")
    shop.write("built.py", "x = 1\n")

    assert "built.py" in agent.stop()
    assert agent.stop(stop_hook_active=True) == ""


def test_a_question_in_the_middle_of_a_task_does_not_end_it(agent):
    agent.open("aa: Tidy tax.py")
    agent.prompt("aa: explore the callers")
    agent.prompt("aa: explore their tests")

    assert f"{agent.id} is still open" in agent.prompt("Go on")
    agent.work()
    assert "done" in agent.stop()


def test_an_audit_ends_in_one_report_once_every_area_has_reported(shop, agent):
    assert "- data:" in agent.open("audit: security, data")
    tool.call(shop.workspace, {"action": "review", "lens": "data", "text": "low tax.py:2 floors"})
    assert "no report on security" in agent.stop()
    assert agent.step("close").code == 1
    agent.step("review", "security", "Nothing found")

    report = tool.call(shop.workspace, {"action": "close"}).text
    assert report.endswith("## security\nNothing found\n\n## data\nlow tax.py:2 floors")
    agent.prompt("Thanks")
    assert agent.step("show", "--id", agent.id)["text"] == report


def test_a_sprint_chains_its_tasks_and_each_close_gives_the_next(shop, agent):
    agent.open("aa: sprint Tidy tax.py; Tidy cart.py")
    assert "cycle next" in agent.stop()
    assert "Tidy tax.py" in agent.step("next")["text"]
    first, second = f"{agent.id}.1", f"{agent.id}.2"
    assert reading.get(shop.store, second).waits_for == [first]

    agent.work()
    assert "cycle close" in agent.stop()
    assert f"Task {second}: Tidy cart.py" in agent.step("close")["text"]
    assert agent.step("close").code == 1  # The first task's change is not the second's.
    agent.work("cart.py")
    assert "The sprint ends here" in agent.step("close")["text"]
    shop.drain()
    assert [reading.get(shop.store, id).state for id in (first, second)] == ["done", "done"]
    assert agent.stop() == ""


def test_a_sprint_takes_a_boards_tasks_with_their_corrections_and_verify_command(shop, agent):
    draft = Draft("T1", "Tidy", verify="test -f tax.py", paths=["tax.py"], tier=Tier.LOW)
    planning.add(shop.workspace, draft)
    agent.open("aa: sprint")
    assert "agentix task verify T1" in agent.step("next")["text"]
    agent.work()
    notes.add(shop.workspace, "T1", NoteKind.CORRECTION, "Keep the name", by="ann")

    assert "Keep the name" in agent.step("close")["text"]
    assert agent.step("close").code == 1
    assert reading.get(shop.store, "T1").state == "in_progress"
    proof.run(shop.workspace, "T1")
    assert agent.step("close").code == 0
    assert reading.get(shop.store, "T1").state == "done"


def test_outside_a_cycle_a_hook_loads_none_of_it(shop, agent):
    agent.open("aa: Tidy tax.py")
    other = shop.agent("other")
    payload = other.payload("PreToolUse", **other.call("Bash", command="ls"))
    command = shop.hook_command().replace(" -I ", " -I -X importtime ").replace("2>/dev/null", "")

    imported = shop.hook(payload, command=command).stderr.decode()

    assert "agentix.work.cycle\n" in imported
    assert "agentix.work.cycle." not in imported
