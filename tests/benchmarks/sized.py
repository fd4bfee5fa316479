"""Projects of three sizes that no feature was tuned on, made of Python's standard library."""

import ast
import random
import shutil
import sysconfig
from pathlib import Path
from typing import NamedTuple

from agentix.work.board import planning
from agentix.work.board.model import Draft
from tests.benchmarks import workload
from tests.recall.knowledge import add
from tests.support import Repo, passing_run

LIBRARY = Path(sysconfig.get_path("stdlib"))
EDITED, SYMBOL = "json/decoder.py", "json/decoder.py::JSONDecoder.decode"
_PACKAGES = (
    "json asyncio email encodings http importlib logging multiprocessing unittest urllib xml"
)


class Size(NamedTuple):
    name: str
    copies: int  # Of about 500 files. With none, the project is the `json` package.
    activities: int
    notes: int
    tasks: int


SIZES = (
    Size("small", 0, 500, 40, 10),
    Size("usual", 1, 10_000, 4_000, 200),
    Size("10x", 10, 100_000, 40_000, 2_000),
)


def sentences():
    """The first lines of the library's docstrings."""
    documented = (ast.ClassDef, ast.FunctionDef)
    nodes = (
        n for path in sorted(LIBRARY.glob("*.py")) for n in ast.walk(ast.parse(path.read_bytes()))
    )
    texts = (ast.get_docstring(node) for node in nodes if isinstance(node, documented))
    return sorted({text.partition("\n")[0] for text in texts if text and len(text) > 40})


def build(folder, size, texts):
    repo, chance = Repo.create(folder), random.Random(size.name)
    _copy(LIBRARY.glob("json/*.py"), repo.root)
    for number in range(size.copies):
        packages = (path for name in _PACKAGES.split() for path in LIBRARY.glob(f"{name}/**/*.py"))
        _copy([*LIBRARY.glob("*.py"), *packages], repo.root / (f"copy{number}" * bool(number)))
    repo.write("check.sh", f"printf '{passing_run()['output']}'\n")
    repo.head = workload.project(repo)
    repo.init().configure(checks={"test": "sh check.sh"})
    workload.store_all(repo.store, workload.conversations(repo.head, size.activities))
    paths = repo.git("ls-files", "*.py").splitlines()
    with repo.store.transaction():
        for number in range(size.notes):
            text = " ".join(chance.sample(texts, 2))
            add(repo, text, validated=number % 10 == 0, paths=[chance.choice(paths)])
        for number in range(size.tasks):
            planning.add(repo.workspace, Draft(f"T{number}", chance.choice(texts)[:80]))
    return repo


def _copy(paths, root):
    for path in paths:
        if "test" not in path.parts[len(LIBRARY.parts) :]:
            (copy := root / path.relative_to(LIBRARY)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
