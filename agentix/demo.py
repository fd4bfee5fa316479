"""The whole pipeline, for real, in a scratch repository. Only the model is missing."""

import json
import shlex
import site
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import psutil

from agentix import git, person
from agentix.errors import AgentixError
from agentix.install.command import hook_command
from agentix.project import Project
from agentix.queue import control, doorbell, statistics
from agentix.workspace import Workspace

T = TypeVar("T")

_BUG, _FIX = "sum(prices) + discount", "sum(prices) - discount"
_CART = "def total(prices, discount=0):\n    return {}\n"
_TEST = """import unittest

from cart import total


class CartTest(unittest.TestCase):
    def test_discount(self):
        self.assertEqual(total([10, 20], discount=5), 25)
"""
_BURST = 5000
_CATCH_SECONDS = 2


class Story(NamedTuple):
    lines: list[str]
    cure: str
    redelivered: int
    seconds: float


def play(tell: Callable[[str], None], then: Callable[[Story, Project], None]) -> None:
    """The scratch repository lives until `then` returns."""
    started, lines = time.monotonic(), list[str]()

    def narrate(line: str) -> None:
        lines.append(line)
        tell(line)

    with tempfile.TemporaryDirectory(prefix="agentix-demo-") as folder:
        shop = Shop(Path(folder), narrate)
        try:
            cure = shop.first_conversation()
            redelivered = shop.kill_a_worker()
            shop.second_conversation()
            then(Story(lines, cure, redelivered, time.monotonic() - started), shop.project)
        finally:
            shop.agentix("worker", "stop")


