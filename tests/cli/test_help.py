import re
import shlex

import click

from agentix.cli.examples import EXAMPLES
from agentix.cli.root import agentix
from tests.support import ROOT


def commands(command=agentix, words=()):
    for name in command.list_commands(None) if isinstance(command, click.Group) else ():
        yield " ".join([*words, name]), (each := command.get_command(None, name))
        yield from commands(each, (*words, name))


def test_each_commands_help_has_an_example_of_its_own():
    for words, command in commands():
        assert f"Example: agentix {words}" in (command.epilog or "")


def test_each_example_parses():
    for example in EXAMPLES:
        command, words = agentix, shlex.split(example)
        while isinstance(command, click.Group):
            command, words = command.get_command(None, words[0]), words[1:]
        assert command, example
        command.make_context(example, words)


def test_an_example_does_not_displace_the_end_of_a_help(repo):
    assert "The gates: tests" in repo.say("gate", "--help")[1]


def test_a_mistyped_command_gets_a_suggestion(repo):
    code, output = repo.say("docter")
    assert code == 2
    assert "Did you mean 'doctor'?" in output


def test_the_quickstarts_commands_run(make_repo):
    repo = make_repo().with_shop()
    repo.configure()
    blocks = re.findall(r"(?s)```sh\n(.*?)```", (ROOT / "docs/quickstart.md").read_text())
    lines = [line for block in blocks for line in block.splitlines() if line.startswith("agentix ")]
    assert len(lines) > 8
    for line in lines:
        code, output = repo.say(*shlex.split(line, comments=True)[1:])
        assert code == int("exits 1" in line), f"{line}\n{output}"
