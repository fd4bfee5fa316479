import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from agentix.cli.examples import EXAMPLES
from agentix.cli.root import agentix
from tests.support import ROOT


def parse(words):
    """Raises if a command, an option or an argument is wrong. Nothing runs."""
    command = agentix
    while isinstance(command, click.Group):
        command, words = command.get_command(None, words[0]), words[1:]
    return command.make_context("example", words)


@pytest.mark.parametrize("name", agentix.list_commands(None))
def test_each_commands_help_has_an_example_that_parses(repo, name):
    assert f"Example: agentix {EXAMPLES[name]}" in repo.say(name, "--help")[1]
    assert parse(shlex.split(EXAMPLES[name])).command


def test_the_shell_completes_commands():
    env = {
        "_AGENTIX_COMPLETE": "bash_complete",
        "COMP_WORDS": "agentix queue re",
        "COMP_CWORD": "2",
    }
    program = Path(sys.executable).with_name("agentix")
    done = subprocess.run([program], env=os.environ | env, capture_output=True, text=True)
    assert done.stdout.split() == ["plain,resume", "plain,retry"]


def test_the_quickstarts_commands_run(make_repo):
    repo = make_repo().with_shop()
    repo.configure()
    blocks = re.findall(r"(?s)```sh\n(.*?)```", (ROOT / "docs/quickstart.md").read_text())
    lines = [line for block in blocks for line in block.splitlines() if line.startswith("agentix ")]
    assert len(lines) > 8
    for line in lines:
        code, output = repo.say(*shlex.split(line, comments=True)[1:])
        assert code == int("exits 1" in line), f"{line}\n{output}"
