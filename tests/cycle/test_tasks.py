"""An `aa:` task from its prompt to its receipt."""

import time

import pytest

from agentix.work.board import reading, review
from agentix.work.cycle import filing, model, prompts, state
from agentix.work.cycle.model import AREAS, LENSES
from agentix.work.restore import points
from tests.cycle.conftest import Player
from tests.gates.conftest import TOKEN
from tests.support import BUG, FIX


@pytest.mark.parametrize(
    ("prompt", "order"),
    [
        ("aaa: no", None),
        ("Say aa: to open", None),
        ("/aardvark", None),
        (" AA:Add a --dry-run option", ("task", "Add a --dry-run option", ())),
        ("aa: explorer is slow", ("task", "explorer is slow", ())),
        ("aa: stop the leak", ("task", "stop the leak", ())),
        ("/aa explore: why?", ("explore", "why?", ())),
        ("aa: --dry-run tidy", ("dry-run", "tidy", ())),
        ("aa: sprint --dry-run a; b", ("dry-run", "a; b", ())),
        ("aa: sprint one; two", ("sprint", "one; two", ("one", "two"))),
        ("aa: sprint\n1. a; b\n2. c", ("sprint", "1. a; b\n2. c", ("a; b", "c"))),
        ("aa: sprint release", ("sprint", "release", ())),
        ("audit: back end and data", ("audit", "back end and data", ("backend", "data"))),
        ("$aa-audit the payment code", ("audit", "the payment code", tuple(AREAS))),
        ("aa:", ("help", "", ())),
    ],
)
def test_prompts(prompt, order):
    assert prompts.parse(prompt) == order


def test_a_low_task_gets_few_steps_and_closes_with_a_receipt(shop, agent):
    rule = shop.ask("remember", "Tax is rounded down", "--kind=rule", "--path=tax.py", "--as-user")
    shop.write("README.md", "The user's own uncommitted work.\n")
    told = agent.open(f"aa: Round the tax in tax.py, not with {TOKEN}")
    assert "tier LOW" in told
    assert told.count("Tax is rounded down") == 1
    assert not {"Analyse:", "Review"} & set(told.split())
    assert agent.stop() == ""  # Nothing has changed, so it may be asking a question.

    agent.prompt("Yes, go on")
    agent.work()
    assert f"Receipt {agent.id}: done, LOW" in agent.stop()
    assert agent.stop(stop_hook_active=True) == ""

    receipt = agent.receipt()
    assert (receipt["changed"], receipt["recalled"]) == (["tax.py"], [rule["id"]])
    assert receipt["gates"]["tests"] == "PASS"
    assert points.get(shop.workspace, receipt["restore_point"]).kind == "automatic"
    task = reading.get(shop.store, agent.id)
    assert (task.state, task.scope) == ("done", ["tax.py"])
    assert shop.ask("stats")["effort"]["grades"]["matched"] == 1
    assert TOKEN.encode() not in shop.state_bytes()


def test_a_red_gate_keeps_it_open_leads_with_the_cure_and_bounds_repairs(shop, agent):
    shop.replace("cart.py", FIX, BUG)
    shop.commit()
    agent.fails()
    agent.edit("cart.py", BUG, FIX)
    agent.passes()
    shop.commit()
    shop.drain()

    agent.open("aa: Tidy cart.py")
    agent.edit("cart.py", FIX, BUG)
    agent.fails()
    first = agent.stop()
    assert first.index("This failure was fixed before") < first.index("FAIL tests")
    assert "not be asked again" not in first
    assert (refused := agent.step("close")).code == 1
    assert "Repair 2 of 3" in refused["text"]
    assert "Repair 3 of 3" in agent.stop(stop_hook_active=True)
    assert f"{agent.id}: blocked" in agent.stop(stop_hook_active=True)
    assert agent.stop(stop_hook_active=True) == ""
    assert agent.receipt()["phase"] == reading.get(shop.store, agent.id).state == "blocked"
    assert shop.ask("stats")["effort"]["grades"]["missed"] == 1

    assert "aa-" not in agent.prompt("Why?")
    assert agent.id in agent.prompt("aa: continue")
    agent.edit("cart.py", BUG, f"{FIX} - 0")
    agent.passes()
    assert agent.step("close")["phase"] == reading.get(shop.store, agent.id).state == "done"


def test_neither_a_stale_pass_nor_a_commit_closes_it(shop, agent):
    agent.open("aa: Tidy tax.py")
    agent.work()
    shop.write("tax.py", (shop.root / "tax.py").read_text() + f'KEY = "{TOKEN}"\n')
    shop.git("-c", "core.hooksPath=none", "commit", "-qam", "Hide it")
    assert "FAIL secrets" in agent.stop()

    shop.replace("tax.py", TOKEN, "")
    assert ["UNVERIFIED" in agent.stop() for _ in range(3)] == [True, True, False]
    assert agent.receipt()["phase"] == "open"


