import re
import time

from agentix.memory import rebuild, retention
from agentix.memory.rules import decision
from tests.memory.test_lifecycle import cure, note, rule, shown
from tests.support import BUG, FIX, edit, failing_run, passing_run


def decide(repo, text):
    repo.capture({"type": "prompt", "text": f"Decision: {text}"})
    repo.drain()
    return next(node["id"] for node in repo.nodes("decision") if node["text"] == text)


def test_the_same_rules_give_the_same_memory(repo, store, monkeypatch):
    monkeypatch.setattr(rebuild, "_ACTIVITIES_PER_JOB", 2)
    fixed, wrong = cure(repo), decide(repo, "Prices are in dollars")
    rule(repo, "merge", decide(repo, "Prices are in cents"), note(repo, "Money is in cents"))
    rule(repo, "forget", wrong)
    rule(repo, "pin", fixed)
    repo.ask("memory", "feedback", fixed, "helped")
    repo.ask("memory", "feedback", decide(repo, "Ship on Fridays"), "harmed")
    before, observations = repo.nodes(), repo.ask("status")["observations"]
    done = repo.ask("memory", "rebuild")
    assert (done["activities"], done["unchanged"]) == (6, len(before))
    assert (repo.nodes(), repo.ask("status")["observations"]) == (before, observations)


def test_todays_rules_replace_what_no_person_vouched_for(repo, monkeypatch):
    dropped, vouched = decide(repo, "Prices are in dollars"), decide(repo, "Ship on Fridays")
    rule(repo, "validate", vouched)
    repo.capture({"type": "prompt", "text": "Agreed: we round half up"})
    repo.drain()
    monkeypatch.setattr(decision, "_ANNOUNCED", re.compile("Agreed: (.+)"))
    done = repo.ask("memory", "rebuild")
    assert (done["added"], done["removed"]) == (1, 1)
    assert {node["text"] for node in repo.nodes("decision")} == {
        "Ship on Fridays",
        "we round half up",
    }
    assert repo.ask("memory", "show", dropped).code == 2


def test_what_has_lost_its_sources_is_kept(repo, store):
    repo.agent().fix_the_cart()
    repo.drain()
    before = repo.nodes("cure")
    assert retention.prune_activities(store, before=time.time() + 1)
    assert repo.ask("memory", "rebuild")["removed"] == 0
    assert repo.nodes("cure") == before != []


def test_a_purge_does_not_cost_a_neighbour_its_place(repo):
    fixed = cure(repo)
    repo.capture(failing_run(error="assert 1 == 2"), edit(FIX, f"{BUG} * 2"), passing_run())
    repo.drain()
    [other] = [node["id"] for node in repo.nodes("cure") if node["id"] != fixed]
    rule(repo, "purge", other)
    assert repo.ask("memory", "rebuild")["added"] == 0
    assert shown(repo, fixed)["state"] == "validated"


def test_what_shared_a_source_with_a_purged_node_stands(repo):
    repo.capture(
        {"type": "prompt", "text": "Decision: Buy Vexmoor in May\nDecision: Ship on Fridays"}
    )
    repo.drain()
    ids = {node["text"]: node["id"] for node in repo.nodes("decision")}
    rule(repo, "purge", ids["Buy Vexmoor in May"])
    repo.ask("memory", "rebuild")
    assert [node["text"] for node in repo.nodes("decision")] == ["Ship on Fridays"]


def test_a_whole_conversation_is_rebuilt_as_it_was(repo):
    asked = {"type": "prompt", "text": "Fix the total. Always keep prices in cents."}
    detour = [edit(BUG, "sum(prices)"), failing_run(), edit("sum(prices)", BUG)]
    repo.capture(asked, failing_run(), *detour, edit(), passing_run(), {"type": "stop"})
    repo.drain()
    before = repo.nodes()
    assert {"cure", "rule", "handoff"} <= {node["kind"] for node in before}
    assert repo.ask("memory", "rebuild")["unchanged"] == len(before)
    assert repo.nodes() == before
