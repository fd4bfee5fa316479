"""The guard through the installed hook. No command in a payload is run."""

import json
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from freezegun import freeze_time

from agentix.activity import Activity, Type
from agentix.gates.guard import approvals

CANNOT_ASK = {"permission_mode": "bypassPermissions"}
RESET = "git reset --hard"


def before(agent, tool, fields=None, **given):
    """The decision and its reason, or the context for a call that may go ahead."""
    answer = agent.answer("PreToolUse", **agent.call(tool, **given), **(fields or {}))
    output = answer.get("hookSpecificOutput", {})
    reason = output.get("permissionDecisionReason") or output.get("additionalContext", "")
    return output.get("permissionDecision"), reason


def stopped_with_id(agent, command=RESET):
    decision, reason = before(agent, "Bash", CANNOT_ASK, command=command)
    assert decision == "deny"
    return re.search(r"agentix approve (\w+)", reason)[1]


def test_stops_are_answered_and_recorded_and_allowed_commands_are_not(repo):
    agent = repo.agent()
    assert before(agent, "Bash", command="git status") == (None, "")
    assert before(agent, "Bash", command=RESET)[0] == "ask"
    assert before(agent, "Bash", command="git commit --no-verify")[0] == "deny"
    repo.drain()

    told = [(e["subject"], e["outcome"], e["rule"]) for e in repo.ask("ledger")["items"]]
    assert told == [("git commit --no-verify", "blocked", "gates"), (RESET, "asked", "discard")]


def test_file_tools_are_guarded(repo):
    repo.configure(guard={"protected": ["migrations"]})
    agent = repo.agent()

    def decision(tool, path, **given):
        return before(agent, tool, file_path=str(repo.root / path), **given)[0]

    assert decision("Write", "shop/migrations/0002.py", content="x") == "deny"
    assert decision("Edit", "agentix.toml", old_string="a", new_string="b") == "deny"
    assert decision("Write", ".git/hooks/pre-commit", content="x") == "deny"
    assert decision("mcp__files__write_file", "agentix.toml") == "deny"
    assert decision("Read", ".env") == decision("Write", ".env", content="A=1") == "ask"
    assert decision("Read", "agentix.toml") is decision("Write", "cart.py", content="x") is None
    assert decision("Write", "config/agentix.toml", content="x") is None


def test_other_tools_that_run_shell_text_or_sql_are_guarded(repo):
    agent = repo.agent()
    assert before(agent, "mcp__terminal__execute", command=RESET)[0] == "ask"
    assert before(agent, "mcp__postgres__execute", query="DROP TABLE users")[0] == "ask"
    assert before(agent, "mcp__agentix__recall", query="drop table users")[0] is None


def test_an_approval_releases_exactly_that_command_once(repo):
    agent = repo.agent()
    id = stopped_with_id(agent)
    assert [(p["id"], p["subject"]) for p in repo.ask("guard", "pending")["items"]] == [(id, RESET)]
    assert repo.run("approve", id).returncode == 1
    assert stopped_with_id(agent) == id

    assert repo.ask("approve", id, "--as-user")["subject"] == RESET
    assert repo.ask("guard", "pending")["total"] == 0
    assert stopped_with_id(agent, f"{RESET} HEAD~5") != id
    repo.write("sub/a.txt", "")
    elsewhere = {**CANNOT_ASK, "cwd": str(repo.root / "sub")}
    assert before(agent, "Bash", elsewhere, command=RESET)[0] == "deny"

    with ThreadPoolExecutor() as pool:
        answers = pool.map(lambda _: before(agent, "Bash", CANNOT_ASK, command=RESET)[0], range(4))
    assert sorted(answers, key=str) == [None, "deny", "deny", "deny"]
    repo.drain()
    [overridden] = repo.ask("ledger", "--overridden")["items"]
    assert overridden["override"] == f"a person approved {id}"


def test_a_denial_cannot_be_approved(repo):
    assert "approve" not in before(repo.agent(), "Bash", CANNOT_ASK, command="git commit -n")[1]
    assert repo.ask("guard", "pending")["total"] == 0
    assert repo.ask("approve", "../../x", "--as-user").code == 2


def call(command=RESET, id="call-1"):
    return Activity("codex", "s1", id, Type.INTENT, 1.0, ".", command=command)


def test_an_approval_expires_and_so_does_a_request(repo):
    project = repo.project
    with freeze_time() as clock:
        approvals.approve(project, approvals.request(project, call(), call(), "why").id)
        approvals.request(project, *[call("rm -r src")] * 2, "why")
        clock.tick(approvals.VALID_SECONDS + 1)
        assert approvals.use(project, call()) is None
        assert len(approvals.pending(project)) == 1
        clock.tick(approvals.PENDING_SECONDS)
        assert approvals.pending(project) == []


def test_the_event_that_spent_an_approval_may_be_judged_again(repo):
    project = repo.project
    approvals.approve(project, approvals.request(project, call(), call(), "why").id)
    assert approvals.use(project, call()) and approvals.use(project, call())
    assert approvals.use(project, call(id="call-2")) is None
    assert approvals.use(project, call()._replace(at=time.time())) is None


def test_requests_stay_bounded(repo):
    for number in range(230):
        approvals.request(repo.project, *[call(f"rm -r {number}")] * 2, "why")
    waiting = approvals.pending(repo.project)
    assert (len(waiting), waiting[0].subject) == (200, "rm -r 229")


def test_a_secret_in_a_stopped_command_is_written_nowhere(repo):
    stopped_with_id(repo.agent(), "PGPASSWORD=hunter2hunter2 psql -c 'drop table users'")
    repo.drain()
    assert b"drop table users" in repo.state_bytes()
    assert b"hunter2" not in repo.state_bytes()


@pytest.mark.parametrize("broken", ["store", "config", "config and its cache", "approvals"])
def test_the_built_in_rules_outlive_whatever_is_broken(repo, broken):
    agent = repo.agent()
    if broken == "store":
        (repo.state / "store.db").write_bytes(b"garbage" * 1000)
    elif broken == "approvals":
        (repo.state / "approvals").write_text("a file where a folder should be")
    else:
        repo.write("agentix.toml", "[guard\nprotected = 3")
        if "cache" in broken:
            shutil.rmtree(repo.state / "cache")

    assert before(agent, "Bash", CANNOT_ASK, command=RESET)[0] == "deny"
    assert before(agent, "Write", file_path="agentix.toml", content="x")[0] == "deny"
    assert before(agent, "Bash", command="ls")[0] is None
    assert before(agent, "Write", file_path="cart.py", content="x")[0] is None
    assert repo.ask("guard", "check", RESET)["decision"] == "ask"


def test_a_warning_reaches_the_agent_and_stops_nothing(repo):
    repo.ask("guard", "add", "warn", "pip install", "--instead", "uv add")
    decision, context = before(repo.agent(), "Bash", command="python -m pip install flask")
    assert decision is None
    assert "Use `uv add` instead" in context


def test_judging_a_command_imports_no_heavy_library(repo):
    agent = repo.agent()
    payload = agent.payload("PreToolUse", **agent.call("Bash", command="cat a | sort; git push -f"))
    command = repo.hook_command().replace(" -I ", " -X importtime -I ", 1)
    done = repo.hook(payload, command=command)

    assert json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] == "ask"
    imported = set(re.findall(r"\| +(\w+)", done.stderr.decode()))
    assert "tree_sitter" in imported
    heavy = {"pydantic", "peewee", "click", "pathlib", "dataclasses", "subprocess", "hashlib"}
    assert not imported & heavy
