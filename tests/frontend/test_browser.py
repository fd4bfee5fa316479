"""The browser gate, on a real Chromium and a real server."""

import socket
import sys

import pytest

from agentix.gates.frontend import driving, picturing
from agentix.privacy.redactor import Redactor
from tests.browser import chromium_path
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
def site(make_repo):
    chromium_path()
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
    assert browser(site, "gate")["verdict"] == "UNVERIFIED"
    told = "\n".join(finding["message"] for finding in browser(site)["findings"])
    for part in (
        "`country` does not work by keyboard",
        "`email` is no longer required",
        "/gone.png",
        "boom",
        "required `terms` is empty",
        "pixels differ",
    ):
        assert part in told
    assert "thanks" not in told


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


def test_without_an_app_or_a_browser_nothing_is_verified(site, monkeypatch):
    reason = browser(declare(site, start="echo no such script; exit 3"))["reason"]
    assert "exited with 3" in reason and reason.endswith("output: no such script")
    monkeypatch.setenv("AGENTIX_BROWSER", "no-such-browser")
    state = browser(site)
    assert state["verdict"] == "UNVERIFIED" and "no Chrome" in state["reason"]
