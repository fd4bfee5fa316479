import pytest

from agentix.mcp.server import Toolbox


@pytest.fixture
def toolbox(repo):
    return Toolbox(str(repo.root))
