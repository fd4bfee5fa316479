"""A page's screenshot, taken once it is steady and shows no secret."""

import re
from collections.abc import Iterator
from importlib.resources import files
from itertools import islice

from playwright.sync_api import Error, Page

from agentix.privacy.redactor import Redactor

_TEXTS = files(__package__).joinpath("texts.js").read_text()
_MARK = "[redacted]"
_TRIES = 5
_Piece = tuple[str, list[str], bool]  # A text, what it is called, and whether it is a password.


def picture(page: Page, masks: list[str], redactor: Redactor) -> bytes:
    """It spoils the page, whose secrets are overwritten."""
    masked, last = [page.locator(each) for each in masks], b""
    _cover_secrets(page, redactor)
    for _ in range(_TRIES):
        taken = page.screenshot(full_page=True, animations="disabled", mask=masked)
        if _cover_secrets(page, redactor):
            continue  # The page wrote one meanwhile.
        if taken == last:
            break
        last = taken
    if not last:
        raise Error("no screenshot was kept, as the page keeps showing new secrets")
    return last


def _cover_secrets(page: Page, redactor: Redactor) -> bool:
    """Whether there were any."""
    covered = False
    for frame in page.frames:
        if not frame.url:  # A lazy one that has not loaded, and would never answer.
            continue
        texts = frame.evaluate_handle(_TEXTS)
        if secret := list(_secret(texts.evaluate("t => t.read()"), redactor)):
            texts.evaluate("(t, given) => t.cover(...given)", [secret, _MARK])
            covered = True
    return covered


def _secret(pieces: list[_Piece], redactor: Redactor) -> Iterator[int]:
    """Redacted as one text, which keeps its lines, since a key's lines may each be an element."""
    redacted = iter(redactor.text("\n".join(text for text, _, _ in pieces)).split("\n"))
    for index, (text, keys, password) in enumerate(pieces):
        after = "\n".join(islice(redacted, text.count("\n") + 1))
        value, names = text.strip()[:200], (re.sub(r"\W+", "_", key).strip("_") for key in keys)
        named = any(redactor.structure(value, name) != value for name in names)
        if text != _MARK and (password or named or after != text):
            yield index
