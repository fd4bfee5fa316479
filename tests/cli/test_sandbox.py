"""The commands in the shell of a sandboxed agent, to which all of `.git` is read-only."""

import json
import os
import shlex
import shutil
import subprocess

import pytest

from agentix.cli.sandbox import TOOLS
from agentix.mcp.tool import discover
from tests.support import AGENTIX, BUG, FIX, PYTEST, Result, edit, failing_run, passing_run

# A read-only mount, as Codex makes, where this user may mount. Otherwise the files' modes do it.
MOUNTED = 'mount --bind .git .git && mount -o remount,bind,ro .git && exec "$@"'
UNPRIVILEGED = "setpriv --bounding-set=-dac_override" if os.geteuid() == 0 else ""
MODES = f'chmod -R u-w .git; {UNPRIVILEGED} "$@"; code=$?; chmod -R u+w .git; exit $code'


@pytest.fixture
def shell(repo):
    mounted = ["unshare", "-rm", "sh", "-c", MOUNTED, "sh"]
    trial = subprocess.run(["env", *mounted, "true"], cwd=repo.root, capture_output=True)
    prefix = ["sh", "-c", MODES, "sh"] if trial.returncode else mounted

    def run(*arguments):
        command = [*prefix, *AGENTIX, *map(str, arguments)]
        return subprocess.run(command, cwd=repo.root, capture_output=True, text=True)

    return run


@pytest.fixture
def ask(shell):
    def run(*arguments):
        done = shell(*arguments, "--json")
        result = Result(json.loads(done.stdout))
        result.code = done.returncode
        return result

    return run


@pytest.mark.parametrize("in_use", [False, True], ids=["at rest", "open elsewhere"])
def test_queries_answer_and_are_up_to_date(repo, ask, in_use):
    repo.capture(failing_run(), edit(), passing_run())
    repo.drain()
    repo.ask("recall", "total")  # The caches exist, and fall behind.
    repo.ask("code", "index")
    if in_use:
        repo.store.value("SELECT 1 FROM node")
    node = repo.ask("remember", "Totals are cents", "--path", "cart.py::total", "--as-user")
    repo.replace("cart.py", BUG, FIX)
    assert (repo.state / "store.db-wal").exists() == in_use
    found = ask("recall", "cents")["items"]
    assert [(hit["id"], hit["state"]) for hit in found] == [(node["id"], "suspect")]
    assert [each["name"] for each in ask("code", "symbols", "cart.py")["items"]] == [
        "total",
        "count",
    ]
    assert ask("code", "affected", "cart.py")["tests"] == ["test_cart.py"]
    assert ask("status")["knowledge"] == len(repo.nodes())


def test_queries_answer_with_no_cache_at_all(repo, ask):
    repo.ask("remember", "Totals are cents")
    shutil.rmtree(repo.state / "cache")
    assert ask("recall", "cents")["total"] == 1


def test_a_write_is_refused_and_names_its_tool(repo, ask):
    refused = ask("remember", "Totals are cents")
    assert (refused.code, refused["status"]) == (1, "REFUSED")
    assert "`remember` tool" in refused["error"]
    assert "terminal of their own" in ask("queue", "pause")["error"]
    assert "terminal of their own" in ask("worker", "start")["error"]
    assert repo.nodes() == []


def test_every_tool_that_is_named_exists_and_writes():
    assert set(TOOLS.values()) <= {name for name, tool in discover().items() if tool.writes}


def test_run_works_and_the_hosts_hook_records_it(repo, shell):
    agent, command = repo.agent(), ["run", "--", *shlex.split(PYTEST)]

    def check():
        call = agent.call("Bash", command=shlex.join(["agentix", *command]))
        agent.send("PreToolUse", **call)
        done = shell(*command)
        assert done.stderr == ""
        if done.returncode:
            agent.send("PostToolUseFailure", **call, error=f"Exit code 1\n{done.stdout}")
        else:
            agent.send("PostToolUse", **call, tool_response={"stdout": done.stdout})
        return done.returncode

    assert check() == 1
    agent.edit("cart.py", BUG, FIX)
    assert check() == 0
    repo.drain()
    [cure] = repo.nodes("cure")
    assert (cure["state"], FIX in cure["text"]) == ("validated", True)


def test_verify_gives_its_verdict(repo, ask):
    repo.configure(checks={"test": PYTEST})
    repo.replace("cart.py", BUG, "sum(prices) * discount")
    failed = ask("verify")
    assert (failed.code, failed["verdict"]) == (1, "FAIL")
    repo.replace("cart.py", "sum(prices) * discount", FIX)
    passed = ask("verify")
    assert (passed.code, passed["verdict"]) == (0, "PASS")


def test_a_gate_answers_and_the_hook_records_what_verify_ran(repo, shell, ask):
    repo.configure(checks={"test": PYTEST})
    repo.ask("status")
    assert ask("gate", "secrets")["verdict"] == "PASS"
    agent = repo.agent()
    agent.prompt("Fix the cart")
    agent.edit("cart.py", BUG, FIX)

    call = agent.call("Bash", command="agentix verify")
    agent.send("PreToolUse", **call)
    done = shell("verify")
    agent.send("PostToolUse", **call, tool_response={"stdout": done.stdout})
    assert (done.returncode, "not stored" in done.stdout) == (0, True)
    assert agent.answer("Stop") == {}