def test_the_real_change_raises_the_tier_and_high_needs_four_lenses_and_a_reviewer(shop, agent):
    agent.open("aa: Tidy tax.py")
    shop.write("login.py", "USERS = []\n")
    agent.passes()
    assert 'login.py touches auth ("login")' in agent.stop()
    assert agent.step("raise", "low").code == 1
    assert agent.step("review", "style", "Fine").code == 2
    assert agent.step("review", "security", " ").code == 2
    for lens in LENSES:
        agent.step("review", lens, "Nothing found")
    agent.work("login.py")
    assert "simplicity" in agent.step("close")["text"]  # The edit voided them.

    for lens in LENSES:
        agent.step("review", lens, "Nothing found")
    assert [agent.step("lesson", f"Lesson {n}").code for n in "abcd"] == [0, 0, 0, 1]
    assert "in_review, HIGH, raised from LOW" in agent.step("close")["text"]
    assert [node["state"] for node in shop.nodes("lesson")] == ["proposed"] * 3
    shop.drain()  # The hooks' earlier states arrive late, and change nothing.
    approving = f"agentix task approve {agent.id} --reviewer ann --note Fine"
    assert "any name" in agent.refusal("Bash", command=approving)
    assert review.approve(shop.workspace, agent.id, "ann", finding="Read it").task.state == "done"


def test_an_edit_before_a_worker_files_the_task_is_not_approved_with_it(shop, agent):
    agent.open("aa: Tidy the login in tax.py")
    agent.work()
    for lens in LENSES:
        agent.step("review", lens, "Nothing found")
    assert "in_review" in agent.stop()
    assert agent.step("list")["items"][0]["phase"] == "in_review"
    shop.write("tax.py", "broken")
    shop.drain()
    assert shop.ask("task", "approve", agent.id, "--reviewer", "ann", "--note", "Fine").code == 1


def test_a_correction_keeps_the_stop_from_closing_it(shop, agent):
    agent.open("aa: Tidy tax.py")
    shop.drain()
    agent.work()
    shop.ask("task", "note", agent.id, "Keep the name", "--kind", "correction")
    assert "agentix cycle close" in agent.stop()
    assert "Keep the name" in agent.step("close")["text"]
    assert agent.step("close")["phase"] == "done"


def test_documents_close_without_a_test_run(shop, agent):
    shop.write("README.md", "A shp.\n")
    shop.commit()
    agent.open("aa: Mend the typo in the README")
    agent.edit("README.md", "shp", "shop")

    assert "done, LOW" in agent.stop()


def test_time_worked_leaves_out_waiting_for_the_user(shop, agent, monkeypatch):
    now = float(int(time.time()))
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: now)
        agent.open("aa: Tidy tax.py")
        now += 60
        agent.stop()
        now += 600
        agent.prompt("Go on")
        now += 30
        agent.read("tax.py")
        agent.edit("tax.py", "// 5", "// 5 + 0")
        now += 900  # The user breaks the turn off, which no hook tells.
        agent.prompt("aa: stop")

    receipt = agent.receipt()
    assert (receipt["worked_seconds"], receipt["elapsed_seconds"]) == (90, 1590)
    assert (receipt["phase"], reading.get(shop.store, agent.id).archived) == ("cancelled", True)


def test_conversations_keep_their_own_tasks_also_through_a_compaction(shop, agent):
    agent.open("aa: Tidy tax.py")
    (other := Player(shop, "s2")).open("aa: Tidy cart.py")

    assert agent.step("close").code == 2
    assert other.id in other.step("show", "--id", other.id)["text"]
    assert agent.id in agent.start("compact")
    assert Player(shop, "s3").stop() == ""


def test_a_task_in_another_worktree_is_filed_there(shop):
    agent = Player(shop.worktree("side"))
    agent.open("aa: Tidy tax.py")
    agent.work()
    assert "done" in agent.stop()
    shop.drain()

    task = reading.get(shop.store, agent.id)
    assert (task.state, task.worktree) == ("done", "side")


def test_a_damaged_state_is_reported_once_and_closes_nothing(shop, agent):
    agent.open("aa: Tidy tax.py")
    [cycle] = state.present(shop.project)
    assert model.loads(model.dumps(cycle)) == cycle
    shop.write(state.path_of(shop.project, cycle), "{")

    assert agent.stop() == ""
    assert "was damaged" in agent.start()
    shop.drain()
    assert filing.get(shop.store, agent.id).phase == "open"
