import shlex
import signal
import subprocess
import sys

import psutil
import pytest

from agentix.activity import Origin
from agentix.capture import running
from agentix.errors import BadInput
from tests.support import BUG, FIX, PYTEST, wait_for


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_checks_that_we_run_teach_a_cure(repo, workspace):
    failed = running.run(workspace, PYTEST)
    repo.replace("cart.py", BUG, FIX)
    passed = running.run(workspace, shlex.split(PYTEST))
    repo.drain()
    assert (failed.activity.exit_code, passed.activity.exit_code) == (1, 0)
    assert passed.activity.origin is Origin.HOOK
    assert passed.intent.snapshot == passed.activity.snapshot != failed.activity.snapshot
    assert [node["state"] for node in repo.nodes("cure")] == ["validated"]


def test_an_edit_during_the_run_shows_in_the_snapshots(workspace):
    ran = running.run(workspace, "echo '# more' >> cart.py", check=True)
    assert ran.intent.snapshot.subject != ran.activity.snapshot.subject


def test_a_timeout_kills_orphans_and_children_that_left_the_group(tmp_path):
    leaver = f"{shlex.quote(sys.executable)} -c 'import os, time; os.setsid(); time.sleep(60)'"
    script = f"(sleep 60 & echo $!); {leaver} & echo $!; wait"
    finished = running.execute(script, str(tmp_path), timeout=1)
    orphan, left = map(int, finished.output.split())
    assert (finished.timed_out, finished.exit_code) == (True, running.TIMED_OUT)
    wait_for(lambda: gone(orphan) and gone(left), "the children to end", 10)


def test_the_command_ends_when_we_are_terminated(tmp_path):
    script = "from agentix.capture.running import execute\n"
    script += "execute('sleep 0.2; echo $$ > part; mv part pid; sleep 60', '.', timeout=60)"
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as ours:
        wait_for((tmp_path / "pid").exists)
        ours.terminate()
    assert ours.returncode == 128 + signal.SIGTERM
    assert gone(int((tmp_path / "pid").read_text()))


def test_endless_output_keeps_whole_lines_of_both_ends(tmp_path, monkeypatch):
    monkeypatch.setattr(running, "MAX_OUTPUT_BYTES", 200_000)
    finished = running.execute(["seq", "100000", "300000"], str(tmp_path))
    lines = finished.output.splitlines()
    assert (finished.truncated, lines[0], lines[-1]) == (True, b"100000", b"300000")
    assert [line for line in lines if len(line) != 6] == [b"[output cut]"]


def test_a_missing_program_is_named(tmp_path):
    with pytest.raises(BadInput, match="no-such-program cannot be run"):
        running.execute(["no-such-program"], str(tmp_path))
