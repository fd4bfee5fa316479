import os
import random
import shutil
import subprocess
import sys

import psutil
import pytest

from agentix.code import links, pool
from agentix.code.graph import Graph
from agentix.code.index import CodeIndex
from agentix.store import cache
from tests.support import ROOT, wait_for

FOLDERS = ["", "a/", "a/b/", "src/a/", "src/", "b/"]
STEMS = ["a", "b", "c"]
LINES = {
    "py": [
        "import a.b",
        "from . import c",
        "from a import b",
        "from ..b import *",
        "import c",
        "def f(): g()",
        "class K(a.B): pass",
        "import_module(f'a.{x}')",
        "def (",
    ],
    "ts": ["import './a'", "import '../b.js'", "import '@/c'", "import 'pkg'", "function f() {}"],
    "go": ["package a", 'import "m/a"', 'import "m/a/b"', "func F() {}"],
    "rs": ["mod a;", "use crate::a::b::X;", "use super::c;", "use pkg::a;", "fn f() {}"],
    "java": ["package a;", "import a.b.c;", "import a.*;", "class K {}"],
}
SPECIAL = {
    "__init__.py": ["", "from .a import f"],
    "conftest.py": [""],
    "test_a.py": ["import a"],
    "index.ts": [""],
    "lib.rs": ["mod a; mod b;"],
    "go.mod": ["module m", "module m/a"],
    "Cargo.toml": ["[package]\nname='pkg'", "["],
    "pyproject.toml": ["", "[tool.pytest.ini_options]\npythonpath=['b']"],
    "package.json": ['{"name": "pkg"}', '{"name": "pkg", "main": "a.js"}', "[]"],
    "tsconfig.json": ['{"compilerOptions": {"paths": {"@/*": ["a/*"]}}}', "{}"],
}


def contents(repo):
    with CodeIndex(repo.workspace) as index:
        Graph(index)
        tables = [
            "path, hash, frame, reading FROM file",
            *(f"* FROM {t}" for t in ("symbol", "usage", "link")),
        ]
        return [sorted(index.cache.rows(f"SELECT {each}")) for each in tables]


def fresh(repo):
    cache.delete(repo.project.cache("code.db"))
    return contents(repo)


def change(repo, dice):
    present = sorted(p for f in FOLDERS for p in (repo.root / f).glob("*.*") if p.is_file())
    present = [path for path in present if path.name != "agentix.toml" and path.name[0] != "."]
    roll, folder = dice.random(), dice.choice(FOLDERS)
    if roll < 0.45 or not present:
        suffix = dice.choice(list(LINES))
        repo.write(
            f"{folder}{dice.choice(STEMS)}.{suffix}", "\n".join(dice.sample(LINES[suffix], 3))
        )
    elif roll < 0.7:
        name = dice.choice(list(SPECIAL))
        repo.write(folder + name, dice.choice(SPECIAL[name]))
    elif roll < 0.82:
        dice.choice(present).unlink()
    elif roll < 0.95:
        path = dice.choice(present)
        os.renames(path, repo.root / f"{folder}{dice.choice(STEMS)}{path.suffix}")
    elif (repo.root / "a").exists():
        shutil.rmtree(repo.root / "b", ignore_errors=True)
        (repo.root / "a").rename(repo.root / "b")


@pytest.mark.parametrize("seed", range(3))
def test_the_incremental_index_equals_a_fresh_one(project, seed):
    repo, dice = project({}), random.Random(seed)
    for _ in range(30):
        for _ in range(dice.randint(1, 6)):
            change(repo, dice)
            if dice.random() < 0.3:
                with CodeIndex(repo.workspace) as index:
                    index.sweep()
        assert contents(repo) == fresh(repo)


def test_a_new_file_resolves_again_only_the_imports_that_it_affects(project):
    repo = project({"one.py": "import late", "two.py": "import json"})
    with CodeIndex(repo.workspace) as index:
        wait_for(lambda: not index.sweep().changed)
        links.catch_up(index)
        index.cache.run("UPDATE link SET bindings = 'untouched'")
        repo.write("late.py", "")
        assert Graph(index).imports["one.py"] == ["late.py"]
        assert index.cache.rows("SELECT path FROM link WHERE bindings = 'untouched'") == [
            ("two.py",)
        ]


