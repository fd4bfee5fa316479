"""Every test gets a scratch home, and any repository that it makes is cleaned up after it."""

import os
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from agentix import person
from agentix.team import joining
from tests import postgres
from tests.support import Repo, require

ON_BOTH_ENGINES = ("tests.queue.", "tests.crash.", "tests.memory.")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for name in os.environ:
        if (
            name.startswith(("AGENTIX_DATABASE", "CLAUDE", "GIT_", "XDG_"))
            or name in person.HOST_VARIABLES
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.chdir(home)
    return home


@pytest.fixture
def make_repo(tmp_path):
    """Makes git repositories in which agentix is not set up."""
    made = []

    def make(name="shop"):
        made.append(Repo.create(tmp_path / name))
        return made[-1]

    yield make
    for each in made:
        each.close()


def pytest_generate_tests(metafunc):
    if "engine" in metafunc.fixturenames and metafunc.module.__name__.startswith(ON_BOTH_ENGINES):
        metafunc.parametrize("engine", ["sqlite", "postgres"])


@pytest.fixture
def engine():
    """The database that `repo` keeps its store in."""
    return "sqlite"


@pytest.fixture(scope="session")
def server():
    """The URL of a database that tests share, each with projects of its own."""
    if url := os.environ.get("AGENTIX_TEST_POSTGRES"):
        yield url
        return
    require(postgres.programs(), "PostgreSQL is not installed")
    with closing(postgres.Cluster()) as cluster:
        yield cluster.url


@pytest.fixture
def repo(make_repo, engine, request):
    """A shop with one failing test, set up for agentix, whose service does not start by itself."""
    made = make_repo().with_shop().init()
    if engine == "postgres":
        joining.join(made.project, request.getfixturevalue("server"), id=os.urandom(8).hex())
    return made


@pytest.fixture
def workspace(repo):
    return repo.workspace


@pytest.fixture
def store(workspace):
    return workspace.store
