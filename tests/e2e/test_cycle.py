"""Real hosts run an `aa:` task to its receipt."""

import pytest

from tests.e2e.hosts import AWAIT_MCP, HOSTS, converse
from tests.support import BUG, FIX, PYTEST


def tool(name, **given):
    return {"mcp": "agentix", "tool": name, "input": given}


@pytest.mark.parametrize("host", HOSTS)
def test_a_host_cannot_close_a_task_until_its_gates_pass(make_repo, host):
    repo = make_repo().with_shop().init(host)
    repo.configure(checks={"test": f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {PYTEST}"})
    wrong, line = "sum(prices) * discount", "    return {}".format
    # `opencode run` exits at its first stop.
    gives_up = [{"say": "All done."}] * (host != "opencode")
    steps = [
        {"read": "cart.py"},
        {"edit": "cart.py", "old": line(BUG), "new": line(wrong)},
        {"shell": PYTEST},
        tool("cycle", action="close"),
        *gives_up,
        {"edit": "cart.py", "old": line(wrong), "new": line(FIX)},
        {"shell": PYTEST},
        tool("cycle", action="close"),
        {"say": "Here is the receipt."},
    ]
    script = {"prompt": "aa: Take the discount off in cart.py", "steps": steps}

    requests = converse(repo, host, script, *AWAIT_MCP.get(host, ()))

    repo.drain()
    [receipt] = repo.ask("cycle", "list")["items"]
    assert f"agentix opened task {receipt['id']}, tier LOW" in requests
    assert f"cannot close while a gate is red. Repair {1 + len(gives_up)} of 3" in requests
    assert f"Receipt {receipt['id']}: done" in requests
    assert (receipt["changed"], receipt["gates"]["tests"]) == (["cart.py"], "PASS")
    # The host has found the skills, and has not loaded them.
    assert "aa-audit" in requests
    assert "Review last, as an edit voids" not in requests
