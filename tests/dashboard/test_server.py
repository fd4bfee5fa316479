import json
import os
import urllib.error
import urllib.request

import pytest

from agentix.dashboard.pages import NAVIGATION
from tests.dashboard.conftest import serving


def fetch(address, path, *, token=True, data=None, **headers):
    base, _, secret = address.partition("/?token=")
    headers = {"Authorization": f"Bearer {secret}"} | headers if token else headers
    request = urllib.request.Request(base + path, data and json.dumps(data).encode(), headers)
    try:
        response = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, response.read().decode()


@pytest.fixture
def address(filled):
    with serving(filled) as printed:
        yield printed


def test_strangers_are_refused(filled, address, tmp_path):
    base, _, secret = address.partition("/?token=")
    cookie = f"agentix-{base.rpartition(':')[2]}={secret}"
    (tmp_path / "outside.py").write_text("def hidden(): pass")
    os.symlink(tmp_path / "outside.py", filled.root / "link.py")
    for expected, path, options in [
        (200, "/api/v1/status", {}),
        (200, "/", {"token": False, "Cookie": cookie}),
        *(
            (401, path, {"token": False})
            for path in ("/", "/metrics", "/api/v1/events", "/?token=%C3%A9")
        ),
        (403, "/", {"Host": "evil.example"}),
        (403, "/api/v1/status", {"Origin": "http://evil.example"}),
        (403, "/api/v1/pause", {"Origin": "http://127.0.0.1:1", "data": {"kind": ""}}),
        (401, "/api/v1/pause", {"token": False, "Cookie": cookie, "data": {"kind": ""}}),
        (405, "/api/v1/pause", {}),
        (403, "/api/v1/impact?target=../outside.py", {}),
        (403, "/graph?under=link.py", {}),
        (404, "/static/../app.py", {}),
        (400, "/api/v1/jobs?limit=-1", {}),
    ]:
        assert fetch(address, path, **options)[0] == expected, path
    assert filled.ask("queue", "status")["paused"] == []


def test_it_gives_the_clis_results_and_reading_writes_nothing(filled, address):
    before = filled.store.value("PRAGMA data_version")
    for page in (*NAVIGATION, "needs", "metrics"):
        assert fetch(address, f"/{page}")[0] == 200, page
    assert filled.store.value("PRAGMA data_version") == before
    for path, command in [
        ("memory?limit=1&offset=1", "memory list --limit 1 --offset 1"),
        ("jobs?state=dead", "queue list --state dead"),
        ("ledger", "ledger"),
    ]:
        assert (
            json.loads(fetch(address, f"/api/v1/{path}")[1])["items"]
            == filled.ask(*command.split())["items"]
            != []
        )


def test_a_dashboard_that_an_agent_started_cannot_validate(filled):
    [note] = filled.nodes("note")
    with serving(filled, env={**os.environ, "CLAUDECODE": "1"}) as address:
        assert fetch(address, "/api/v1/validate", data={"id": note["id"]})[0] == 403
    assert filled.nodes("note")[0]["state"] == "proposed"


def test_the_demo_opens_it_on_its_own_data(repo):
    with serving(repo, "demo", "--dashboard") as address:
        assert json.loads(fetch(address, "/api/v1/memory?kind=cure")[1])["total"] == 1
