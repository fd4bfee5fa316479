"""`dashboard`."""

import webbrowser
from typing import NamedTuple

import click

from agentix import person
from agentix.cli.options import Number
from agentix.cli.reporting import json_option, report, workspace
from agentix.cli.terminal import say
from agentix.project import Project


class Serving(NamedTuple):
    url: str


def serve(project: Project, *, port: int = 0, may_act: bool, as_json: bool, open_it: bool) -> None:
    from agentix.dashboard import server

    def announce(url: str) -> None:
        report(Serving(url), lambda _: say(url, "Ctrl-C stops the dashboard."), as_json=as_json)
        if open_it:
            webbrowser.open(url)

    server.serve(project, port=port, may_act=may_act, announce=announce)


@click.command()
@click.option(
    "--port", type=Number(0, 65535), default=0, help="Listen on this port (any free one)."
)
@click.option("--open", "open_it", is_flag=True, help="Also open it in your browser.")
@click.option("--as-user", is_flag=True, help="Allow changes, though this runs inside a host.")
@json_option
def dashboard(port: int, open_it: bool, as_user: bool, as_json: bool) -> None:
    """Serve the dashboard on this machine, and print its address."""
    may_act = as_user or not person.inside_host()
    serve(workspace().project, port=port, may_act=may_act, as_json=as_json, open_it=open_it)
