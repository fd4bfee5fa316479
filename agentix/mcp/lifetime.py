"""Ending with the host, even where another process keeps the server's stdin open."""

import os
import threading
import time

import psutil

_POLL_SECONDS = 1


def exit_with(parent: int) -> None:
    def watch() -> None:
        # An orphan gets a new parent on POSIX, and keeps the dead one's number on Windows.
        while os.getppid() == parent and (os.name == "posix" or psutil.pid_exists(parent)):
            time.sleep(_POLL_SECONDS)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
