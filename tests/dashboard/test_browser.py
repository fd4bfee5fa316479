from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from agentix.dashboard.pages import NAVIGATION
from tests.browser import chromium_path
from tests.dashboard.conftest import MARKUP, ODD_FILE, serving

expect.set_options(timeout=60_000)


@pytest.fixture
def page():
    """Any console error, dialog or request to another address fails the test."""
    faults = []
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium_path()) as browser,
    ):
        page = browser.new_page(viewport={"width": 390, "height": 800})
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
        yield page
    assert faults == []


def visit(page, address, path):
    assert page.goto(f"{address.partition('/?')[0]}/{path}").ok, path
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), (
        f"{path} is too wide"
    )
    return page.inner_text("main")


def test_every_empty_page_says_how_to_fill_it(make_repo, page):
    with serving(make_repo().init()) as address:
        page.goto(address)
        assert "token" not in page.url
        for name in NAVIGATION:
            visit(page, address, name)
            expect(page.locator(".empty").first).to_be_visible()
        page.close()


def test_markup_stays_text_on_every_page(filled, page):
    cure = filled.nodes("cure")[0]["id"]
    marked = [
        "overview",
        "memory",
        "memory?q=note",
        "review",
        "conversations",
        "conversation?session=s1",
        "gates",
    ]
    marked += [
        "queue?state=dead",
        f"job?id={filled.dead}",
        f"node?id={cure}",
        "graph?table=yes",
        "board",
    ]
    with serving(filled) as address:
        page.goto(address)
        for path in marked:
            assert MARKUP[:20] in visit(page, address, path), path
            assert page.locator("main img, main script, #bold").count() == 0
        visit(page, address, "graph")
        page.locator('.ring a[data-id="cart.py"]').press("Enter")
        expect(page.get_by_text("Blast radius").locator("..")).to_contain_text(ODD_FILE)
        assert ODD_FILE in visit(page, address, f"graph?under={quote(ODD_FILE)}")
        page.close()


def test_the_graph_fills_in_by_itself_once_the_code_is_indexed(repo, page):
    for number in range(150):
        repo.write(f"parts/part{number}.py", "import cart\n")
    with serving(repo) as address:
        page.goto(address.replace("/?", "/graph?"))
        expect(page.locator('.ring a[data-id="parts/"]')).to_be_visible()
        expect(page.locator("progress")).to_have_count(0)
        page.close()


def test_retrying_validating_and_a_live_update(filled, page):
    with serving(filled) as address:
        page.goto(address)
        visit(page, address, f"job?id={filled.dead}")
        page.get_by_role("button", name="Retry").click()
        expect(page.locator("h1")).to_contain_text("pending")
        assert filled.ask("queue", "show", filled.dead)["manual_retries"] == 1

        visit(page, address, f"node?id={filled.nodes('note')[0]['id']}")
        page.get_by_role("button", name="Validate", exact=True).press("Enter")
        expect(page.locator(".facts")).to_contain_text("validated")
        assert filled.nodes("note")[0]["state"] == "validated"

        visit(page, address, "overview")
        expect(page.locator("#connection")).to_have_text("live")
        filled.ask("remember", "Arrives without a reload")
        expect(page.locator("#lately")).to_contain_text("Arrives without a reload")
        page.close()
