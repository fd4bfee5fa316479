import os

import pytest

from agentix import git


def test_a_failure_gives_gits_reason_though_its_input_was_not_read(make_repo):
    with pytest.raises(git.GitError, match="nonsense"):
        git.run(str(make_repo().root), "rev-list", "nonsense", stdin=b"x" * 1_000_000)


def test_a_hung_or_missing_git_is_an_error(make_repo, monkeypatch):
    root = str(make_repo().root)
    os.mkfifo(f"{root}/.git/never")
    with pytest.raises(git.GitError, match="took over"):
        git.run(root, "config", "--list", "--file", ".git/never", timeout=0.1)
    monkeypatch.setenv("PATH", root)
    with pytest.raises(git.GitError, match="could not run"):
        git.run(root, "status")
