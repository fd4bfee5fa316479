"""Agents that share a board: through the hook, the command line, MCP, and in a race."""

import json
import shlex
import subprocess
import sys

from agentix.mcp.server import Toolbox
from agentix.work.board import planning
from agentix.work.board.model import Draft
from tests.support import AGENTIX, wait_for

TASK = f"{shlex.join(AGENTIX)} task"


def refusal(agent, tool="Write", **given):
    answer = agent.answer("PreToolUse", **agent.call(tool, **given))
    return answer.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


def test_only_the_conversation_that_claimed_may_edit_and_it_may_not_approve(repo):
    repo.ask("task", "add", "T1", "Fix the cart")
    holder, other = repo.agent("one"), repo.agent("two")
    for agent in (holder, other):  # The same name does not make the loser a holder.
        agent.shell(f"{TASK} claim T1 --owner ann --path cart.py")

    assert not refusal(holder, file_path="cart.py", content="")
    assert "leased by ann for task T1" in refusal(other, file_path="cart.py", content="")
    assert "leased by ann" in refusal(other, "Bash", command="sed -i s/a/b/ c*.py")
    assert not refusal(other, file_path="test_cart.py", content="")
    assert "as ann for task T1" in holder.start("compact")
    assert "as ann" not in other.start("compact")
    assert "any name" in refusal(holder, "Bash", command="agentix task approve T1 --reviewer bob")
    options_first = "agentix task approve --json --note 'All good' --reviewer=bob T1"
    assert "any name" in refusal(holder, "Bash", command=options_first)
    assert "any name" in refusal(holder, "mcp__agentix__task", action="accept", id="T1")
    assert not refusal(other, "Bash", command="agentix task approve T1 --reviewer bob")


def test_a_claim_over_mcp_belongs_to_its_conversation(repo):
    tools, holder = Toolbox(str(repo.root)), repo.agent("one")
    call = holder.call("mcp__agentix__task", action="lease", owner="ann", paths=["cart.py"])
    holder.send("PreToolUse", **call)
    assert json.loads(tools.call("task", call["tool_input"]).content[0].text)["token"]
    holder.send("PostToolUse", **call, tool_response=[])

    assert not refusal(holder, file_path="cart.py", content="")
    assert "leased by ann" in refusal(repo.agent("two"), file_path="cart.py", content="")
    ours = [tool for tool in tools.listed() if tool.name in ("task", "restore_point")]
    assert sum(len(t.model_dump_json(by_alias=True, exclude_none=True)) for t in ours) <= 1600


def test_a_point_is_made_before_a_destructive_command(repo):
    repo.write("cart.py", "unsaved")
    asked = refusal(repo.agent(), "Bash", command="git reset --hard")
    [point] = repo.ask("restore-point", "list")["items"]
    assert point["id"] in asked
    repo.write("cart.py", "lost")
    current = repo.ask("restore-point", "preview", point["id"])["current_hash"]
    assert repo.say("restore-point", "apply", point["id"], "--expect", current)[0] == 0
    assert (repo.root / "cart.py").read_text() == "unsaved"


def test_the_question_names_what_the_point_could_not_take(repo):
    repo.configure(work={"restore_file_megabytes": 1})
    repo.write("data.csv", "1,2\n" * 300_000)
    agent = repo.agent()
    answer = agent.answer("PreToolUse", **agent.call("Bash", command="git clean -fd"))
    assert "It also lacks 'data.csv' (too large)." in str(answer["hookSpecificOutput"].values())


def test_a_point_is_made_when_an_approved_command_goes_ahead(repo):
    agent = repo.agent()
    call = {**agent.call("Bash", command="git clean -fd"), "permission_mode": "dontAsk"}
    agent.send("PreToolUse", **call)
    assert repo.ask("restore-point", "list")["total"] == 0
    repo.ask("approve", repo.ask("guard", "pending")["items"][0]["id"], "--as-user")
    assert "Restore point" in agent.send("PreToolUse", **call)
    assert repo.ask("restore-point", "list")["total"] == 1


def test_a_verify_command_that_the_guard_stops_is_not_run(repo):
    repo.ask("guard", "add", "deny", "touch marker")
    repo.ask("task", "add", "T1", "Go", "--verify", "touch marker")
    assert repo.ask("task", "verify", "T1")["status"] == "REFUSED"
    assert not (repo.root / "marker").exists()


def test_waiting_ends_with_work_or_with_a_pause(repo):
    for change, expected in ((("add", "T1", "Go"), "token"), (("pause",), "paused")):
        command = [*AGENTIX, "task", "next", "--owner", "ann", "--wait"]
        with subprocess.Popen(command, cwd=repo.root, stdout=subprocess.PIPE, text=True) as waiter:
            assert repo.say("task", *change)[0] == 0
            assert expected in waiter.communicate(timeout=60)[0]


RACER = """
import glob, os, signal, sys, time
from agentix.work.board import claims, waiting
from agentix.work.board.model import Claim
from agentix.workspace import Workspace

here, name = Workspace.here(), sys.argv[1]
doomed = int(name) < 4
while left := here.store.value("SELECT count(*) FROM task WHERE state <> 'blocked'"):
    if not doomed and left < 50 and len(glob.glob("doomed-*")) < 4:
        time.sleep(0.01)  # Leave a task for each of them, however late it starts.
        continue
    claim = waiting.next_task(here, name, wait=0.3, seconds=0.5 if doomed else 300)
    if isinstance(claim, Claim):
        if doomed:
            print(claim.task.id, claim.token, flush=True)
            os.mkdir(f"doomed-{name}")
            os.kill(os.getpid(), signal.SIGKILL)
        marks = [f"held-{each}" for each in (claim.task.id, *claim.paths)]
        for mark in marks:
            os.mkdir(mark)  # Fails if another holder is here too.
        claims.renew(here, claim.token)
        for mark in marks:
            os.rmdir(mark)
        claims.block(here, claim.task.id, "finished", token=claim.token)
        print(claim.task.id, flush=True)
"""


def test_sixteen_racers_never_share_a_task_or_a_path(repo, workspace):
    repo.configure(work={"max_lapses": 9})
    with workspace.store.transaction():
        for n in range(200):
            planning.add(workspace, Draft(f"T{n}", "Race", paths=[f"a{n % 13}", f"b{n % 17}"]))
    options = {"cwd": repo.root, "stdout": subprocess.PIPE, "text": True}
    racers = [
        subprocess.Popen([sys.executable, "-P", "-c", RACER, str(n)], **options) for n in range(16)
    ]
    try:
        wait_for(lambda: all(each.poll() is not None for each in racers), seconds=120)
    finally:
        for each in racers:
            each.kill()
    said = [each.communicate()[0].split() for each in racers]

    assert [each.returncode for each in racers] == [-9] * 4 + [0] * 12
    assert sorted(id for ids in said[4:] for id in ids) == sorted(f"T{n}" for n in range(200))
    for id, token in said[:4]:
        assert repo.ask("task", "release", id, "--token", token)["status"] == "REFUSED"
