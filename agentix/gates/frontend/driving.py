"""One browser, which can reach only the app, and what it finds on each page."""

import os
import re
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import Browser, Error, Page, Request, Route, sync_playwright
from playwright.sync_api import TimeoutError as TimedOut

from agentix.gates.frontend import picturing
from agentix.gates.frontend.app import Missing
from agentix.gates.frontend.tabs import Tab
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
_PATIENT_SECONDS = 2
_SUBMIT_MS = 500


class Seen(NamedTuple):
    problems: list[str]  # Not redacted, nor cut.
    controls: dict[str, list[str]]  # What each promises.
    picture: bytes


@contextmanager
def launched(port: int) -> Iterator[Browser]:
    chosen = os.environ.get("AGENTIX_BROWSER")
    if not (path := next(filter(None, map(shutil.which, [chosen] if chosen else _BROWSERS)), None)):
        if chosen:
            raise Missing(f"AGENTIX_BROWSER is {chosen}, which is no program.")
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


def look(
    browser: Browser, port: int, visit: "Visit", redactor: Redactor, baseline: bytes | None
) -> Seen:
    origin, picture, controls = f"http://localhost:{port}", b"", dict[str, list[str]]()
    errors, faults = list[str](), list[str]()
    with browser.new_context(reduced_motion="reduce") as context:
        context.set_default_timeout(_STEP_MS)
        tab = Tab(context)
        cut_off = _listen(tab.page, origin, errors)
        try:
            tab.page.goto(origin + visit.path, timeout=3 * _STEP_MS)
            tab.settle()
            for step in visit.steps:
                _take(tab.page, step)
            if visit.steps:
                tab.settle()
            picture = picturing.picture(tab.page, visit.masks, redactor)
            if picture != baseline:  # On a busy machine, it may only be late.
                tab.settle(_PATIENT_SECONDS)
                picture = picturing.picture(tab.page, visit.masks, redactor)
            errors = list(errors)  # Those that the trials cause are not the page's.
            if not visit.steps:
                controls = _try_controls(tab.page, faults)
        except Error as error:
            errors.append(error.message)
    if errors and cut_off:
        errors.append(f"{', '.join(sorted(cut_off))} was kept from the page, which may be why")
    return Seen(list(dict.fromkeys(errors + faults)), controls, picture)


def _listen(page: Page, origin: str, problems: list[str]) -> set[str]:
    """Gives the other hosts that the page will ask in vain."""
    cut_off = set[str]()

    def failed(url: str, why: object) -> None:
        if not url.startswith(f"{origin}/"):
            cut_off.update(filter(None, [urlsplit(url).netloc]))
        elif "favicon.ico" not in url and why != "net::ERR_ABORTED":  # The page's own choice.
            problems.append(f"the request for {url.removeprefix(origin)} failed: {why}")

    def raised(error: Error) -> None:
        place = re.search(rf"{origin}(/[^?:\s]*)\S*?(:\d+):\d+", error.stack or "")
        problems.append(
            f"page error{f' in {place[1]}{place[2]}' if place else ''}: {error.message}"
        )

    def logged(kind: str, text: str) -> None:
        if kind == "error" and not text.startswith("Failed to load resource"):
            problems.append(f"console error: {text}")

    page.on("pageerror", raised)
    page.on("console", lambda message: logged(message.type, message.text))
    page.on("requestfailed", lambda request: failed(request.url, request.failure))
    page.on("response", lambda got: failed(got.url, got.status) if got.status >= 400 else None)
    return cut_off


def _take(page: Page, step: "Step") -> None:
    target = page.locator(step.on)
    if step.do == "see":
        told = target.get_by_text(step.value) if step.value else target
        told.filter(visible=True).first.wait_for()
    elif step.do in ("click", "check"):
        getattr(target, step.do)()
    else:
        getattr(target, "select_option" if step.do == "select" else step.do)(step.value)


def _try_controls(page: Page, problems: list[str]) -> dict[str, list[str]]:
    """What a trial submits never reaches the app."""
    sent: list[str] = []
    probe = page.evaluate_handle(_PROBE)
    controls = probe.evaluate("p => p.controls()")
    left_empty: set[tuple[str, str]] = set()

    def submits(request: Request) -> bool:
        """A page also GETs what it shows, so that counts only if it carries the empty field."""
        query = parse_qsl(urlsplit(request.url).query, keep_blank_values=True)
        sends = request.method != "GET" or not left_empty.isdisjoint(query)
        return sends or request.is_navigation_request()

    def hold(route: Route) -> None:
        if submits(route.request):
            route.fulfill(status=204)
        else:
            route.continue_()

    page.context.route("**/*", hold)  # A service worker's requests are not the page's.
    page.on("request", lambda request: sent.append(request.url) if submits(request) else None)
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
        left_empty = {(control["name"], "")}
        if not probe.evaluate("(p, i) => p.submitWithout(i)", index):
            with suppress(TimedOut):  # The page's own script stopped it.
                page.wait_for_event("request", submits, timeout=_SUBMIT_MS)
            if sent:
                problems.append(
                    f"the form is sent although the required `{control['name']}` is empty"
                )
    promises: dict[str, list[str]] = {}
    for control in controls:  # Radio buttons share a name.
        promises.setdefault(control["name"], []).extend(control["promises"])
    return promises
