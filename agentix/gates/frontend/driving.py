"""One browser, which can reach only the app, and what it finds on each page."""

import os
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Error, Page, Request, Route, sync_playwright
from playwright.sync_api import TimeoutError as TimedOut

from agentix.gates.frontend import picturing
from agentix.gates.frontend.app import Missing
from agentix.privacy.redactor import Redactor

if TYPE_CHECKING:
    from agentix.settings.frontend import Step, Visit

_BROWSERS = (
    *"chromium chromium-browser google-chrome microsoft-edge".split(),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)
_PROBE = files(__package__).joinpath("probe.js").read_text()
_STEP_MS = 10_000
_QUIET_MS = 5_000
_SUBMIT_MS = 500


class Seen(NamedTuple):
    problems: list[str]  # Not redacted, nor cut.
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


def look(browser: Browser, port: int, visit: "Visit", redactor: Redactor) -> Seen:
    origin, picture = f"http://localhost:{port}", b""
    problems: list[str] = []
    controls: dict[str, bool] = {}
    with browser.new_context(reduced_motion="reduce", service_workers="block") as context:
        context.set_default_timeout(_STEP_MS)
        page = context.new_page()
        cut_off = _listen(page, origin, problems)
        try:
            _open(page, origin + visit.path)
            for step in visit.steps:
                _take(page, step)
            _settle(page)
            picture = picturing.picture(page, visit.masks, redactor)
            if not visit.steps:
                controls = _try_controls(context.new_page(), origin + visit.path, problems)
        except Error as error:
            problems.append(error.message)
        if problems and cut_off:
            problems.append(
                f"perhaps as only the app can be reached, not {', '.join(sorted(cut_off))}"
            )
        return Seen(list(dict.fromkeys(problems)), controls, picture)


def _open(page: Page, url: str) -> None:
    page.goto(url, timeout=3 * _STEP_MS)
    _settle(page)


def _settle(page: Page) -> None:
    with suppress(TimedOut):  # A page that polls is never quiet.
        page.wait_for_load_state("networkidle", timeout=_QUIET_MS)


def _listen(page: Page, origin: str, problems: list[str]) -> set[str]:
    """Gives the other hosts that the page will ask in vain."""
    cut_off = set[str]()

    def failed(url: str, why: object) -> None:
        if not url.startswith(f"{origin}/"):
            cut_off.update(filter(None, [urlsplit(url).netloc]))
        elif "favicon.ico" not in url and why != "net::ERR_ABORTED":  # The page's own choice.
            problems.append(f"the request for {url.removeprefix(origin)} failed: {why}")

    def logged(kind: str, text: str) -> None:
        if kind == "error" and not text.startswith("Failed to load resource"):
            problems.append(f"console error: {text}")

    page.on("pageerror", lambda error: problems.append(f"page error: {error.message}"))
    page.on("console", lambda message: logged(message.type, message.text))
    page.on("requestfailed", lambda request: failed(request.url, request.failure))
    page.on("response", lambda got: failed(got.url, got.status) if got.status >= 400 else None)
    return cut_off


def _take(page: Page, step: "Step") -> None:
    target = page.locator(step.on)
    if step.do == "see":
        target.filter(has_text=step.value).first.wait_for()
    elif step.do in ("click", "check"):
        getattr(target, step.do)()
    else:
        getattr(target, "select_option" if step.do == "select" else step.do)(step.value)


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

    _open(page, url)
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
