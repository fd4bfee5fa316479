"""`demo`."""

import click

from agentix.cli.reporting import json_option, report
from agentix.cli.terminal import say
from agentix.demo import Story, play


def _show_story(story: Story) -> None:
    say(f"\nAll of that took {story.seconds:.1f} s. Run `agentix init` in a project of your own.")


@click.command()
@json_option
def demo(as_json: bool) -> None:
    """Fix a bug, kill a worker, and see the fix come back, in a scratch repository."""
    report(play((lambda _: None) if as_json else say), _show_story, as_json=as_json)
