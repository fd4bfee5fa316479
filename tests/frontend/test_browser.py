"""The browser gate, on a real Chromium and a real server."""

import http.server
import socket
import sys
import threading
from functools import partial

import pytest

from agentix.gates.frontend import baselines, driving, picturing
from agentix.privacy.redactor import Redactor
from agentix.settings.frontend import Step, Visit
from tests.browser import chromium_path
from tests.dashboard.conftest import serving
from tests.dashboard.test_server import fetch
from tests.frontend.apps import PLAIN, REGRESSIONS, build

VISITS = """pages = [{ name = "join", masks = ["#clock"] }]
flows = [{ name = "thanks", path = "/thanks.html", steps = [{ do = "see", value = "Welcome" }] }]
"""


def declare(repo, **settings):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    start = f"{sys.executable} -m http.server -b 127.0.0.1 {port}"
    repo.configure(frontend={"start": start, "port": port, **settings})
    repo.write(
        "agentix.toml",
        (repo.root / "agentix.toml").read_text().replace("[frontend]\n", f"[frontend]\n{VISITS}"),
    )
    return repo


def browser(repo, command="verify"):
    return next(state for state in repo.ask(command)["gates"] if state["gate"] == "browser")


@pytest.fixture
def site(make_repo, monkeypatch):
    chromium_path()
    monkeypatch.setattr(driving, "_PATIENT_SECONDS", 0)  # These pages are never late.
    return build(make_repo(), PLAIN)


def test_a_person_accepts_a_baseline_and_regressions_then_fail(site):
    first = browser(declare(site))
    assert first["verdict"] == "UNVERIFIED" and "accept join thanks" in first["reason"], first
    assert site.ask("baseline", "accept", "join")["status"] == "REFUSED"
    site.ask("baseline", "accept", "join", "thanks", "--as-user")
    assert browser(site, "gate")["verdict"] == "PASS"
    assert (
        site.ask("contracts", "list", "--state", "candidate")["items"][0]["id"]
        == "agentix.toml::thanks"
    )
    for old, new, _ in REGRESSIONS.values():
        site.replace("index.html", old, new)
    site.replace(
        "index.html", "<form", '<img src="gone.png"><script>boom()</script><form novalidate'
    )
    site.write("app.js", PLAIN["app.js"] + 'document.querySelector("#email").type = "text";')
    assert browser(site, "gate")["verdict"] == "UNVERIFIED"
    told = "\n".join(finding["message"] for finding in browser(site)["findings"])
    for part in (
        "`country` does not work by keyboard",
        "`email` lost `required`, its type `email`",
        "/gone.png",
        "page error in /:5: boom",
        "required `terms` is empty",
        "pixels differ",
    ):
        assert part in told
    assert "thanks" not in told
    with serving(site) as address:
        page = fetch(address, "/screens")[1]
    assert "`email` lost `required`" in page
    assert all(f"/screens/join/{which}?" in page for which in baselines.PICTURES)
    site.configure()
    assert "no longer declares join thanks" in browser(site, "gate")["reason"]
    site.ask("baseline", "accept", "join", "thanks", "--as-user")
    assert browser(site, "gate")["verdict"] == "SKIP"


SHOWN = """<p>Your key is <b>ghp_</b><i>{0}</i></p>
<label>PIN <input type="password" value="{1}"></label>
<label>API key <input value="{1}"></label>
<dl><dt>Password</dt><dd>{1}</dd></dl>
<div>-----BEGIN PRIVATE KEY-----</div><div>MIIE{0}</div><div>-----END PRIVATE KEY-----</div>
<iframe srcdoc="ghp_{0}"></iframe>
<div><template shadowrootmode="open">ghp_{0}</template></div>
<p>Hello, {2}</p>"""


def test_a_picture_is_the_same_whatever_secrets_the_page_shows():
    chromium_path()
    one, other = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hI6", "Zy9Xw8Vu7Ts6Rq5Po4Nm3Lk2Ji1Hg0FeDcBa"
    with driving.launched(port=1) as chromium:
        page = chromium.new_page()

        def picture(*shown):
            page.set_content(SHOWN.format(*shown))
            return picturing.picture(page, [], Redactor())

        first = picture(one, "tulip", "Ada")
        assert first == picture(other, "orchid-garden", "Ada")
        assert first != picture(one, "tulip", "Grace")


WORKER = "onactivate = () => clients.claim(); onfetch = (e) => e.respondWith(fetch(e.request));"
SENDS = """<!doctype html>
<template><form novalidate onsubmit="fetch('/join', { method: 'POST' }); return false">
<label>Email <input name="email" required></label><button>Join</button></form>
<form><label>Code <input name="code" required></label>
<button type="button" onclick="form.submit()">Go</button></form>
<form novalidate onsubmit="fetch('/index.html?q=' + q.value); return false">
<label>Find <input name="q" required></label><button>Find</button></form></template>
<script type="module">
  navigator.serviceWorker.register("worker.js");
  for (let part = 0; part < 6; part++) {  // As an app does that draws itself without the network.
    await new Promise((resolve) => setTimeout(resolve, 150));
    document.body.append(document.createElement("br"));
  }
  document.body.append(document.querySelector("template").content);
</script>"""


def test_a_trial_never_reaches_the_app_and_hidden_text_is_not_seen(tmp_path):
    chromium_path()
    (tmp_path / "index.html").write_text(SENDS)
    (tmp_path / "worker.js").write_text(WORKER)
    asked = []

    class App(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(f"{self.command} {self.path}")

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), partial(App, directory=tmp_path)) as app:
        threading.Thread(target=app.serve_forever, daemon=True).start()
        with driving.launched(app.server_port) as chromium:
            seen = driving.look(chromium, app.server_port, Visit(name="page"), Redactor(), None)
            page = chromium.new_page()
            page.set_content("<p hidden>Welcome</p><p>Hello</p>")
            driving._take(page, Step(do="see", on="p", value="Hello"))
            page.set_default_timeout(300)
            with pytest.raises(driving.TimedOut):
                driving._take(page, Step(do="see", value="Welcome"))
        app.shutdown()
    assert seen.problems == [
        f"the form is sent although the required `{name}` is empty"
        for name in ("email", "code", "q")
    ]
    assert "GET /worker.js" in asked and "POST /join" not in asked


def test_without_an_app_or_a_browser_nothing_is_verified(site, monkeypatch):
    reason = browser(declare(site, start="echo no such script; exit 3"))["reason"]
    assert "exited with 3" in reason and reason.endswith("output: no such script")
    monkeypatch.setenv("AGENTIX_BROWSER", "no-such-browser")
    state = browser(site)
    assert state["verdict"] == "UNVERIFIED" and "no-such-browser" in state["reason"]
