"""Real hosts, run offline against a scripted model. `make hosts` installs them."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support import ROOT, require

HARNESS = Path(__file__).parent / "harness"
FIX_TEST = json.loads((HARNESS / "fix_test.json").read_text())


_ON_REQUEST = pytest.mark.skipif(
    not os.environ.get("AGENTIX_TEST_ALL_HOSTS"), reason="`make e2e` runs all four hosts"
)
HOSTS = ["claude", "codex", *(pytest.param(n, marks=_ON_REQUEST) for n in ("gemini", "opencode"))]
# What a user grants by hand in an interactive session.
_CONSENT = {
    "claude": ["--host-arg=--allowedTools", "--host-arg=mcp__agentix"],
    "codex": ["--host-arg=--dangerously-bypass-hook-trust"],
}
# The scripted model answers at once, and Codex waits only for a server that is required.
AWAIT_MCP = {
    "codex": [
        f"--host-arg=--config=mcp_servers.agentix.{setting}"
        for setting in ("required=true", "startup_timeout_sec=60")
    ]
}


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
        *(each for each in _CONSENT.get(host, ()) if each not in options),
        *options,
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr + (out / "stderr.txt").read_text()
    return (out / "requests.jsonl").read_text()
