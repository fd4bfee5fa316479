"""The Chromium that tests drive."""

import shutil

from tests.support import require


def chromium_path():
    path = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    require(path, "Chromium is not installed")
    return path
