"""`mcp`."""

import os

import click

from agentix.cli.reporting import json_option
from agentix.mcp import lifetime


@click.command()
@click.option(
    "--project",
    "folder",
    metavar="FOLDER",
    default=".",
    help="Serve this project, not the one around the current folder.",
)
@json_option
def mcp(folder: str, as_json: bool) -> None:
    """Serve memory to a host over MCP, on stdin and stdout. `init` registers it."""
    lifetime.exit_with(
        os.getppid()
    )  # Before the SDK's slow import, which the host may not outlive.
    from agentix.mcp.server import serve

    serve(folder)
    os._exit(0)  # Python would wait for a call that nobody is left to hear.
