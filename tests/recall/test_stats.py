from agentix.memory.finding import Kind
from tests.recall.knowledge import add
from tests.support import BUG, FIX


def test_what_was_shown_is_counted_and_teaches_nothing(repo):
    id = add(repo, "Money is in cents", Kind.RULE)
    before = repo.nodes()
    sizes = [len(repo.agent(session).start()) for session in "ab"]
    repo.drain()
    stats = repo.ask("stats")
    start = {"occasion": "start", "briefs": 2, "items": 2, "characters": sum(sizes)}
    assert stats["shown"][0] == start
    assert stats["most_shown"] == [{"id": id, "times": 2, "title": "Money is in cents"}]
    assert repo.nodes() == before
    assert "Money is in cents" in repo.say("stats")[1]


def test_a_cure_worked_once_its_failure_is_gone(repo):
    repo.agent().fix_the_cart()
    repo.drain()
    repo.replace("cart.py", FIX, BUG)
    agent = repo.agent("later")
    assert "fixed before" in agent.test()
    agent.test()
    repo.drain()
    stats = repo.ask("stats")
    assert (stats["cures_offered"], stats["cures_worked"]) == (1, 0)
    agent.edit("cart.py", BUG, FIX)
    agent.test()
    repo.drain()
    stats = repo.ask("stats")
    assert (stats["cures_offered"], stats["cures_worked"]) == (1, 1)
    assert [node["helped"] for node in repo.nodes("cure")] == [1]
