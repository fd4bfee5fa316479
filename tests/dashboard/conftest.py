import contextlib
import subprocess

import pytest

from agentix.capture.ingest import OBSERVE
from agentix.queue.producer import enqueue
from tests.support import AGENTIX, edit, failing_run, passing_run

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"
ODD_FILE = "<b id=bold>.py"


@contextlib.contextmanager
def serving(repo, *arguments, **options):
    """Gives the address that the dashboard prints."""
    with subprocess.Popen(
        [*AGENTIX, *(arguments or ["dashboard"])],
        cwd=repo.root,
        stdout=subprocess.PIPE,
        text=True,
        **options,
    ) as process:
        try:
            yield next(line for line in process.stdout if line.startswith("http")).strip()
        finally:
            process.terminate()
    assert process.returncode == 0


@pytest.fixture
def filled(repo):
    """With markup in a note, a path, a command and an error, and a dead job."""
    repo.write(ODD_FILE, "import cart\n")
    repo.ask("remember", f"A note {MARKUP}", "--path", ODD_FILE)
    repo.capture(
        {"type": "prompt", "text": MARKUP},
        failing_run(error=MARKUP, command=f"pytest -q # {MARKUP}"),
        edit(),
        passing_run(),
    )
    repo.ask("task", "add", "T1", MARKUP)
    repo.ask("task", "claim", "T1", "--owner", "builder", "--path", ODD_FILE)
    repo.ask("restore-point", "create")
    repo.ask("effort", MARKUP, "--path", "cart.py")
    repo.dead = enqueue(repo.store, OBSERVE, MARKUP)
    repo.drain()
    agent = repo.agent()
    agent.send("PreToolUse", **agent.call("Bash", command=f"git push --force # {MARKUP}"))
    repo.drain()
    return repo
