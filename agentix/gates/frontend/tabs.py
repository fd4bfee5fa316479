"""A browser tab that knows when its page has come to rest."""

import time

from playwright.sync_api import BrowserContext, Request

_HANGING_SECONDS = 5  # A request that is open for so long, while nothing else happens, is a poll.
_MOST_SECONDS = 30


class Tab:
    """Playwright's `networkidle` fires once, at the first lull, before an app's lazy parts load."""

    def __init__(self, context: BrowserContext) -> None:
        self.page = context.new_page()
        self._open: set[Request] = set()
        self._asked: set[str] = set()
        self.page.on("request", self._began)
        self.page.on("requestfinished", lambda request: self._open.discard(request))
        self.page.on("requestfailed", lambda request: self._open.discard(request))

    def settle(self, seconds: float = 0.5) -> None:
        """Until no element comes or goes, and nothing new is asked for."""
        began = since = time.monotonic()
        last = None
        while time.monotonic() < began + _MOST_SECONDS:
            state = self.page.locator("*").count(), len(self._asked), bool(self._open)
            if state != last:
                last, since = state, time.monotonic()
            elif time.monotonic() - since >= (_HANGING_SECONDS if self._open else seconds):
                return
            self.page.wait_for_timeout(100)

    def _began(self, request: Request) -> None:
        if request.resource_type not in ("eventsource", "media"):  # These need not end.
            self._open.add(request)
        self._asked.add(request.url.partition("?")[0])
