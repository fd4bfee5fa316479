"""The gates: false secret blocks over whole projects, pre-commit's time, and tenfold inputs."""

import os
import subprocess
import time
from pathlib import Path

from agentix import git
from agentix.activity import Activity, Type
from agentix.capture import ingest
from agentix.checks.paths import is_test
from agentix.checks.result import Verdict
from agentix.gates import kinds, ledger, table
from agentix.gates.change import FileChange
from agentix.gates.gate import Case
from tests.benchmarks.measure import beside_floor, report, report_timing, seconds
from tests.benchmarks.tenfold import cli, compare, cost, hook, mcp, project
from tests.gates.conftest import QuickAgent, ran
from tests.support import BUG, FIX, Repo

PROJECTS = ("AGENTIX_BENCH_DJANGO", "AGENTIX_BENCH_JS")
ADDED = "\n\ndef added_{n}(rows):\n" + "".join(
    f"    total_{line} = sum(row[{line}] * {{n}} for row in rows if row)\n" for line in range(12)
)


def run(scratch):
    for variable in PROJECTS:
        if folder := os.environ.get(variable):
            sweep(scratch / variable, folder)
        else:
            print(f"  {variable} is not set, so its secrets are not swept.")
    if folder := os.environ.get(PROJECTS[0]):
        commit_time(scratch / "django", folder)
    else:
        print(f"  {PROJECTS[0]} is not set, so pre-commit is not timed.")
    compare(scratch, many_tests, 2000, "tests")
    compare(scratch, many_files, 20, "files")
    compare(scratch, many_verdicts, 10_000, "verdicts")
    compare(scratch, long_conversation, 500, "activities")


def sweep(root, folder):
    """Every file as if it were new. Each block is printed, for a reader to judge."""
    repo = Repo.create(root).init()
    paths = [path for path in git.listed_files(folder) if Path(folder, path).is_file()]
    change = tuple(FileChange(path, None, Path(folder, path).read_bytes()) for path in paths)
    case = Case(repo.workspace, change=change)
    [state] = table.judge(case, [table.named("secrets")], limit=10_000)
    assert state.verdict != "ERROR", state.reason
    blocks = [finding for finding in state.findings if not finding.minor]
    note = f"of {len(paths):,} files; {state.total - len(blocks)} warnings"
    report(f"secret blocks in {Path(folder).name}", len(blocks), "", note=note)
    for finding in blocks:
        print(f"    {finding}")


def commit_time(root, folder):
    subprocess.run(["git", "clone", "-q", folder, root], check=True)
    repo = Repo(root).init()
    python = [path for path in git.listed_files(str(root)) if path.endswith(".py")]
    sources = [path for path in python if kinds.is_source(path) and "__init__" not in path]
    tests = [path for path in python if "/test" in path and is_test(path)]
    for number, path in enumerate([*sources[::30][:15], *tests[::150][:5]]):
        repo.write(path, (root / path).read_text() + ADDED.format(n=number))
    repo.git("add", "-A")
    assert len(repo.git("diff", "--cached", "--name-only").split()) == 20
    hook = [str(root / ".git/hooks/pre-commit")]
    report("first pre-commit, which indexes Django", seconds(hook, cwd=root), "s")
    seconds(hook, cwd=root)  # A slow machine takes two commits to finish the index.
    report_timing(
        "pre-commit on 20 files of Django", beside_floor(hook, cwd=root, runs=20), most=35
    )


def many_tests(folder, size):
    repo = project(folder, size)
    yield "first verify", cli(repo, "verify", f"{size} protected")
    repo.replace("app/part_1.py", "* 0", "* 0 * 0")
    yield "verify after an edit", cli(repo, "verify", "1 affected test file")
    yield "the same over MCP", mcp(repo, "verify", '"PASS"')
    yield "gate", cli(repo, "gate", f"{size} protected")
    yield "contracts list", cli(repo, "contracts list", "protected")
    yield "contracts blast", cli(repo, "contracts blast", "test_part_1.py")
    repo.write("app/__init__.py", "BROKEN = True\n")
    yield "verify as all fail", cli(repo, "verify", f"{size:,} protected tests are broken")
    repo.write("app/__init__.py", "")
    yield "verify as all are mended", cli(repo, "verify", f"{size} protected")
    repo.git("mv", "tests/unit", "tests/moved")
    yield "test-removal as all move", cli(repo, "gate test-removal --staged", "PASS")
    yield "verify as all move", cli(repo, "verify", f"{size} protected")


def many_files(folder, size):
    repo = project(folder, 4000)
    for n in range(size // 2):
        for path in (f"app/part_{n}.py", f"tests/unit/test_part_{n}.py"):
            repo.write(path, (repo.root / path).read_text() + ADDED.format(n=f"{n}{len(path)}"))
    repo.write("notes.txt", "maria.lopez@gmail.com")
    repo.git("add", "-A")
    yield "pre-commit", cost(repo, [".git/hooks/pre-commit"], "an email address")
    repo.write(".git/message", "Add totals")
    yield "commit-msg", cost(repo, [".git/hooks/commit-msg", ".git/message"], "")


def many_verdicts(folder, size):
    repo = Repo.create(folder).with_shop().init()
    with repo.store.transaction():
        for n in range(size):
            entry = ledger.Entry(table.GATES[n % 10].name, Verdict.FAIL, f"{n:032x}", "It failed.")
            ledger.write(repo.workspace, entry)
    yield "ledger", cli(repo, "ledger --json", f'"total": {size}')
    yield "ledger --stats", cli(repo, "ledger --stats", f"{size // 10} FAIL")
    yield "effort", cli(repo, "effort Tidy --path cart.py", "LOW")


def long_conversation(folder, size):
    """One turn. A fifth as many tests failed before it, of which half are mended and one is new."""
    repo = Repo.create(folder).with_shop().init()
    agent = QuickAgent(repo)

    def fails(numbers):
        lines = [f"FAILED test_cart.py::test_{n} - assert {n} == 0" for n in numbers]
        summary = "\n".join(["=== short test summary info ===", *lines])
        ran(agent, output=f"{summary}\n{len(lines)} failed, 1 passed in 1s", exit_code=1)

    fails(range(1, size // 5))
    agent.prompt("Mend the cart")
    read = Activity("claude", "s1", "", Type.COMMAND, 0, ".", command="cat x", output="x " * 4000)
    told = (read._replace(id=str(n), call=str(n), at=time.time()) for n in range(size))
    ingest.ingest(repo.store, told, priority=0)
    agent.edit("cart.py", BUG, FIX)
    fails(range(size // 10))
    repo.drain()
    yield "stop hook", hook(agent, "Stop", "failed: test_cart.py::test_0.")