class Shop:
    """A small project with one bug, and Claude Code's part played through the installed hook."""

    def __init__(self, folder: Path, tell: Callable[[str], None]) -> None:
        self.root, self._tell = folder.resolve() / "shop", tell
        self._calls = self._sent = 0
        own = ("AGENTIX_", "CLAUDE_", *person.HOST_VARIABLES)
        self._env = {k: v for k, v in git.clean_environment().items() if not k.startswith(own)}
        self._env |= {"HOME": str(folder), "PYTHONUSERBASE": site.getuserbase()}
        self.root.mkdir()
        self.project = Project(str(self.root), *[str(self.root / ".git")] * 2)
        (self.root / "cart.py").write_text(_CART.format(_BUG))
        (self.root / "test_cart.py").write_text(_TEST)
        identity = ("-c", "user.name=demo", "-c", "user.email=demo@example.com")
        for arguments in (("init",), ("add", "."), (*identity, "commit", "-m", "Add the cart")):
            git.run(str(self.root), *arguments, env=self._env)
        self.agentix("init", "--host", "claude", "--no-model")
        tell("1. A scratch repository with a failing test, and `agentix init`.")

    def first_conversation(self) -> str:
        self._tell("\n2. A conversation. Each step goes through the installed hook.")
        self._hook("first", "SessionStart", source="startup")
        self._hook("first", "UserPromptSubmit", prompt="The cart test fails. Please fix it.")
        self._run_tests("first")
        (self.root / "cart.py").write_text(_CART.format(_FIX))
        edit = {"file_path": str(self.root / "cart.py"), "old_string": _BUG, "new_string": _FIX}
        self._hook("first", "PostToolUse", tool_name="Edit", tool_input=edit, tool_use_id="edit")
        self._tell(f"   edit cart.py: {_BUG}  ->  {_FIX}")
        self._run_tests("first")
        [cure] = _wait(
            lambda: self.agentix("memory", "list", "--kind", "cure")["items"], "the cure"
        )
        self._tell(f"   The service started by itself and learned a {cure['state']} cure:")
        self._tell(f"   {cure['id']}  {cure['title']}")
        return str(cure["id"])

    def kill_a_worker(self) -> int:
        self._tell("\n3. Thousands more events, and a worker killed in the middle of them.")
        with Workspace(self.project) as workspace:
            lease = _wait(lambda: self._interrupt_a_burst(workspace), "a busy worker")
            self._tell(
                f"   SIGKILL to {lease.worker.partition('/')[2]}, holding {lease.jobs} jobs under "
                f"token {lease.token}."
            )
            counts = self.agentix("queue", "drain")["counts"]
            store = workspace.store
            again = store.value("SELECT count(*) FROM attempt")
            seen = store.value("SELECT sum(count) FROM observation WHERE session = 'burst'")
        if seen != self._sent or counts["dead"]:
            raise AgentixError(
                f"The demo lost or doubled work: {seen} of {self._sent} events took effect."
            )
        self._tell(f"   {again} jobs were delivered again. {seen:,} events took effect, each once.")
        return int(again)

    def second_conversation(self) -> None:
        self._tell("\n4. The bug comes back, and a new conversation runs the tests.")
        (self.root / "cart.py").write_text(_CART.format(_BUG))
        self._hook("second", "SessionStart", source="startup")
        if _FIX not in (context := self._run_tests("second")):
            raise AgentixError("The demo's hook did not answer with the cure.")
        self._tell("   The hook adds this to the tool's result:\n")
        self._tell("\n".join(f"   | {line}" for line in context.splitlines()))

    def agentix(self, *arguments: str, stdin: str = "") -> dict[str, Any]:
        done = self._run([sys.executable, "-P", "-m", "agentix", *arguments, "--json"], stdin)
        if done.returncode:
            raise AgentixError(
                f"The demo's `agentix {arguments[0]}` failed: {done.stdout}{done.stderr}"
            )
        return dict(json.loads(done.stdout))

    def _interrupt_a_burst(self, workspace: Workspace) -> statistics.HeldLease | None:
        """None if the workers were through before one could be caught."""
        reads = (
            {"host": "demo", "session": "burst", "id": n, "type": "read", "path": f"file{n}.py"}
            for n in range(self._sent, self._sent + _BURST)
        )
        self._sent += _BURST
        self.agentix("queue", "pause")
        self.agentix("capture", "-", stdin="\n".join(map(json.dumps, reads)))
        control.resume(workspace.store)
        doorbell.ring(self.project)
        lease, deadline = None, time.monotonic() + _CATCH_SECONDS
        while not lease and time.monotonic() < deadline:
            lease = _kill_a_holder(workspace)
        return lease

    def _run_tests(self, session: str) -> str:
        self._calls += 1
        words = [sys.executable, "-B", "-m", "unittest"]
        call = {
            "tool_name": "Bash",
            "tool_input": {"command": shlex.join(words)},
            "tool_use_id": f"run{self._calls}",
        }
        self._hook(session, "PreToolUse", **call)
        done = self._run(words)
        self._tell(f"   python -m unittest: {done.stderr.splitlines()[-1]}")
        if done.returncode:
            error = f"Exit code {done.returncode}\n{done.stderr}"
            return self._hook(session, "PostToolUseFailure", **call, error=error)
        return self._hook(session, "PostToolUse", **call, tool_response={"stdout": done.stderr})

    def _hook(self, session: str, event: str, **fields: Any) -> str:
        payload = {"session_id": session, "cwd": str(self.root), "hook_event_name": event, **fields}
        output = self._run(["sh", "-c", hook_command("claude")], json.dumps(payload)).stdout
        return str(json.loads(output)["hookSpecificOutput"]["additionalContext"]) if output else ""

    def _run(self, words: list[str], stdin: str = "") -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            words, cwd=self.root, env=self._env, input=stdin, capture_output=True, text=True
        )


def _kill_a_holder(workspace: Workspace) -> statistics.HeldLease | None:
    """Holding the write lock keeps the worker from finishing between our look and the kill."""
    if not statistics.held_leases(workspace.store):
        return None
    with workspace.store.transaction():
        for lease in statistics.held_leases(workspace.store):
            if lease.kind == "observe":
                psutil.Process(int(lease.worker.rpartition("/")[2])).kill()
                return lease
    return None


def _wait(find: Callable[[], T | None], what: str) -> T:
    deadline = time.monotonic() + 30
    while not (found := find()):
        if time.monotonic() > deadline:
            raise AgentixError(f"The demo waited 30 s for {what}.")
        time.sleep(0.05)
    return found
