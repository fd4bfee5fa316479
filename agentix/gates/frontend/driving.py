"""One browser, which can reach only the app, and what it finds on each page."""

import os
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

from playwright.sync_api import Browser, Error, Page, Request, Route, sync_playwright
from playwright.sync_api import TimeoutError as TimedOut

from agentix.gates.frontend.app import Missing

if TYPE_CHECKING:
    from agentix.settings.frontend import Step, Visit

_BROWSERS = (
    *"chromium chromium-browser google-chrome microsoft-edge".split(),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)
_PROBE = files(__package__).joinpath("probe.js").read_text()
_STEP_MS = 10_000
_SUBMIT_MS = 500


class Seen(NamedTuple):
    problems: list[str]
    controls: dict[str, bool]  # Whether each is required.
    picture: bytes


@contextmanager
def launched(port: int) -> Iterator[Browser]:
    chosen = os.environ.get("AGENTIX_BROWSER")
    if not (path := next(filter(None, map(shutil.which, [chosen] if chosen else _BROWSERS)), None)):
        raise Missing("no Chrome, Chromium or Edge was found. Install one, or set AGENTIX_BROWSER.")
    # All but the app's own address, redirects too, goes to a proxy of ours that accepts nothing.
    with socket.socket() as closed, sync_playwright() as playwright:
        closed.bind(("127.0.0.1", 0))
        arguments = [
            f"--proxy-server=127.0.0.1:{closed.getsockname()[1]}",
            f"--proxy-bypass-list=<-loopback>;localhost:{port}",
            "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
            *("--disable-quic", "--disable-gpu"),
        ]
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        try:
            browser = playwright.chromium.launch(
                executable_path=path, args=arguments, chromium_sandbox=not is_root
            )
        except Error as error:
            raise Missing(f"{path} did not start: {error.message[:300]}") from error
        with browser:
            yield browser


def look(browser: Browser, port: int, visit: "Visit") -> Seen:
    origin, picture = f"http://localhost:{port}", b""
    problems: list[str] = []
    controls: dict[str, bool] = {}
    with browser.new_context(reduced_motion="reduce", service_workers="block") as context:
        context.set_default_timeout(_STEP_MS)
        page = context.new_page()
        _listen(page, origin, problems)
        try:
            page.goto(origin + visit.path, wait_until="networkidle", timeout=3 * _STEP_MS)
            for step in visit.steps:
                _take(page, step)
            picture = _steady_picture(page, visit.masks)
            if not visit.steps:
                controls = _try_controls(context.new_page(), origin + visit.path, problems)
        except Error as error:
            problems.append(" ".join(error.message.split())[:300])
        return Seen(list(dict.fromkeys(problems)), controls, picture)


def _listen(page: Page, origin: str, problems: list[str]) -> None:
    def failed(url: str, why: object) -> None:
        # Other hosts are cut off by us, and a page may abort its own requests.
        if url.startswith(f"{origin}/") and "favicon.ico" not in url and why != "net::ERR_ABORTED":
            problems.append(f"the request for {url.removeprefix(origin)} failed: {why}")

    def logged(kind: str, text: str) -> None:
        if kind == "error" and not text.startswith("Failed to load resource"):
            problems.append(f"console error: {text[:300]}")

    page.on("pageerror", lambda error: problems.append(f"page error: {error.message[:300]}"))
    page.on("console", lambda message: logged(message.type, message.text))
    page.on("requestfailed", lambda request: failed(request.url, request.failure))
    page.on("response", lambda got: failed(got.url, got.status) if got.status >= 400 else None)


def _take(page: Page, step: "Step") -> None:
    target = page.locator(step.on)
    if step.do == "see":
        target.filter(has_text=step.value).first.wait_for()
    elif step.do in ("click", "check"):
        getattr(target, step.do)()
    else:
        getattr(target, "select_option" if step.do == "select" else step.do)(step.value)


def _steady_picture(page: Page, masks: list[str]) -> bytes:
    page.wait_for_load_state("networkidle")
    covered, last = [page.locator(each) for each in masks], b""
    for _ in range(5):
        picture = page.screenshot(full_page=True, animations="disabled", mask=covered)
        if picture == last:
            break
        last = picture
    return picture


def _submits(request: Request) -> bool:
    return request.is_navigation_request() or request.method != "GET"


def _try_controls(page: Page, url: str, problems: list[str]) -> dict[str, bool]:
    """What a trial submits never reaches the app."""
    sent: list[str] = []

    def hold(route: Route) -> None:
        if _submits(route.request):
            route.fulfill(status=204)
        else:
            route.continue_()

    page.goto(url, wait_until="networkidle")
    page.route("**/*", hold)
    page.on("request", lambda request: sent.append(request.url) if _submits(request) else None)
    probe = page.evaluate_handle(_PROBE)
    controls = probe.evaluate("p => p.controls()")
    for index, control in enumerate(controls):
        name, works = control["name"], control["focusable"]
        if not control["labelled"]:
            problems.append(f"the control `{name}` has no label")
        element = probe.evaluate_handle("(p, i) => p.all()[i]", index).as_element()
        if works and control["chooses"] and element:
            states = {probe.evaluate("(p, e) => p.state(e)", element)}
            for key in ("ArrowDown", "ArrowUp", "Enter"):
                if len(states) == 1:
                    element.press(key)
                    states.add(probe.evaluate("(p, e) => p.state(e)", element))
            works = len(states) > 1
        if not works:
            problems.append(f"the control `{name}` does not work by keyboard")
    for index, control in enumerate(controls):
        sent.clear()
        if control["required"] and not probe.evaluate("(p, i) => p.submitWithout(i)", index):
            with suppress(TimedOut):  # The page's own script stopped it.
                page.wait_for_event("request", _submits, timeout=_SUBMIT_MS)
            if sent:
                problems.append(
                    f"the form is sent although the required `{control['name']}` is empty"
                )
    return {control["name"]: control["required"] for control in controls}
