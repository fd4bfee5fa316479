"""`mcp`."""

import os
import signal

import click

from agentix.cli.options import PATH
from agentix.cli.reporting import json_option
from agentix.mcp import lifetime


@click.command()
@click.option(
    "--project",
    "folder",
    type=PATH,
    metavar="FOLDER",
    default=".",
    help="Serve this project, not the one around the current folder.",
)
@json_option
def mcp(folder: str, as_json: bool) -> None:
    """Serve memory to a host over MCP, on stdin and stdout. `init` registers it."""
    # A KeyboardInterrupt would wait for the SDK's thread, which is blocked reading stdin.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Before the SDK's slow import, which the host may not outlive.
    lifetime.exit_with(os.getppid())
    from agentix.mcp.server import serve

    serve(folder)
    os._exit(0)  # Python would wait for a call that nobody is left to hear.
