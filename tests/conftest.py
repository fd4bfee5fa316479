"""Every test gets a scratch home, and any repository that it makes is cleaned up after it."""

import os

import pytest
from hypothesis import HealthCheck, settings

from agentix import person
from tests.support import Repo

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
        if name.startswith(("CLAUDE", "GIT_", "XDG_")) or name in person.HOST_VARIABLES:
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


@pytest.fixture(params=["sqlite"])
def engine(request):
    """The database that `repo` keeps its store in."""
    return request.param


@pytest.fixture
def repo(make_repo, engine):
    """A shop with one failing test, set up for agentix, whose service does not start by itself."""
    return make_repo().with_shop().init()


@pytest.fixture
def workspace(repo):
    return repo.workspace


@pytest.fixture
def store(workspace):
    return workspace.store
