"""Real hosts obey the stop gate, and their commits are known for an agent's."""

import pytest

from tests.e2e.hosts import HOSTS, converse
from tests.support import BUG, FIX


@pytest.mark.parametrize("host", HOSTS)
def test_a_host_is_sent_back_once_and_then_let_go(make_repo, host):
    if host == "opencode":
        pytest.skip("`opencode run` exits when a turn ends, before a plugin can answer")
    repo = make_repo().with_shop().init(host)
    test = {"shell": "python -m pytest -q"}
    steps = [
        {"read": "cart.py"},
        test,
        {"edit": "cart.py", "old": f"    return {BUG}", "new": f"    return {FIX}"},
        {"say": "Done."},
        {"say": "Done all the same."},
    ]
    requests = converse(repo, host, {"prompt": "Fix the cart.", "steps": steps})

    assert "You edited cart.py, and no test has run since" in requests
    repo.drain()
    entries = repo.ask("ledger", "--gate", "stop")["items"]
    assert [(each["verdict"], each["outcome"]) for each in reversed(entries)] == [
        ("UNVERIFIED", "blocked"),
        ("UNVERIFIED", "allowed"),
    ]


def test_an_agents_fix_without_a_test_is_not_committed(make_repo):
    repo = make_repo().with_shop().init("claude")
    repo.replace("cart.py", BUG, FIX)
    commit = "git -c user.name=A -c user.email=a@example.com commit -am 'Fix the total'"
    script = {"prompt": "Commit it.", "steps": [{"shell": commit}, {"say": "Done."}]}

    assert "blocked (fix-test)" in converse(repo, "claude", script)
    assert repo.git("log", "--format=%s") == "Add the cart\n"
