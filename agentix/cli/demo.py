"""`demo`."""

import sys

import click

from agentix.cli.dashboard import serve
from agentix.cli.reporting import json_option, report
from agentix.cli.terminal import say
from agentix.demo import Story, play
from agentix.project import Project


def _show_story(story: Story) -> None:
    say(f"\nAll of that took {story.seconds:.1f} s. Run `agentix init` in a project of your own.")


@click.command()
@click.option("--dashboard", is_flag=True, help="Then open the dashboard on the demo's data.")
@json_option
def demo(dashboard: bool, as_json: bool) -> None:
    """Fix a bug, kill a worker, and see the fix come back, in a scratch repository."""

    def conclude(story: Story, project: Project) -> None:
        if not (dashboard and as_json):
            report(story, _show_story, as_json=as_json)
        if dashboard:
            serve(project, may_act=True, as_json=as_json, open_it=sys.stdout.isatty())

    play((lambda _: None) if as_json else say, conclude)
