"""Test selection, judged by breaking random functions and running every test.

AGENTIX_BENCH_TESTED names git checkouts with `src/` and `tests/`, such as jinja and flask,
joined as in PATH. AGENTIX_BENCH_PYTHON names a Python that has pytest and what their tests need.
Each of the AGENTIX_BENCH_BREAKS costs one run of the whole suite. AGENTIX_BENCH_SEED draws others.
"""

import ast
import os
import random
import re
import subprocess
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from agentix.code.affected import affected
from agentix.code.recording import record
from tests.benchmarks.measure import report
from tests.benchmarks.projects import cloned, named

ONLY_BY_NAME = True
BREAKS = int(os.environ.get("AGENTIX_BENCH_BREAKS", 30))
SEED = int(os.environ.get("AGENTIX_BENCH_SEED", 1))
PYTEST = "-m pytest -q --tb=no -rfE -p no:cacheprovider --continue-on-collection-errors"
USAGE_ERROR = 4  # A conftest could not be imported.


def failing(repo, python, recording=None, *, tests="tests", patience=None):
    """The ids of the tests that fail. A file whose tests hang fails too."""
    # In a shared temporary folder, pytest ends by deleting what other runs left there.
    env = {**os.environ, "PYTHONPATH": str(repo.root / "src"), "TMPDIR": str(repo.root.parent)}
    command = [python, *PYTEST.split(), tests]
    if recording:
        with record(repo.workspace, env) as recorded:
            done = run_tests(repo, [*command, *recorded.arguments], env | recorded.environment)
            assert recorded.save().tests, done.stdout + done.stderr
    else:
        try:
            done = run_tests(repo, command, env, patience)
        except subprocess.TimeoutExpired:
            if tests.endswith(".py"):
                return {tests}
            each = [failing(repo, python, tests=t, patience=patience) for t in all_tests(repo)]
            return set().union(*each)
    if done.returncode == USAGE_ERROR:
        return all_tests(repo)
    return set(re.findall(r"^(?:FAILED|ERROR) (tests/\S+)", done.stdout, re.M))


def run_tests(repo, command, env, patience=None):
    return subprocess.run(
        command,
        cwd=repo.root,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=patience,
    )


def all_tests(repo):
    return {str(path.relative_to(repo.root)) for path in repo.root.glob("tests/**/test_*.py")}


def first_statements(repo):
    """Of each function that has a body of its own, on lines of its own."""
    for path in sorted(repo.root.glob("src/**/*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                body = node.body[ast.get_docstring(node) is not None :]
                if body and ast.unparse(body[0]) != "..." and body[0].lineno > node.lineno:
                    first = min(
                        [body[0], *getattr(body[0], "decorator_list", [])], key=lambda n: n.lineno
                    )
                    yield path, first.lineno, body[0].col_offset


def judge(plain, recorded, python):
    start = time.perf_counter()
    already = failing(plain, python)
    middle = time.perf_counter()
    failing(recorded, python, recording=True)
    report(
        f"{plain.root.name}: a recorded run",
        (time.perf_counter() - middle) / (middle - start),
        "x run",
    )
    counts, everything = Counter(), all_tests(plain)
    for path, line, column in random.Random(SEED).sample(list(first_statements(plain)), BREAKS):
        lines = path.read_text().split("\n")
        lines.insert(line - 1, " " * column + "raise RuntimeError('broken')")
        for repo in (plain, recorded):
            repo.write(path.relative_to(plain.root), "\n".join(lines))
        failed = failing(plain, python, patience=5 * (middle - start)) - already
        broken = {test.partition("::")[0] for test in failed}
        counts.update(failing=len(broken), all=len(everything))
        for name, repo in (("imports", plain), ("recording", recorded)):
            tests = everything & set(affected(repo.workspace, since="HEAD").tests)
            counts.update({(name, "found"): len(broken & tests), (name, "selected"): len(tests)})
            for missed in broken - tests:
                print(f"  by {name}, {path.name}:{line} missed {missed}")
            repo.git("checkout", "--", "src")
    for name, most in (("imports", None), ("recording", 50)):
        label, found = f"{plain.root.name}, by {name}", counts[name, "found"]
        note = f"{found} of {counts['failing']}, over {BREAKS} broken functions"
        report(
            f"{label}: failing files found",
            100 * found / counts["failing"],
            "%",
            least=99,
            note=note,
        )
        report(
            f"{label}: files selected",
            100 * counts[name, "selected"] / counts["all"],
            "%",
            most=most,
        )


def run(scratch):
    if not (sources := named("AGENTIX_BENCH_TESTED")) or not (
        python := named("AGENTIX_BENCH_PYTHON")
    ):
        return
    for source in sources.split(os.pathsep):
        name = Path(source).name
        with (
            closing(cloned(source, scratch / name)) as plain,
            closing(cloned(source, scratch / f"{name}-recorded")) as recorded,
        ):
            judge(plain, recorded, python)
