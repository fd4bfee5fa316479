"""Every command says what is wrong and what to do."""

import os

import click
import pytest

from agentix.cli.root import agentix
from tests.support import Repo

NEED_NO_PROJECT = {"demo", "mcp", "guard"}
# These must work when all else is broken.
IGNORE_THE_CONFIG = {
    "run",
    "off",
    "on",
    "approve",
    "uninstall",
    "worker stop",
    "worker status",
    "worker logs",
    "db restore",
    "team status",
    "team leave",
    "doctor",
}


def calls(command=agentix, words=()):
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from calls(command.get_command(None, name), (*words, name))
    elif words[0] not in NEED_NO_PROJECT:
        required = [parameter for parameter in command.params if parameter.required]
        yield " ".join(words), [word for parameter in required for word in _example(parameter)]


def _example(parameter):
    value = "-" if isinstance(parameter.type, click.File) else "1"
    value = parameter.type.choices[0] if isinstance(parameter.type, click.Choice) else value
    return [parameter.opts[0], value] if isinstance(parameter, click.Option) else [value]


CALLS = dict(calls())


@pytest.mark.parametrize("name", CALLS)
def test_outside_a_repository(tmp_path, name):
    result = Repo(tmp_path).ask(*name.split(), *CALLS[name])
    assert (result.code, result["status"]) == (2, "NO_STORE")
    assert "git init" in result["error"]


@pytest.mark.parametrize("name", sorted(set(CALLS) - {"init"}))
def test_before_init(make_repo, name):
    repo = make_repo()
    code, output = repo.say(*name.split(), *CALLS[name])
    assert code == 2
    assert "agentix is not set up" in output
    assert not repo.state.exists()


@pytest.mark.parametrize("name", sorted(set(CALLS) - IGNORE_THE_CONFIG))
def test_with_a_broken_config(repo, name):
    repo.write("agentix.toml", "[queue]\nlease_seconds = -5")
    assert repo.say(*name.split(), *CALLS[name]) == (
        2,
        "agentix.toml: [queue] lease_seconds must be above 0, got -5\n",
    )


def test_a_wrong_call_is_a_document_too(repo):
    result = repo.ask("queue", "show", "x")
    assert (result.code, result["status"]) == (2, "ERROR")


def test_json_before_the_command_is_told_where_it_goes(repo):
    code, output = repo.say("--json", "status")
    assert code == 2
    assert "goes after the whole command" in output


def test_stored_escapes_do_not_reach_the_terminal(repo):
    id = repo.ask("remember", "[bold]\x1b]0;title\x07 note")["id"]
    for arguments in (("memory", "list"), ("memory", "show", id), ("recall", "note")):
        assert r"[bold]\x1b]0;title\x07 note" in repo.say(*arguments)[1]


def test_a_locale_that_lacks_a_letter_shows_its_escape(repo):
    repo.ask("remember", "Users are 用户")
    done = repo.run("memory", "list", env={**os.environ, "PYTHONIOENCODING": "latin-1"})
    assert (done.returncode, done.stderr) == (0, "")
    assert r"Users are \u7528\u6237" in done.stdout


@pytest.mark.parametrize("words", ["remember", "remember Cents --path", "queue list --error"])
def test_text_that_cannot_be_read_is_refused_and_not_mangled(repo, words):
    result = repo.ask(*words.split(), os.fsdecode(b"caf\xe9"))
    assert (result.code, repo.nodes()) == (2, [])
    assert "UTF-8" in result["error"]


def test_a_dash_is_standard_input_and_not_the_text(repo):
    assert repo.run("remember", "-", stdin="- Use cents\n").returncode == 0
    assert [node["text"] for node in repo.nodes()] == ["- Use cents"]
