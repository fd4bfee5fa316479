import json
import subprocess

from tests.support import AGENTIX, FIX


def test_the_demo_tells_what_really_happened(scratch_home):
    done = subprocess.run([*AGENTIX, "demo", "--json"], capture_output=True, text=True)
    story = json.loads(done.stdout)
    assert done.returncode == 0, story
    assert story["redelivered"] > 0
    assert FIX in story["lines"][-1]
    assert list(scratch_home.iterdir()) == []
