"""Stored text reaches no terminal as an escape sequence, through any command."""

import contextlib
import io
import re
import shlex

from agentix import cli
from agentix.cli.examples import EXAMPLES
from tests.support import edit, failing_run, passing_run

# A new window title, a cleared screen in its one-byte form, and reversed text.
ESCAPES = "\x1b]0;owned\x07\x9b2J\u202e"
# These stay in the foreground, run the project's tests, read standard input or show nothing stored.
LEFT_OUT = (
    "init|dashboard|demo|mcp|watch|worker (run|start)|team|update|uninstall|off|db restore"
    "|verify|gate|run|capture|compact|task verify"
)


class Terminal(io.StringIO):
    def isatty(self):
        return True


def on_a_terminal(repo, words):
    screen = Terminal()
    with (
        contextlib.chdir(repo.root),
        contextlib.redirect_stdout(screen),
        contextlib.redirect_stderr(screen),
    ):
        cli.run(words)
    return screen.getvalue()


def poison(repo):
    """Gives the ids that stand for those in the examples."""
    said = f"refund is rounded {ESCAPES[:-1]}"
    policy = f'pattern = "npm"\ndecision = "ask"\nreason = {_toml(ESCAPES)}\n'
    repo.write("agentix.toml", f"[worker]\nautostart = false\n[[guard.policies]]\n{policy}")
    repo.write(f"src/{ESCAPES}.py", f'import cart\ndef refund(a="{ESCAPES}"):\n    cart.total(a)\n')
    repo.commit(f"Fix the {said}")
    repo.capture(
        {"type": "prompt", "text": f"Always check that the {said}"},
        failing_run(error=said, command=f"pytest -q # {ESCAPES}"),
        edit(new=said),
        passing_run(),
        {"type": "decision", "text": f"{said}{ESCAPES}"},
        {"type": "stop", "text": said},
        session=ESCAPES,
    )
    call = repo.agent().call("Bash", command=f"npm i {ESCAPES}")
    answer = repo.agent().answer("PreToolUse", permission_mode="dontAsk", **call)
    reason = answer["hookSpecificOutput"]["permissionDecisionReason"]
    assert "owned" in reason and not set(reason) & set("\x1b\x07\x9b"), "the host shows this"
    repo.drain()
    repo.ask("task", "add", "PAY-12", said)
    repo.ask("task", "note", "PAY-12", said)
    return {
        "7677c2": repo.ask("remember", said, "--path", "cart.py", "--as-user")["id"],
        "e41b09": repo.ask("remember", f"Also {said}")["id"],
        "9e3e408d4b2c": repo.ask("compact", repo.write("out.log", f"{said}\n" * 50))["reference"],
        "3c9d1e": repo.ask("restore-point", "create", said)["id"],
        "4f2a9c": repo.ask("guard", "pending")["items"][0]["id"] + " --as-user",
        "42": "1",
    }


def test_no_command_prints_a_stored_escape(repo):
    ids, showing = poison(repo), set()
    more = ["export", "export --format markdown", "compact out.log", "memory list", "queue list"]
    for example in [*more, *(each for each in EXAMPLES if not re.match(rf"({LEFT_OUT})\b", each))]:
        line = re.sub(r" --(watch|wait|follow|json)", "", example)
        words = shlex.split(" ".join(ids.get(word, word) for word in line.split(" ")))
        shown = on_a_terminal(repo, words)
        assert not re.search("\x1b]|[\x07\x9b\u202e]", shown), example
        if "owned" in shown:
            showing.add(words[0])
    assert showing >= {
        *("memory", "recall", "why", "resume", "export", "compact", "recover", "code"),
        *("guard", "approve", "ledger", "task", "restore-point"),
    }


def _toml(text):
    return '"' + "".join(f"\\u{ord(character):04x}" for character in text) + '"'
