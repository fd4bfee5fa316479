"""Commands in real shells, terminals and pipes."""

import os
import pty
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support import AGENTIX

PROGRAMS = str(Path(sys.executable).parent)
# Each loads the completion as the quickstart says, and prints what it offers for the line in $LINE.
COMPLETE = {
    "bash": """
        eval "$(_AGENTIX_COMPLETE=bash_source agentix)"
        compopt() { [ "$2" = default ] && compgen -f "${COMP_WORDS[-1]}"; }
        COMP_WORDS=($LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _agentix_completion agentix; printf '%s\\n' "${COMPREPLY[@]}"
    """,
    "zsh": """
        compdef() { completer=$1; }
        eval "$(_AGENTIX_COMPLETE=zsh_source agentix)"
        _describe() { print -l ${${(P)3}%%:*}; }
        _path_files() { print -l $words[-1]*; }
        words=(${=LINE}); CURRENT=$#words; $completer
    """,
    "fish": """
        _AGENTIX_COMPLETE=fish_source agentix | source
        complete --do-complete $LINE | string split --fields 1 \\t
    """,
}


@pytest.mark.parametrize("shell", COMPLETE)
def test_a_shell_completes_commands_and_paths(tmp_path, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    (tmp_path / "shop.db").touch()

    def offered(line):
        env = os.environ | {"LINE": line, "PATH": PROGRAMS + os.pathsep + os.environ["PATH"]}
        words = [shell, "-c", COMPLETE[shell]]
        done = subprocess.run(words, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.stderr == ""
        return sorted(done.stdout.split())

    assert offered("agentix do") == ["doctor"]
    assert offered("agentix queue re") == ["resume", "retry"]
    assert offered("agentix db restore sh") == ["shop.db"]


def on_a_terminal(repo, *arguments, **variables):
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm-256color", **variables}
    shown = b""
    with subprocess.Popen(
        [*AGENTIX, *arguments], cwd=repo.root, env=env, stdout=theirs, stderr=theirs
    ):
        os.close(theirs)
        with open(ours, "rb", buffering=0) as terminal, suppress(OSError):  # EIO is its end.
            while part := terminal.read(4096):
                shown += part
    return shown.decode()


def test_long_work_shows_progress_on_a_terminal_and_in_colour_only_if_wanted(repo):
    coloured = "\x1b[38;5;"
    assert coloured in on_a_terminal(repo, "db", "backup")
    plain = on_a_terminal(repo, "db", "backup", NO_COLOR="1")
    assert "Backing up" in plain
    assert coloured not in plain
    assert "Backing up" not in repo.say("db", "backup")[1]


def test_a_table_folds_its_last_column_on_a_terminal_and_not_in_a_pipe(repo):
    text = "Refunds of 用户 are rounded down to whole cents before the tax is added"
    id = repo.ask("remember", text)["id"]
    head, first, *rest = on_a_terminal(repo, "memory", "list", COLUMNS="70").splitlines()
    assert first.startswith(id)
    assert rest
    assert " ".join(line[head.index("title") :] for line in (first, *rest)) == text
    assert repo.say("memory", "list")[1].splitlines()[1].endswith(text)


@pytest.mark.parametrize(
    "line", ["--help", "export", "export --format markdown", "memory show nothing --json"]
)
def test_a_closed_pipe_is_neither_a_traceback_nor_a_verdict(repo, line):
    repo.ask("remember", "Use cents")
    reading, writing = os.pipe()
    os.close(reading)
    env = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    with open(writing) as pipe:
        done = subprocess.run(
            [*AGENTIX, *line.split()], cwd=repo.root, env=env, stdout=pipe, stderr=subprocess.PIPE
        )
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(("redirection", "code"), [("<&-", 0), (">/dev/full", 3)])
def test_a_closed_input_or_a_full_output_is_no_traceback(repo, redirection, code):
    line = ["sh", "-c", f'"$@" {redirection}', "sh", *AGENTIX, "remember", "Use cents", "--json"]
    done = subprocess.run(line, cwd=repo.root, capture_output=True)
    assert (done.returncode, done.stderr) == (code, b"")


def test_ctrl_c_ends_a_command_quietly(repo):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    words = [*AGENTIX, "queue", "status", "--watch", "--json"]
    with subprocess.Popen(words, cwd=repo.root, **pipes) as watching:
        watching.stdout.readline()
        watching.send_signal(signal.SIGINT)
        _, said = watching.communicate()
    assert (watching.returncode, said) == (130, b"\n")


def test_a_page_says_what_it_leaves_out_on_either_side(repo):
    for text in ("Use cents", "Ship on Fridays", "Tabs are wide"):
        repo.ask("remember", text)

    def footer(*options):
        return repo.say("memory", "list", *options)[1].splitlines()[-1]

    assert footer("--limit", 1) == "1 of 3 shown. Raise --limit for more."
    assert footer("--offset", 2) == "1 of 3 shown, after the first 2."


@pytest.mark.parametrize(
    ("value", "why"), [("-1", "at least 0"), ("1e3", "whole number"), ("9" * 30, "at most")]
)
def test_a_number_out_of_bounds_is_a_wrong_call(repo, value, why):
    result = repo.ask("memory", "list", "--offset", value)
    assert result.code == 2
    assert why in result["error"]
