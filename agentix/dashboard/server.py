"""Serving the dashboard on loopback."""

import contextlib
import secrets
import signal
import socket
from collections.abc import Callable
from types import FrameType

import uvicorn

from agentix.dashboard.access import Access
from agentix.dashboard.app import Dashboard
from agentix.errors import BadInput
from agentix.project import Project


def serve(project: Project, *, port: int, may_act: bool, announce: Callable[[str], None]) -> None:
    """Until Ctrl-C. Port 0 is any free one."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise BadInput(
            f"Port {port} cannot be used ({error.strerror}). Give another --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
    dashboard = Dashboard(project, may_act=may_act)

    class Server(uvicorn.Server):
        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            dashboard.closing = True  # It waits for open responses, and an event stream has no end.
            super().handle_exit(signal.SIGINT, frame)  # It raises this again, and we clean up.

    application = Access(dashboard.application(), token=token, port=port)
    config = uvicorn.Config(
        application, lifespan="off", ws="none", log_level="error", server_header=False
    )
    announce(f"http://127.0.0.1:{port}/?token={token}")
    with listener, contextlib.suppress(KeyboardInterrupt):
        Server(config).run([listener])
