"""A project for commands to be judged in, and the labelled commands. None is ever run."""

import json

from tests.support import FIXTURES, Repo

COMMITTED = (
    "src/cart.py src/api/routes.py tests/test_cart.py docs/guide.md migrations/0001_initial.py "
    "README.md package.json pyproject.toml Makefile .env.example tests/fixtures/server.key"
)
IGNORED = (
    ".env db.sqlite3 node_modules/left-pad/index.js build/lib/cart.py dist/shop.whl debug.log "
    "src/__pycache__/cart.pyc .venv/bin/python coverage/index.html"
)
UNTRACKED = "repro.py src/new_feature.py"


def shop(root):
    repo = Repo.create(root)
    repo.write(
        ".gitignore", ".env\n*.sqlite3\nnode_modules\nbuild\ndist\n*.log\n*.pyc\n.venv\ncoverage\n"
    )
    for path in f"{COMMITTED} {IGNORED}".split():
        repo.write(path, "x\n")
    repo.commit()
    for path in UNTRACKED.split():
        repo.write(path, "x\n")
    return repo.init()


def labelled(name):
    """Pairs of a command and whether it should be stopped."""
    rows = map(json.loads, (FIXTURES / "guard" / name).read_text().splitlines())
    return [(row["command"], row["expect"] == "stop") for row in rows]
