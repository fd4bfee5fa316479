import errno
import json
import shutil
import subprocess
import threading
from contextlib import closing
from pathlib import Path

import pytest
from watchdog import events
from watchdog.observers import Observer

from agentix.store.connection import Store
from agentix.workers.watcher import _Tree
from tests.crash.processes import members
from tests.support import AGENTIX, wait_for


def indexed(repo):
    """What the index holds, read directly, as a query would refresh it."""
    if not Path(repo.project.cache("code.db")).exists():
        return set()
    with closing(Store(repo.project.cache("code.db"))) as cache:
        ready = cache.value("PRAGMA user_version")
        return (
            {f"{p}::{n}" for p, n in cache.rows("SELECT path, name FROM symbol")}
            if ready
            else set()
        )


def reindex_jobs(repo):
    return repo.store.value("SELECT count(*) FROM job WHERE kind LIKE 'reindex%'")


@pytest.fixture
def watched(repo):
    repo.write(".gitignore", "node_modules/\n*.log\n")
    for number in range(500):
        repo.write(f"web/node_modules/{number}/index.py", "def ignored(): pass")
    repo.ask("worker", "start")
    wait_for(lambda: "cart.py::total" in indexed(repo), "the sweep at start")
    return repo


def test_saves_moves_and_deletions_reach_the_index(watched):
    repo = watched
    repo.write("new/deep/a.py", "def one(): pass")
    wait_for(lambda: "new/deep/a.py::one" in indexed(repo))
    repo.write("new/deep/a.tmp", "def two(): pass").replace(repo.root / "new/deep/a.py")
    wait_for(lambda: "new/deep/a.py::two" in indexed(repo))
    (repo.root / "new").rename(repo.root / "web/moved")
    wait_for(lambda: "web/moved/deep/a.py::two" in indexed(repo))
    repo.write("web/moved/deep/a.py", "def three(): pass")
    wait_for(lambda: "web/moved/deep/a.py::three" in indexed(repo))
    shutil.rmtree(repo.root / "web/moved")
    wait_for(lambda: not any("a.py" in name for name in indexed(repo)))
    assert indexed(repo) == {"cart.py::total", "cart.py::count", "test_cart.py::test_total"}


def test_ignored_files_cost_no_watch_and_no_job(watched):
    repo = watched
    descriptors = Path(f"/proc/{members(repo)['watcher']}/fdinfo").iterdir()
    assert 0 < sum(each.read_text().count("inotify wd") for each in descriptors) < 10
    repo.drain()
    before = reindex_jobs(repo)
    repo.write("debug.log", "x")
    repo.write("web/node_modules/1/index.py", "changed")
    repo.git("status")
    (repo.root / "cart.py").read_text()
    assert repo.run("status").returncode == 0
    assert reindex_jobs(repo) == before


def test_watch_alone_coalesces_its_jobs(repo):
    with subprocess.Popen(
        [*AGENTIX, "watch", "--json"], cwd=repo.root, stdout=subprocess.PIPE
    ) as watcher:
        try:
            for number in range(3):
                assert json.loads(watcher.stdout.readline())["worktree"] == str(repo.root)
                repo.write("cart.py", f"def f{number}(): pass")
        finally:
            watcher.kill()
    assert reindex_jobs(repo) == 2  # The sweep at start, and one for all saves of the file.
    repo.drain()
    assert "cart.py::f2" in indexed(repo)


@pytest.fixture
def tree(repo):
    """A worktree whose first sweep has been asked for. Its observer delivers no events."""
    tree = _Tree(str(repo.root), Observer(), threading.Event())
    assert (tree.to_reindex(), tree.to_reindex()) == (set(), None)
    return tree


def test_a_save_names_its_file_and_lost_events_ask_for_a_sweep(repo, tree):
    tree.on_any_event(events.FileModifiedEvent(str(repo.root / "cart.py")))
    assert tree.to_reindex() == {"cart.py"}
    tree.on_any_event(events.EventsLostEvent(str(repo.root)))
    assert tree.to_reindex() == set()


def test_with_watches_exhausted_every_round_sweeps(repo, tree, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(Observer, "schedule", refuse)  # The real limit is the whole machine's.
    repo.write("new/a.py", "")
    tree.on_any_event(events.DirCreatedEvent(str(repo.root / "new")))
    assert (tree.to_reindex(), tree.to_reindex()) == (set(), set())
