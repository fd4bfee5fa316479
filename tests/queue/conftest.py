import pytest
from freezegun import freeze_time

from agentix.queue.claims import Claims


@pytest.fixture
def clock():
    with freeze_time("2027-01-02") as frozen:
        yield frozen


@pytest.fixture
def queue(workspace, clock):
    return Claims(workspace.store, workspace.settings.queue)
