"""What Codex, Gemini CLI and OpenCode really sent, through the installed commands."""

import json
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from agentix.activity import intent_id
from agentix.install.hosts import WIRING
from tests.hosts.support import send, stored
from tests.support import BUG, FIX, FIXTURES, require

FOLDERS = {"codex": "codex", "gemini": "gemini-cli", "opencode": "opencode"}
TURN = {"session_start": 1, "prompt": 1, "stop": 1}
ENDED = {**TURN, "session_end": 1}
RECORDINGS = {
    ("codex", "fix-test"): {**ENDED, "intent": 5, "command": 3, "edit": 1},
    ("codex", "edge-cases"): {**ENDED, "intent": 14, "command": 10, "edit": 1},
    ("gemini", "fix-test"): {**ENDED, "intent": 5, "command": 2, "edit": 1, "read": 1},
    ("gemini", "edge-cases"): {
        **ENDED,
        "intent": 11,
        "command": 7,
        "edit": 1,
        "read": 2,
        "tool": 1,
    },
    ("opencode", "fix-test"): {**TURN, "intent": 5, "command": 3, "edit": 1, "read": 1},
    ("opencode", "edge-cases"): {
        **TURN,
        "intent": 13,
        "command": 7,
        "edit": 2,
        "read": 2,
        "tool": 2,
    },
}


def replay(repo, host, name):
    text = (FIXTURES / "payloads" / FOLDERS[host] / f"{name}.jsonl").read_text()
    text = text.replace("/home/dev/shop", str(repo.root))
    if host == "opencode":
        require(shutil.which("node"), "the OpenCode plugin needs Node")
        player = ["node", Path(__file__).with_name("play_plugin.mjs"), WIRING[host].hooks_file]
        subprocess.run(player, input=text, text=True, cwd=repo.root, check=True)
    else:
        transcript = str(FIXTURES / "transcripts" / FOLDERS[host] / f"{name}.jsonl")
        for line in text.splitlines():
            send(repo, host, {**json.loads(line), "transcript_path": transcript})
    return stored(repo, host)


def test_every_recording_is_listed():
    found = {
        (h, path.stem) for h, f in FOLDERS.items() for path in FIXTURES.glob(f"payloads/{f}/*")
    }
    assert found == set(RECORDINGS)


@pytest.mark.parametrize("host", FOLDERS)
def test_a_fix_replays_once(make_repo, host):
    repo = make_repo().with_shop().init(host)
    told = replay(repo, host, "fix-test")

    assert Counter(each.type for each in told) == RECORDINGS[host, "fix-test"]
    assert told[1].text == "The cart total test fails. Please fix it."
    runs = [each for each in told if each.type == "command" and "-m pytest" in each.command]
    assert [(run.exit_code, run.output.strip()[-17:-8]) for run in runs] == [
        (1, "1 failed "),
        (0, "1 passed "),
    ]
    intents = [each.id for each in told if each.type == "intent" and "-m pytest" in each.command]
    assert [intent_id(run.call) for run in runs] == intents
    [edit] = [each for each in told if each.type == "edit"]
    assert (edit.path, edit.old, edit.new) == ("cart.py", f"    return {BUG}", f"    return {FIX}")
    assert replay(repo, host, "fix-test") == told
    assert repo.ask("status")["trouble"] == []


@pytest.mark.parametrize("host", FOLDERS)
def test_the_edge_cases_replay(make_repo, host):
    repo = make_repo().with_shop().init(host)
    repo.write("pkg/util.py", "")
    told = replay(repo, host, "edge-cases")

    assert Counter(each.type for each in told) == RECORDINGS[host, "edge-cases"]
    ran = {each.command: each for each in told if each.type == "command"}
    assert (ran["grep nothing cart.py"].exit_code, ran["grep nothing cart.py"].output) == (1, "")
    assert ran["echo out; echo err >&2"].output.split() == ["out", "err"]
    intents = {each.id: each.command for each in told if each.type == "intent"}
    assert [intents[intent_id(run.call)] for run in ran.values()] == list(ran)
    written = next(each for each in told if each.type == "edit")
    assert (written.path, written.new.strip()) == ("pkg/util.py", "X = 1")
    if host == "opencode":
        assert len({each.session for each in told}) == 1
        assert [command for command, run in ran.items() if run.agent] == ["echo in-subagent"]
        assert [each.path for each in told if each.failed] == ["missing.py", "cart.py"]
    else:
        assert ran["pwd"].cwd == "pkg"
    assert repo.ask("status")["trouble"] == []
