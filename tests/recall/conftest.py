import os
import subprocess
import sys
import tempfile

import pytest
from filelock import FileLock

from agentix.recall import model
from tests.hooks.test_never_blocks import read_only as read_only
from tests.support import require

# Read now, as each test's own environment is offline.
ENVIRONMENT = dict(os.environ)


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory):
    """The one download of the suite, kept between runs. AGENTIX_TEST_MODEL names another place."""
    default = os.path.join(tempfile.gettempdir(), f"agentix-test-{model.NAME}")
    folder = ENVIRONMENT.get("AGENTIX_TEST_MODEL", default)
    script = "import sys; from agentix.recall import model; model.download(sys.argv[1])"
    env = {**ENVIRONMENT, "HOME": str(tmp_path_factory.mktemp("home"))}
    with FileLock(f"{default}.lock"):
        done = subprocess.run(
            [sys.executable, "-c", script, folder], env=env, capture_output=True, text=True
        )
    require(done.returncode == 0, f"the embedding model cannot be had: {done.stderr[-300:]}")
    return folder


@pytest.fixture
def hybrid(repo, model_folder):
    model.prepare(repo.project, folder=model_folder)
    return repo
