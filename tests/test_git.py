import os

import pytest

from agentix import git


def test_input_and_output_larger_than_a_pipe_pass_each_other(make_repo):
    repo = make_repo().with_shop()
    id = repo.git("rev-parse", "HEAD:cart.py").strip()
    output = git.run(str(repo.root), "cat-file", "--batch", stdin=f"{id}\n".encode() * 5000)
    assert output.count(b"def total") == 5000


def test_a_failure_gives_gits_reason_though_its_input_was_not_read(make_repo):
    with pytest.raises(git.GitError, match="nonsense"):
        git.run(str(make_repo().root), "rev-list", "nonsense", stdin=b"x" * 1_000_000)


def test_a_hung_or_missing_git_is_an_error_that_leaves_nothing_open(make_repo, monkeypatch):
    root = str(make_repo().root)
    os.mkfifo(f"{root}/.git/never")
    before = os.listdir("/dev/fd")
    with pytest.raises(git.GitError, match="could not run"):
        git.run(root, "config", "--list", "--file", ".git/never", timeout=0.1)
    monkeypatch.setenv("PATH", root)
    with pytest.raises(git.GitError, match="could not run"):
        git.run(root, "status")
    assert len(os.listdir("/dev/fd")) <= len(before)
