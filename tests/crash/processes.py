"""Starting the rig's processes, and counting what they did."""

import contextlib
import json
import os
import shlex
import subprocess
import sys
from typing import NamedTuple

import psutil

from agentix.workers import presence
from tests.support import ROOT, wait_for


class Tally(NamedTuple):
    lost: int
    doubled: int


def rig(repo, *arguments, crash="", fence=True, **options):
    env = {
        **os.environ,
        "RIG_PROJECT": str(repo.root),
        "RIG_CRASH": crash,
        "RIG_NO_FENCE": "" if fence else "1",
    }
    return subprocess.Popen(
        [sys.executable, "-m", "tests.crash.rig", *map(str, arguments)],
        cwd=ROOT,
        env=env,
        **options,
    )


def start_service(repo, workers=2, *arguments, **options):
    process = rig(repo, "service", workers, *arguments, **options)
    wait_for(
        lambda: process.poll() is not None or presence.find(repo.project).pid == process.pid,
        "the service",
    )
    return process


def members(repo):
    return {each.role: each.pid for each in presence.find(repo.project).processes}


def alive(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def read_event(repo, number):
    """A read in a turn of its own is one observation whose count must be exactly 1."""
    return json.dumps(
        {
            "session_id": f"crash-{number // 5000}",
            "prompt_id": str(number),
            "tool_use_id": str(number),
            "cwd": str(repo.root),
            "hook_event_name": "PostToolUse",
            "tool_name": "Read",
            "tool_input": {"file_path": f"{number}.py"},
        }
    ).encode()


def race_hook(repo, payload, seconds):
    """Kill a hook after so long. True if it had finished by then."""
    command = shlex.split(repo.hook_command().partition(" || ")[0])
    with subprocess.Popen(command, stdin=subprocess.PIPE, cwd=repo.root) as hook:
        with contextlib.suppress(subprocess.TimeoutExpired):
            hook.communicate(payload, timeout=seconds)
        hook.kill()
    return hook.returncode == 0


def tally(repo, acknowledged):
    effects = dict(repo.store.rows("SELECT summary, sum(count) FROM observation GROUP BY summary"))
    return Tally(
        lost=sum(f"{number}.py" not in effects for number in acknowledged),
        doubled=sum(count - 1 for count in effects.values()),
    )