def test_a_branch_switch_and_back(repo):
    before = contents(repo)
    repo.git("switch", "-qc", "other")
    repo.git("mv", "cart.py", "basket.py")
    repo.commit()
    assert contents(repo) != before
    repo.git("switch", "-q", "main")
    assert contents(repo) == before


def test_odd_files_are_tracked_and_not_parsed(project, tmp_path):
    repo = project(
        {
            "huge.py": "def f(): pass\n" * 200_000,
            "binary.py": b"\0def f(): pass",
            "min.js": "function f(){};" * 2000,
            "latin.py": b"# \xe9\ndef kept(): pass",
            "deep.py": "x = " + "[" * 3000 + "\n" + "]" * 3000,
        }
    )
    (tmp_path / "outside.py").write_text("def outside(): pass")
    (repo.root / "loop").symlink_to("loop")
    (repo.root / "up").symlink_to("..")
    (repo.root / "link.py").symlink_to(tmp_path / "outside.py")
    os.mkfifo(repo.root / "pipe.py")
    files, symbols, *_ = contents(repo)
    assert [row[0] for row in files] == ["binary.py", "deep.py", "huge.py", "latin.py", "min.js"]
    assert [row[2] for row in symbols] == ["kept"]
    for path in ("link.py", "up/outside.py", "../outside.py", "pipe.py"):
        assert repo.ask("code", "symbols", path).code == 2


def test_no_secret_reaches_the_index(project):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    repo = project(
        {
            "a.py": f'def f(key="{token}"):\n    "Use {token}"\n    {token}()\n',
            "b.js": f'import "./{token}"',
            "customers/c.py": "def acme_corporation(): pass",
        }
    )
    assert repo.ask("code", "find", "acme")["total"] == 1
    repo.configure(privacy={"deny_paths": ["customers"]})
    assert repo.ask("code", "find", "acme")["total"] == 0
    assert "acme" not in repo.say("code", "context", "customers/c.py")[1]
    assert token not in repo.say("code", "context", "a.py")[1]
    assert token.encode() not in repo.state_bytes()
    assert b"acme_corporation" not in repo.state_bytes()


def test_a_worker_indexes_in_parallel_what_one_process_would(project):
    repo = project({f"p/m{n}.py": f"from . import m{n + 1}\ndef f{n}(): pass" for n in range(400)})
    with CodeIndex(repo.workspace) as index:
        for start in range(0, 400, 100):
            index.refresh(f"p/m{n}.py" for n in range(start, start + 100))
    alone = contents(repo)
    cache.delete(repo.project.cache("code.db"))
    repo.ask("worker", "start")
    wait_for(lambda: repo.ask("queue", "list", "--kind", "reindex", "--state", "done")["total"])
    assert repo.ask("code", "index")["changed"] == 0
    assert contents(repo) == alone


CHILD = """import os, sys
from agentix.code.pool import received, send
messages = received(sys.stdin.buffer)
next(messages)
for batch in messages:
    send(sys.stdout.buffer, os._exit(9) if "poison" in batch else batch)
"""


@pytest.fixture
def echo(tmp_path, monkeypatch):
    (tmp_path / "echo.py").write_text(CHILD)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    return "echo"


def test_an_item_that_kills_its_process_costs_only_itself(echo):
    answers = list(pool.mapped(echo, None, [["a", "poison", "b"], ["c"]], 2))
    assert sorted(answers) == [(["a"], ["a"]), (["b"], ["b"]), (["c"], ["c"]), (["poison"], None)]


def test_children_end_with_a_parent_that_is_killed(echo):
    script = "import agentix.code.pool as p\nfor _ in p.mapped('echo', 0, [['a']], 2): input('\\n')"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, **pipes) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children()
        parent.kill()
    assert len(children) == 2
    wait_for(lambda: not any(map(alive, children)), "the children to end")


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
