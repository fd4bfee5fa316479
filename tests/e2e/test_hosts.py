"""Each real host, set up by `init` alone, in a folder whose name needs quoting."""

import json
import shlex
import shutil
import sys

import pytest

from agentix import activity, person
from tests.e2e.hosts import AWAIT_MCP, FIX_TEST, HOSTS, converse
from tests.hosts.support import stored
from tests.support import BUG, FIX, wait_for

OFFER = "This failure was fixed before"


def shop(make_repo, *hosts):
    repo = make_repo("Jane Doe/José (x)/shop").with_shop()
    repo.write("build/out.txt", "")
    options = [f"--host={host}" for host in hosts]
    assert repo.run("init", "--no-model", *options).returncode == 0
    return repo


def bring_the_bug_back(repo):
    repo.replace("cart.py", FIX, BUG)
    # Python would take the file for unchanged if its size and its second are the same.
    shutil.rmtree(repo.root / "__pycache__", ignore_errors=True)


def expected_cure(make_repo):
    repo = make_repo("reference").with_shop().init()
    repo.agent().fix_the_cart()
    repo.drain()
    [cure] = repo.nodes("cure")
    return cure["id"], cure["title"]


@pytest.mark.parametrize("host", HOSTS)
def test_a_host_learns_the_cure_and_another_is_handed_it(make_repo, host):
    other = "codex" if host == "claude" else "claude"
    repo = shop(make_repo, host, other)

    assert OFFER not in converse(repo, host, FIX_TEST)
    [cure] = wait_for(lambda: repo.nodes("cure"), "the service to learn the cure")
    assert (cure["state"], cure["paths"]) == ("validated", ["cart.py"])
    assert f"-    return {BUG}\n+    return {FIX}" in cure["text"]
    assert (cure["id"], cure["title"]) == expected_cure(make_repo)
    told = stored(repo, host)
    assert [each.text for each in told if each.type == "prompt"] == [FIX_TEST["prompt"]]
    runs = [each for each in told if each.type == "command" and "-m pytest" in each.command]
    assert [run.exit_code for run in runs] == [1, 0]
    assert {activity.intent_id(run.call) for run in runs} <= {e.id for e in told if e.snapshot}
    assert repo.git("status", "--porcelain", "--", ":!build", ":!*.pyc") == " M cart.py\n"

    bring_the_bug_back(repo)
    steps = [{"shell": "python -m pytest -q"}, {"say": "Seen."}]
    requests = converse(repo, other, {"prompt": "Run it.", "steps": steps})
    assert OFFER in requests
    assert f"+    return {FIX}" in requests
    assert repo.ask("status")["trouble"] == []


@pytest.mark.parametrize("host", HOSTS)
def test_a_host_is_handed_a_cure_calls_recall_and_is_known_for_an_agent(make_repo, host):
    repo = shop(make_repo, *dict.fromkeys([host, "claude"]))
    repo.agent().fix_the_cart()
    bring_the_bug_back(repo)
    repo.ask("remember", "Invoices are numbered by the zanzibar sequence", "--as-user")
    repo.drain()
    steps = [
        {"shell": "python -m pytest -q"},
        {"mcp": "agentix", "tool": "recall", "input": {"query": "invoices numbered"}},
        {"shell": "env > variables.txt"},
        {"say": "Seen."},
    ]
    requests = converse(repo, host, {"prompt": "Go on.", "steps": steps}, *AWAIT_MCP.get(host, ()))

    assert OFFER in requests
    assert "zanzibar" in json.dumps(tool_results(requests))
    names = {
        line.partition("=")[0] for line in (repo.root / "variables.txt").read_text().split("\n")
    }
    assert names & set(person.HOST_VARIABLES)


def tool_results(requests):
    """The results in the last request, whichever of the three wire formats it has."""
    found = []

    def collect(value):
        kind = value.get("type")
        if kind in ("tool_result", "function_call_output") or "functionResponse" in value:
            found.append(value)
        return value

    last = [line for line in requests.splitlines() if json.loads(line)["scripted"]][-1]
    json.loads(last, object_hook=collect)
    return found


# Stands in for the advisers, so that the host is given every kind of answer through the real hook.
EVERY_ANSWER = """
import sys
from agentix.activity import Type
from agentix.hosts.contract import Answer
from agentix.hooks.process import main
from agentix.respond import handling
from agentix.respond.event import Advice

def advise(event):
    told = event.activity
    if told.type is Type.INTENT and "touch" in told.command:
        return Advice(Answer(**{told.command.split()[1]: f"REASON-{told.command.split()[1]}"}))
    if told.type is Type.STOP:
        return None if told.repeated else Advice(Answer(send_back="REASON-send-back"))
    return Advice(Answer(context=f"CONTEXT-{told.type}"))

handling._ADVISERS = (dict.fromkeys(Type, (advise,)),)
main(sys.argv[1])
"""


@pytest.mark.parametrize("host", HOSTS)
def test_a_host_obeys_each_kind_of_answer(make_repo, monkeypatch, host):
    repo = make_repo().with_shop()
    script = repo.root.parent / "every_answer.py"
    script.write_text(EVERY_ANSWER)
    line = shlex.join([sys.executable, str(script), host])
    monkeypatch.setattr("agentix.install.command.hook_command", lambda _: line)
    repo.init(host)
    steps = [{"shell": "touch deny"}, {"shell": "touch ask"}, {"shell": "echo hi"}, {"say": "End."}]
    requests = converse(repo, host, {"prompt": "Go on.", "steps": steps})

    assert not {"deny", "ask"} & {path.name for path in repo.root.iterdir()}
    expected = "REASON-deny REASON-ask CONTEXT-session_start CONTEXT-prompt CONTEXT-command"
    assert [each for each in expected.split() if each not in requests] == []
    told = stored(repo, host)
    assert [each.text for each in told if each.type == "prompt"] == ["Go on."]
    if host != "opencode":  # `opencode run` exits as soon as the session is idle.
        assert "REASON-send-back" in requests
        assert [each.repeated for each in told if each.type == "stop"] == [False, True]
