"""Restore points give back exact trees, and touch nothing else."""

import itertools
import os
import shutil
import stat
import subprocess
import sys
import time

import pytest
from freezegun import freeze_time
from hypothesis import given, settings
from hypothesis import strategies as st

from agentix.errors import BadInput, Refused
from agentix.git import GitError
from agentix.work import jobs
from agentix.work.board import claims
from agentix.work.restore import applying, capture, copying, plan, points
from agentix.work.restore.vault import Vault

ODD = ["a", "b", "a b", "-rf", "é", "new\nline", '"q"', "back\\slash", "*", ":x", "\udcff", "git~1"]
PATHS = st.lists(st.sampled_from([*ODD[:2] * 6, *ODD, "n" * 255]), min_size=1, max_size=3)
CONTENTS = st.one_of(st.binary(max_size=20), st.sampled_from([b"a\r\nb\n", b"$Id: x $", b"a\r\n"]))
FILES = st.tuples(st.sampled_from([0o644, 0o600, 0o755, 0o444, 0o664, 0o4750]), CONTENTS)
LINKS = st.tuples(st.none(), st.sampled_from([b"a", b"..", b"missing", b"\xfe", b"../outside"]))
TREES = st.lists(st.tuples(PATHS.map("/".join), st.one_of(FILES, FILES, LINKS)), max_size=7)
FIXED = {".git", ".gitattributes", ".gitignore", ".claude", ".mcp.json", "agentix.toml"}


@pytest.fixture(autouse=True)
def stamps_are_trusted_at_once(monkeypatch):
    """Or every file of a test would be read again for every point."""
    monkeypatch.setattr(copying, "_RECENT_SECONDS", 0)


def tree(root, below=""):
    """Every file and link, with its mode and bytes."""
    found = {}
    for entry in os.scandir(os.path.join(root, below)):
        path = os.path.join(below, entry.name)
        if entry.is_symlink():
            found[path] = (None, os.fsencode(os.readlink(entry)))
        elif entry.is_file():
            with open(entry, "rb") as file:
                found[path] = (stat.S_IMODE(entry.stat().st_mode), file.read())
        elif path != ".git":
            found |= tree(root, path)
    return found


