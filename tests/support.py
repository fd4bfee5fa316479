"""Scratch repositories, and an agent played through the installed hook."""

import contextlib
import io
import itertools
import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest

from agentix import cli, project
from agentix.install import setup
from agentix.workers import control
from agentix.workspace import Workspace

FIXTURES = Path(__file__).parent / "fixtures"
ROOT = Path(__file__).parent.parent
AGENTIX = [sys.executable, "-P", "-m", "agentix"]
PYTEST = f"{shlex.quote(sys.executable)} -B -m pytest -q -p no:cacheprovider"

BUG, FIX = "sum(prices) + discount", "sum(prices) - discount"
CART = f"""def total(prices, discount=0):
    return {BUG}


def count(prices):
    return len(prices)
"""
TEST = (
    "from cart import total\n\n\ndef test_total():\n    assert total([10, 20], discount=5) == 25\n"
)


def wait_for(condition, what="the condition", seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.01)
    return value


def require(available, reason):
    """Skip where something is missing, except in CI, where everything must be there."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


class Result(dict):
    """A command's JSON document, with its exit code."""

    code: int


class Repo:
    def __init__(self, root):
        self.root = Path(root).resolve()
        self._workspace = None
        self._ids = itertools.count()

    @classmethod
    def create(cls, root):
        Path(root).mkdir(parents=True)
        repo = cls(root)
        repo.git("init", "-q", "-b", "main")
        return repo

    def with_shop(self):
        self.write("cart.py", CART)
        self.write("test_cart.py", TEST)
        self.commit("Add the cart")
        return self

    def init(self, *hosts):
        self.configure()
        setup.init(self.project, hosts or ("claude",))
        return self

    def configure(self, **sections):
        """Write `agentix.toml`, which git ignores here so that it is no part of any change."""
        sections["worker"] = {"autostart": False, **sections.get("worker", {})}
        self.write(
            "agentix.toml",
            "".join(
                f"[{name}]\n"
                + "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items())
                for name, values in sections.items()
            ),
        )
        exclude = Path(self.project.common_dir, "info", "exclude")
        exclude.parent.mkdir(exist_ok=True)
        if not exclude.exists() or "agentix.toml" not in exclude.read_text():
            with exclude.open("a") as file:
                file.write("agentix.toml\n")
        if self._workspace:
            self._workspace.refresh_settings()

    def close(self):
        if self._workspace:
            self._workspace.close()
        if self.project and self.project.initialised:
            control.stop(self.project)

    @property
    def project(self):
        return project.find(str(self.root))

    @property
    def state(self):
        return Path(self.project.state)

    @property
    def workspace(self):
        self._workspace = self._workspace or Workspace(self.project)
        return self._workspace

    @property
    def store(self):
        return self.workspace.store

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def replace(self, path, old, new):
        text = (self.root / path).read_text()
        assert old in text
        self.write(path, text.replace(old, new))

    def git(self, *arguments):
        identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
        done = subprocess.run(
            ["git", *identity, *arguments], cwd=self.root, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def commit(self, message="Change"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def worktree(self, name):
        self.git("worktree", "add", "-q", "-b", name, str(self.root.parent / name))
        other = Repo(self.root.parent / name)
        other.configure()
        return other

    def run(self, *arguments, stdin="", **options):
        """The command in a process of its own."""
        options.setdefault("cwd", self.root)
        command = [*AGENTIX, *map(str, arguments)]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, **options)

    def say(self, *arguments, cwd="."):
        """The command in this process, which is quicker. Gives its exit code and all it printed."""
        output = io.StringIO()
        with (
            contextlib.chdir(self.root / cwd),
            contextlib.redirect_stdout(output),
            contextlib.redirect_stderr(output),
        ):
            code = cli.run(list(map(str, arguments)))
        return code, output.getvalue()

    def ask(self, *arguments, cwd="."):
        code, output = self.say(*arguments, "--json", cwd=cwd)
        result = Result(json.loads(output))
        result.code = code
        return result

    def capture(self, *events, session="s1"):
        lines = ({"host": "claude", "session": session, "id": next(self._ids), **e} for e in events)
        file = self.root.parent / "events.jsonl"
        file.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
        return self.ask("capture", file)

    def drain(self):
        result = self.ask("queue", "drain")
        assert result["status"] == "OK", result
        return result["counts"]

    def nodes(self, kind=None):
        return self.ask("memory", "list", "--limit", 1000, *(["--kind", kind] if kind else []))[
            "items"
        ]

    def hook_command(self):
        settings = json.loads((self.root / ".claude/settings.local.json").read_text())
        return settings["hooks"]["Stop"][-1]["hooks"][0]["command"]

    def hook(self, payload, *, command=None, **options):
        """The installed command, through a real shell."""
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        command = command or self.hook_command()
        return subprocess.run(
            command, shell=True, input=data, cwd=self.root, capture_output=True, **options
        )

    def agent(self, session="s1", *, command=None):
        return Agent(self, session, command or self.hook_command())

    def state_bytes(self):
        """Every byte that agentix has written."""
        return b"".join(path.read_bytes() for path in self.state.rglob("*") if path.is_file())


class Agent:
    """Does what Claude Code does, and sends what it sends. Each step gives the hook's context."""

    def __init__(self, repo, session, command):
        self.repo, self.session, self._command = repo, session, command

    def payload(self, event, **fields):
        return {
            "session_id": self.session,
            "cwd": str(self.repo.root),
            "hook_event_name": event,
            **fields,
        }

    def answer(self, event, **fields):
        done = self.repo.hook(self.payload(event, **fields), command=self._command)
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout or b"{}")

    def send(self, event, **fields):
        return (
            self.answer(event, **fields).get("hookSpecificOutput", {}).get("additionalContext", "")
        )

    def start(self, source="startup"):
        return self.send("SessionStart", source=source)

    def prompt(self, text):
        return self.send("UserPromptSubmit", prompt=text, prompt_id=os.urandom(8).hex())

    def call(self, tool, **given):
        return {"tool_name": tool, "tool_input": given, "tool_use_id": os.urandom(8).hex()}

    def shell(self, command):
        call = self.call("Bash", command=command)
        self.send("PreToolUse", **call)
        env = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "env": env}
        done = subprocess.run(command, shell=True, cwd=self.repo.root, **options)
        if done.returncode:
            error = f"Exit code {done.returncode}\n{done.stdout}"
            return self.send("PostToolUseFailure", **call, error=error)
        return self.send("PostToolUse", **call, tool_response={"stdout": done.stdout})

    def test(self, options=""):
        return self.shell(f"{PYTEST} {options}".strip())

    def edit(self, path, old, new):
        self.repo.replace(path, old, new)
        call = self.call(
            "Edit", file_path=str(self.repo.root / path), old_string=old, new_string=new
        )
        return self.send("PostToolUse", **call, tool_response={})

    def read(self, path):
        call = self.call("Read", file_path=str(self.repo.root / path))
        return self.send("PostToolUse", **call, tool_response={})

    def fix_the_cart(self):
        self.test()
        self.edit("cart.py", BUG, FIX)
        self.test()


def failing_run(test="test_cart.py::test_total", error="assert 35 == 25", command="pytest -q"):
    """A line for `capture`."""
    name, path = test.partition("::")[2], test.partition("::")[0]
    output = (
        f"F [100%]\n===== FAILURES =====\n_____ {name} _____\n\nE       {error}\n\n"
        f"{path}:5: AssertionError\n===== short test summary info =====\n"
        f"FAILED {test} - {error}\n1 failed in 0.04s\n"
    )
    return {"type": "command", "command": command, "exit_code": 1, "output": output}


def passing_run(command="pytest -q"):
    return {
        "type": "command",
        "command": command,
        "exit_code": 0,
        "output": ". [100%]\n1 passed in 0.01s\n",
    }


def edit(old=BUG, new=FIX, path="cart.py"):
    return {"type": "edit", "path": path, "old": old, "new": new}
