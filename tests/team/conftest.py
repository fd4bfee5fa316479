import contextlib
import os

import pytest

from agentix.team import joining
from tests import postgres
from tests.support import Repo, require


@pytest.fixture
def project_id():
    return os.urandom(8).hex()


@pytest.fixture
def join(server, project_id):
    def join(repo, url=server, **options):
        repo.workspace.close()
        return joining.join(repo.project, url, **{"id": project_id, **options})

    return join


@pytest.fixture
def clone(repo):
    """Another developer's clone of `repo`, set up for agentix."""
    repo.git("clone", "-q", ".", str(repo.root.parent / "clone"))
    with contextlib.closing(Repo(repo.root.parent / "clone").init()) as other:
        yield other


@pytest.fixture
def cluster():
    """A server that the test may stop."""
    require(postgres.programs(), "PostgreSQL is not installed")
    with contextlib.closing(postgres.Cluster()) as own:
        yield own
