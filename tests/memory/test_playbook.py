import time

import pytest

from agentix.mcp.server import Toolbox
from agentix.memory import knowledge
from tests.mcp.client import call
from tests.memory.test_lifecycle import note, rule, shown
from tests.support import BUG, FIX, PYTEST


def tried(store, id, outcomes):
    """`+` helped and `-` harmed, each in a conversation of its own."""
    with store.transaction():
        for sign in outcomes:
            knowledge.count_trial(
                store, id, f"c{time.time_ns()}", helped=sign == "+", at=time.time()
            )


def lesson(repo, text, *options):
    return note(repo, text, "--kind", "lesson", *options)


def test_a_lesson_has_a_trigger_and_a_test(repo):
    id = lesson(repo, "Clear the cache\nfirst", "--when", "totals are stale", "--test", "pytest -q")
    [entry] = repo.ask("memory", "playbook")["items"]
    assert (entry["advice"], entry["trigger"], entry["test"]) == (
        "Clear the cache\nfirst",
        "totals are stale",
        "pytest -q",
    )
    assert repo.ask("recall", "stale totals")["items"][0]["id"] == id
    assert repo.ask("remember", "A note", "--when", "ever").code == 2


def test_feedback_counts_once_a_conversation(repo):
    id, toolbox = lesson(repo, "Clear the cache first"), Toolbox(str(repo.root))
    repo.capture({"type": "read", "path": "cart.py"}, session="one")
    for helped in (False, True, True):
        tally = call(toolbox, "feedback", id=id, helped=helped)
    assert (tally["helped"], tally["harmed"]) == (1, 0)
    repo.capture({"type": "read", "path": "cart.py"}, session="two")
    repo.ask("memory", "feedback", id, "harmed")
    tally = rule(repo, "feedback", id, "harmed")
    assert (tally["helped"], tally["harmed"], shown(repo, id)["state"]) == (1, 2, "proposed")


def test_upkeep_retires_what_harms_as_often_as_it_helps(repo, store):
    records = {"----": False, "+++--": False, "++---": True, "+++---": True}
    ids = {record: lesson(repo, f"Lesson {record} of the day") for record in records}
    for record, id in ids.items():
        tried(store, id, record)
    repo.drain()
    assert {r: shown(repo, id)["state"] == "obsolete" for r, id in ids.items()} == records
    [entry] = repo.ask("memory", "history", ids["++---"])["items"]
    assert (entry["actor"], entry["reason"]) == ("upkeep", "harmed 3 times and helped 2")
    rule(repo, "restore", ids["++---"])
    assert repo.ask("memory", "upkeep")["harmful"] == []
    tried(store, ids["++---"], "-----")
    assert repo.ask("memory", "upkeep")["harmful"] == [ids["++---"]]


def test_complaints_send_a_pin_or_a_persons_rule_to_review_instead(repo, store):
    pinned = rule(repo, "pin", lesson(repo, "Clear the cache"))["id"]
    law = note(repo, "Never push to main", "--kind", "rule", "--as-user")
    for id in (pinned, law):
        tried(store, id, "-----")
    assert repo.ask("memory", "upkeep")["harmful"] == []
    items = repo.ask("memory", "review")["items"]
    assert {item["id"]: item["reason"] for item in items} == {pinned: "harmful", law: "harmful"}


def test_the_playbook_keeps_its_sixty_best(repo, store):
    vouched, useful = lesson(repo, "A person's", "--as-user"), lesson(repo, "A useful one")
    oldest = lesson(repo, "The oldest untried")
    harmful = [lesson(repo, f"Lesson {number}") for number in range(59)][-1]
    tried(store, useful, "+")
    tried(store, harmful, "-")
    repo.drain()
    book = repo.ask("memory", "playbook")
    assert book["total"] == 60 and [e["id"] for e in book["items"][:2]] == [vouched, useful]
    assert {e["id"] for e in repo.ask("memory", "history")["items"]} == {oldest, harmful}
    rule(repo, "restore", harmful)
    assert repo.ask("memory", "upkeep")["surplus"] not in ([], [harmful])


@pytest.mark.parametrize("test", ["test_cart.py::test_total", PYTEST])
def test_a_lesson_is_judged_by_how_its_test_ended(repo, test):
    options = ("--when", "the cart total with a discount is wrong", "--test", test, "--as-user")
    id = lesson(repo, "Subtract the discount from the cart total", *options)

    def record():
        repo.drain()
        repo.ask("memory", "upkeep")
        return shown(repo, id)["helped"], shown(repo, id)["harmed"]

    stuck, lucky = repo.agent("stuck"), repo.agent("lucky")
    for agent in (stuck, lucky):
        assert id in agent.prompt("The cart total with a discount is wrong")
        agent.test()
    assert record() == (0, 0)
    stuck.send("SessionEnd")
    lucky.edit("cart.py", BUG, FIX)
    lucky.test()
    lucky.send("SessionEnd")
    assert record() == record() == (1, 1)
