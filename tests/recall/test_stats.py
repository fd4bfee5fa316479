from agentix.memory.finding import Kind
from tests.recall.knowledge import add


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
