import time

import pytest
from freezegun import freeze_time

from agentix.queue.claims import Claims


@pytest.fixture
def clock(workspace, monkeypatch):
    """A server's own clock cannot be stopped, so its store is made to read this one."""
    monkeypatch.setattr(workspace.store, "now", lambda: time.time())
    with freeze_time("2027-01-02") as frozen:
        yield frozen


@pytest.fixture
def queue(workspace, clock):
    return Claims(workspace.store, workspace.settings.queue)
