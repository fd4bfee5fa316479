import os

from agentix.capture import snapshot
from tests.support import BUG, FIX


def subject(repo):
    return snapshot.take(repo.project).subject


def test_the_subject_follows_contents_and_not_commits(repo):
    repo.git("config", "core.autocrlf", "input")
    original = subject(repo)
    repo.replace("cart.py", BUG, FIX)
    repo.write('odd "name"\n é.txt', "a\r\nb\r\n")
    os.symlink("cart.py", repo.root / "link")
    (repo.root / "test_cart.py").rename(repo.root / "test_moved.py")
    edited = subject(repo)
    repo.git("add", "-A")
    assert subject(repo) == edited
    repo.commit()
    assert subject(repo) == edited != original
    repo.git("revert", "--no-commit", "HEAD")
    assert subject(repo) == original


def test_what_a_run_leaves_behind_is_no_change(repo):
    original = subject(repo)
    repo.write("pkg/__pycache__/a.pyc", "x")
    repo.write(".pytest_cache/v/x", "x")
    assert subject(repo) == original


def test_a_repository_with_no_commit_has_a_subject(make_repo):
    repo = make_repo().init()
    repo.write("a.py", "x")
    first = subject(repo)
    repo.commit()
    assert subject(repo) == first


def test_contents_leave_out_private_binary_and_large_files(repo):
    for path, content in {
        ".env": "A=1",
        "a.bin": "\0",
        "big.txt": "x" * 600_000,
        "a.py": "ok",
    }.items():
        repo.write(path, content)
    taken = snapshot.take(repo.project)
    assert len(taken.changed) == 4
    assert [
        blob.text for blob in snapshot.contents(repo.project, taken, repo.workspace.redactor)
    ] == ["ok"]


def test_marks_that_hide_a_file_from_git_status_do_not_hide_it_here(repo):
    clean = snapshot.take(repo.project)
    repo.git("update-index", "--assume-unchanged", "cart.py")
    repo.git("update-index", "--skip-worktree", "test_cart.py")
    assert snapshot.take(repo.project) == clean
    repo.write("cart.py", "")
    (repo.root / "test_cart.py").unlink()
    assert [file.path for file in snapshot.take(repo.project).changed] == [
        "cart.py",
        "test_cart.py",
    ]


def test_what_a_sparse_checkout_leaves_out_is_not_deleted(repo):
    repo.write("docs/guide.md", "text")
    repo.commit()
    whole = snapshot.take(repo.project)
    repo.git("sparse-checkout", "set", "src")
    assert not (repo.root / "docs").exists()
    assert snapshot.take(repo.project) == whole
