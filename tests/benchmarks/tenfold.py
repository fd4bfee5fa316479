"""CPU time and peak memory at the usual size and at ten times that."""

import json
import subprocess
import sys

from tests.benchmarks.measure import FLOOR, report
from tests.support import AGENTIX, Repo

TESTS_PER_FILE = 20
_LAUNCH = (  # A small parent, as a child's peak starts at its parent's size.
    "import os, sys; pid = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ); "
    "used = os.wait4(pid, 0)[2]; print(f'\\n{used.ru_utime + used.ru_stime} {used.ru_maxrss}')"
)
_OVER_MCP = (
    "import json, os, sys; from agentix.mcp.server import Toolbox; "
    "print(Toolbox(os.getcwd()).call(sys.argv[1], json.loads(sys.argv[2])).content[0].text)"
)
_TEST = """

def test_case_{n}():
    rows = [part_{m}.scale(value, {n}) for value in range({m} + 3)]
    assert len(rows) == {m} + 3
    assert rows[1] == part_{m}.FACTOR * {n}
"""
# It prints and reports what pytest would, so that the figures are agentix's share alone.
_RUNNER = """#!{python} -IS
import glob, re, sys
paths = [word for word in sys.argv[1:] if word.endswith(".py")] or glob.glob("tests/*/*.py")
cases = [(p, name) for p in paths for name in re.findall(r"def (test_\\w+)", open(p).read())]
case = '<testcase classname="%s" name="%s"/>'
xml = "".join(case % (path[:-3].replace("/", "."), name) for path, name in cases)
for option in (word for word in sys.argv if word.startswith("--junitxml=")):
    open(option.partition("=")[2], "w").write(f"<testsuite>{{xml}}</testsuite>")
if "BROKEN" in open("app/__init__.py").read():
    print("=== short test summary info ===")
    print(*(f"FAILED {{path}}::{{name}} - assert 0" for path, name in cases), sep="\\n")
    sys.exit(f"{{len(cases)}} failed in 1.00s")
print(f"{{len(cases)}} passed in 1.00s")
"""


def cost(repo, command, expected, stdin=""):
    """Seconds of CPU and megabytes, with its children. Its output must hold `expected`."""
    launch = [*FLOOR[:-1], _LAUNCH, *map(str, command)]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    output = subprocess.run(launch, input=stdin, cwd=repo.root, **options).stdout
    said, _, used = output.strip().rpartition("\n")
    assert expected in said, said[-2000:]
    return float(used.split()[0]), int(used.split()[1]) / 1000


def cli(repo, line, expected):
    return cost(repo, [*AGENTIX, *line.split()], expected)


def mcp(repo, tool, expected, **arguments):
    """With the server's start."""
    return cost(
        repo, [sys.executable, "-P", "-c", _OVER_MCP, tool, json.dumps(arguments)], expected
    )


def hook(agent, event, expected, **fields):
    """Cold."""
    command, payload = ["sh", "-c", agent.repo.hook_command()], agent.payload(event, **fields)
    return cost(agent.repo, command, expected, json.dumps(payload))


def compare(scratch, cases, usual, unit):
    """`cases(folder, size)` yields a name and a cost for each thing that it does."""
    small, large = (dict(cases(scratch / f"{cases.__name__}-{n}", n)) for n in (usual, usual * 10))
    for name, (seconds, megabytes) in large.items():
        growth = seconds / small[name][0]
        note = f"{seconds:.2f} s of CPU, {megabytes:.0f} MB"
        report(f"{name}, {usual * 10:,} {unit}", growth, "x usual", most=10, note=note)


def project(folder, tests):
    """A module for each test file. A test is protected after one pass."""
    repo = Repo.create(folder)
    for m in range(tests // TESTS_PER_FILE):
        source = (
            f"FACTOR = 2\n\n\ndef scale(value, by):\n    return value * by * FACTOR + {m} * 0\n"
        )
        cases = "".join(_TEST.format(n=n, m=m) for n in range(TESTS_PER_FILE))
        repo.write(f"app/part_{m}.py", source)
        repo.write(f"tests/unit/test_part_{m}.py", f"from app import part_{m}\n{cases}")
    repo.write("app/__init__.py", "")
    repo.write("bin/pytest", _RUNNER.format(python=sys.executable)).chmod(0o755)
    repo.commit("Add the parts")
    gates = {"verified_after": 1, "protected_after": 1}
    repo.init().configure(checks={"test": "bin/pytest"}, gates=gates)
    repo.ask("code", "index")
    return repo