def remove(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def plant(root, entries):
    for name, (mode, content) in entries:
        path = root / name
        for parent in reversed(path.relative_to(root).parents[:-1]):
            if (root / parent).is_symlink() or (root / parent).is_file():
                remove(root / parent)
        path.parent.mkdir(parents=True, exist_ok=True)
        remove(path)
        if mode is None:
            os.symlink(content, path)
        else:
            path.write_bytes(content)
            path.chmod(mode)


def go_back(workspace, id):
    return applying.apply(workspace, id, plan.preview(workspace, id).current_hash)


def test_exact_bytes_modes_links_and_names_come_back(repo, workspace):
    repo.write(".gitattributes", "* text=auto eol=crlf ident\n")
    repo.write(".gitignore", "*.log\n")
    repo.git("config", "core.safecrlf", "false")
    repo.git("config", "core.protectNTFS", "false")
    outside = repo.root.parent / "outside"
    outside.mkdir()
    serial = itertools.count()

    @settings(max_examples=20)
    @given(TREES, TREES, st.booleans(), st.sampled_from(["", "a/", "b/a/"]))
    def check(first, second, tracked, folder):
        def secrets():
            content = str(next(serial)).encode()
            return [(f"{folder}{name}", (0o600, content)) for name in ("x.log", ".env")]

        for name in set(os.listdir(repo.root)) - FIXED:
            remove(repo.root / name)
        plant(repo.root, first)
        if tracked:
            repo.git("add", "-A")
        then, point = tree(repo.root), points.create(workspace)
        plant(repo.root, [*second, *(left_out := secrets())])
        now = tree(repo.root)

        applied = go_back(workspace, point.id)

        in_the_way = {each.path for each in applied.cannot_restore}
        assert all(folder.startswith(f"{path}/") for path in in_the_way)
        restored = {path: file for path, file in then.items() if path not in in_the_way}
        assert tree(repo.root) == restored | dict(left_out)
        go_back(workspace, applied.rescue)
        assert tree(repo.root) == now
        assert not os.listdir(outside)

    check()


def test_the_users_repository_neither_sees_nor_breaks_a_point(repo, workspace, tmp_path):
    def seen():
        index = (repo.root / ".git/index").read_bytes()
        return index, repo.git("for-each-ref"), repo.git("count-objects", "-v")

    repo.write("draft.py", "unpublished\n")
    before, then = seen(), tree(repo.root)
    point = points.create(workspace)
    assert seen() == before

    repo.git("checkout", "-q", "--orphan", "fresh")
    repo.git("rm", "-qrf", ".")
    repo.git("branch", "-D", "main")
    remove(repo.root / "draft.py")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    go_back(workspace, point.id)
    assert tree(repo.root) == then


def test_what_was_left_out_is_named_and_never_touched(repo, workspace):
    repo.configure(work={"restore_file_megabytes": 1})
    repo.write(".gitignore", "data/\ngone.log\n")
    for name in ("data/rows", "gone.log", ".env", "vendor/x", "grows"):
        repo.write(name, f"first {name}")
    repo.write("big.bin", bytes(2 << 20))
    repo.git("init", "-q", "vendor")
    point = points.create(workspace)
    assert ".env" not in points.contents(Vault(repo.project), point).entries

    repo.write(".gitignore", "")
    repo.write("big.bin", "small now"), repo.write("grows", bytes(2 << 20))
    repo.write("new.py", ""), remove(repo.root / "gone.log")
    before, shown = tree(repo.root), plan.preview(workspace, point.id)

    assert (shown.write, shown.delete) == ([".gitignore"], ["new.py"])
    assert {"data/rows", ".env", "vendor", "big.bin", "grows"} <= {e.path for e in shown.leave}
    assert [each.path for each in shown.cannot_restore] == ["gone.log", "grows"]
    go_back(workspace, point.id)
    changed = {path for path, _ in before.items() ^ tree(repo.root).items()}
    assert changed == {".gitignore", "new.py"}


def test_a_change_that_keeps_size_and_time_is_seen(repo, workspace):
    then = repo.write("cart.py", "one").stat()
    first = points.create(workspace)
    os.utime(repo.write("cart.py", "two"), ns=(then.st_atime_ns, then.st_mtime_ns))
    assert plan.preview(workspace, first.id).write == ["cart.py"]


def test_a_point_of_nothing(make_repo):
    repo = make_repo("empty").init()
    empty = points.create(repo.workspace)
    repo.write("new.py", "x")
    assert go_back(repo.workspace, empty.id).deleted == 1
    assert points.delete(repo.workspace, empty.id) == empty
    assert points.create(repo.workspace).hash == empty.hash


def test_a_point_that_ran_out_of_time_is_taken_up_where_it_stopped(repo, workspace, monkeypatch):
    for name in "abc":
        repo.write(name, name)
    read, content = [], copying._content

    def time_ends_at_the_third(vault, path, info):
        read.append(path)
        if len(read) == 3:
            vault._deadline = time.monotonic()
        return content(vault, path, info)

    monkeypatch.setattr(copying, "_BYTES_PER_STEP", 1)
    monkeypatch.setattr(copying, "_content", time_ends_at_the_third)
    with pytest.raises(GitError):
        points.create(workspace)
    point = points.create(workspace)
    assert len(read) == point.files + 1
    assert len(points.contents(Vault(repo.project), point).entries) == point.files


def test_the_service_copies_ahead_only_what_git_holds(repo, workspace, monkeypatch):
    repo.write("kept.py", "committed"), repo.write("edited.py", "committed")
    repo.git("add", "-A"), repo.git("commit", "-qm", "More")
    repo.write("edited.py", "not committed"), repo.write("draft.py", "not committed")
    vault = Vault(repo.project)
    jobs.prepare_points(workspace)
    assert not vault.exists

    monkeypatch.setattr(capture, "MANY_FILES", 2)
    jobs.prepare_points(workspace)
    objects = vault.git("cat-file", "--batch", "--batch-all-objects")
    assert b"\ncommitted" in objects and b"not committed" not in objects
    assert points.listed(workspace, limit=1).total == 0


def test_a_folder_comes_back_with_its_mode(repo, workspace):
    for name, mode in (("gone", 0o700), ("opened", 0o750)):
        repo.write(f"{name}/x", "x").parent.chmod(mode)
    point = points.create(workspace)
    remove(repo.root / "gone"), (repo.root / "opened").chmod(0o777)
    go_back(workspace, point.id)
    assert [(repo.root / n).stat().st_mode & 0o777 for n in ("gone", "opened")] == [0o700, 0o750]


def test_apply_needs_the_current_hash_and_respects_leases(repo, workspace):
    point = points.create(workspace)
    repo.write("cart.py", "one")
    old = plan.preview(workspace, point.id).current_hash
    repo.write("cart.py", "two")
    with pytest.raises(Refused, match="previewed"):
        applying.apply(workspace, point.id, old)
    token = claims.lease(workspace, ["cart.py"], "ann").token
    with pytest.raises(Refused, match="leased by ann"):
        go_back(workspace, point.id)
    with pytest.raises(Refused, match="worktree"):
        plan.preview(repo.worktree("other").workspace, point.id)
    with pytest.raises(BadInput):
        plan.preview(workspace, "*")
    assert (repo.root / "cart.py").read_text() == "two"
    current = plan.preview(workspace, point.id).current_hash
    assert applying.apply(workspace, point.id, current, token=token).written == 1


KILLED_APPLY = """
import os, signal, sys
from agentix.work.restore import applying
from agentix.workspace import Workspace

here, left = Workspace.here(), int(sys.argv[3])

def count(event, arguments):
    global left
    if event in ("os.rename", "os.remove", "os.mkdir") and "/.git/" not in str(arguments[0]):
        if (left := left - 1) == 0:
            os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(count)
applying.apply(here, sys.argv[1], sys.argv[2])
"""


@pytest.mark.parametrize("steps", [2, 5, 10])
def test_killing_apply_midway_loses_nothing(repo, workspace, steps):
    for number in range(4):
        repo.write(f"kept/{number}", "then"), repo.write(f"gone/{number}", "then")
    then, point = tree(repo.root), points.create(workspace)
    remove(repo.root / "gone")
    for number in range(4):
        repo.write(f"kept/{number}", "unsaved"), repo.write(f"new/{number}", "unsaved")
    now, current = tree(repo.root), plan.preview(workspace, point.id).current_hash

    command = [sys.executable, "-P", "-c", KILLED_APPLY, point.id, current, str(steps)]
    assert subprocess.run(command, cwd=repo.root).returncode == -9

    between = {p: file for p, file in tree(repo.root).items() if ".agentix-" not in p}
    assert between not in (then, now)
    assert all(file in (then.get(path), now.get(path)) for path, file in between.items())
    go_back(workspace, plan.preview(workspace, point.id).interrupted)
    assert tree(repo.root) == now
    go_back(workspace, point.id)
    assert tree(repo.root) == then
    assert not plan.preview(workspace, point.id).interrupted


def test_an_edit_during_apply_is_not_overwritten(repo, workspace, monkeypatch):
    point = points.create(workspace)
    repo.write("cart.py", "one")
    save = points.save

    def save_and_edit(*arguments):
        repo.write("cart.py", "typed just now")
        return save(*arguments)

    monkeypatch.setattr(points, "save", save_and_edit)
    with pytest.raises(Exception, match="changed meanwhile"):
        go_back(workspace, point.id)
    assert (repo.root / "cart.py").read_text() == "typed just now"


def test_old_automatic_points_expire_and_the_rest_still_work(repo, workspace):
    with freeze_time(time.strftime("%F", time.gmtime(time.time() - 15 * 86400))):
        manual, then = points.create(workspace, "by hand"), tree(repo.root)
        repo.write("cart.py", "only in the old point")
        old = points.create(workspace, kind=points.Kind.AUTOMATIC)
    vault = Vault(repo.project)
    blob = points.contents(vault, old).entries["cart.py"][1]
    repo.write("cart.py", "recent")
    recent = points.create(workspace, kind=points.Kind.AUTOMATIC)
    repo.write("cart.py", "only previewed")
    plan.preview(workspace, manual.id)
    for file in (repo.state / "restore.git/objects").rglob("*"):
        os.utime(file, (1e9, 1e9))

    assert points.expire(workspace) == [old]

    assert points.listed(workspace, limit=9).items == [recent, manual]
    assert b"missing" in vault.git("cat-file", "--batch-check", stdin=blob.encode())
    go_back(workspace, manual.id)  # Its rescue point comes after the refs were packed.
    assert tree(repo.root) == then
