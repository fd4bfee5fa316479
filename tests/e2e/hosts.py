"""Real hosts, run offline against a scripted model. `make hosts` installs them."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support import ROOT, require

HARNESS = Path(__file__).parent / "harness"
FIX_TEST = json.loads((HARNESS / "fix_test.json").read_text())


def converse(repo, host, script, *options):
    """Play a script through a host. Gives every request that the model received, as text."""
    binary = Path(os.environ.get("AGENTIX_TEST_HOSTS", ROOT / ".hosts"), "node_modules/.bin", host)
    require(binary.exists(), f"{host} is not installed; run `make hosts`")
    out = Path(tempfile.mkdtemp(dir=repo.root.parent))
    (out / "script.json").write_text(json.dumps(script))
    paths = ["--bin", binary, "--project", repo.root, "--script", out / "script.json", "--out", out]
    command = [
        sys.executable,
        HARNESS / "drive_host.py",
        host,
        *paths,
        "--env",
        "PYTHONDONTWRITEBYTECODE=1",
        *options,
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr + (out / "stderr.txt").read_text()
    return (out / "requests.jsonl").read_text()
