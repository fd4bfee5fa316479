"""A shop whose tests pass, and ways to play its history quickly."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from agentix.hosts.contract import Stamp
from agentix.respond import request
from agentix.workspace import Workspace
from tests.support import BUG, FIX, PYTEST, Agent, Repo

TAX = "def tax(amount):\n    return amount // 5\n"
TAX_TEST = "from tax import tax\n\n\ndef test_tax():\n    assert tax(100) == 20\n"
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture(autouse=True)
def plain_pytest(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])


@pytest.fixture
def shop(make_repo, tmp_path_factory):
    """Two modules with a passing test each, all committed. Copying it is quicker than `init`."""
    model = tmp_path_factory.getbasetemp() / "model-shop"
    if not model.exists():
        build_the_shop(Repo.create(model)).close()
    repo = make_repo()
    shutil.copytree(model, repo.root, dirs_exist_ok=True)
    repo.git("update-index", "--refresh")
    return repo


def build_the_shop(repo):
    repo.write("tax.py", TAX)
    repo.write("test_tax.py", TAX_TEST)
    repo.with_shop().replace("cart.py", BUG, FIX)
    repo.commit("Take the discount off")
    repo.init().configure(checks={"test": PYTEST})
    repo.ask("status")  # Leaves the validated copy of the settings.
    return repo


class QuickAgent(Agent):
    """Answered by the hook's own function, in this process."""

    def __init__(self, repo, session="s1"):
        super().__init__(repo, session, None)

    def answer(self, event, **fields):
        stamp = Stamp(time.time(), os.urandom(8).hex())
        asked = request.Request("claude", stamp, str(self.repo.root), os.environ, b"")
        with Workspace(self.repo.project, in_hook=True) as workspace:
            given = request.answer(workspace, asked, self.payload(event, **fields))
        return json.loads(given or b"{}")


def ran(agent, command="pytest -q", output="2 passed in 0.01s", *, exit_code=0, during=None):
    """A command as the hooks tell it, without the cost of running it."""
    call = agent.call("Bash", command=command)
    agent.send("PreToolUse", **call)
    if during:
        during()
    if exit_code:
        agent.send("PostToolUseFailure", **call, error=f"Exit code {exit_code}\n{output}")
    else:
        agent.send("PostToolUse", **call, tool_response={"stdout": output})


def earn(repo, passes, *, path="cart.py", start=0):
    """Whole passing runs, each after a change to one module."""
    agent = QuickAgent(repo)
    for number in range(start, start + passes):
        repo.write(path, (repo.root / path).read_text() + f"\nVERSION = {number}\n")
        ran(agent)


def protect(repo):
    """Makes `test_total` protected, and leaves `test_tax` with one pass."""
    repo.configure(checks={"test": PYTEST}, gates={"verified_after": 1, "protected_after": 2})
    earn(repo, 2)
    commit(repo, "Count versions")
    return repo


def commit(repo, message="Change", *options, agent=True, add=True, **variables):
    """Through the installed git hooks. Gives git's exit code and all that it printed."""
    if add:
        repo.git("add", "-A")
    identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    done = subprocess.run(
        ["git", *identity, "commit", "-q", "-m", message, *options],
        cwd=repo.root,
        env={**os.environ, **({"CLAUDECODE": "1"} if agent else {}), **variables},
        capture_output=True,
        text=True,
    )
    return done.returncode, done.stdout + done.stderr


def states(result):
    return {state["gate"]: state for state in result["gates"]}


def verdict(repo, *arguments):
    result = repo.ask(*(arguments or ("gate", "tests")))
    assert (result.code == 0) == (result["verdict"] == "PASS"), result
    return result["verdict"]


def break_the_cart(repo):
    repo.replace("cart.py", FIX, BUG)


def edit_the_tax(repo):
    repo.replace("tax.py", "amount // 5", "amount * 20 // 100")
