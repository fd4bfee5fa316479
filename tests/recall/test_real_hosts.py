import pytest

from agentix.memory.finding import Kind
from tests.e2e.hosts import converse
from tests.recall.knowledge import add, learn_a_variant
from tests.support import BUG, FIX

RULE = "Money is kept in whole cents"


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_the_model_receives_each_kind_of_brief(make_repo, host):
    repo = make_repo().with_shop().init(host)
    add(repo, RULE, Kind.RULE)
    add(repo, "Refunds are issued through the ledger service")
    add(repo, "Totals are never negative", Kind.RULE, paths=["cart.py"])
    learn_a_variant(repo)
    change = {"edit": "cart.py", "old": f"    return {BUG}", "new": f"    return {FIX}"}
    steps = [{"read": "cart.py"}, change, {"shell": "py.test --version"}, {"say": "Seen."}]

    requests = converse(repo, host, {"prompt": "Why do refunds skip the ledger?", "steps": steps})

    for told in (RULE, "issued through the ledger", "never negative", "has failed here before"):
        assert told in requests
    repo.drain()
    assert [each["briefs"] for each in repo.ask("stats")["shown"][:4]] == [1, 1, 1, 1]


def test_claude_code_is_briefed_again_after_it_compacts(repo, tmp_path):
    add(repo, RULE, Kind.RULE)
    home = ["--home", tmp_path / "host-home"]

    def turn(prompt, *options):
        return converse(
            repo, "claude", {"prompt": prompt, "steps": [{"say": "Ok."}]}, *home, *options
        )

    assert RULE in turn("Hello")
    turn("/compact", "--host-arg=--continue")
    assert RULE in turn("continue", "--host-arg=--continue")
    repo.drain()
    assert repo.ask("stats")["shown"][0]["briefs"] == 2
