import pytest


@pytest.fixture
def project(make_repo):
    """Makes a repository of these files."""

    def make(files):
        repo = make_repo("project")
        for path, text in files.items():
            repo.write(path, text)
        return repo.init()

    return make
