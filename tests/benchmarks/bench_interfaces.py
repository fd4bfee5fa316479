"""Every feature through the hook, the CLI, MCP and the dashboard, at three sizes.

`sized.py` has the sizes. Search is lexical here; `search` times it with the model.
"""

import itertools
import json
import shlex
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import psutil

from agentix.dashboard.pages import NAVIGATION
from agentix.respond import wire
from tests.benchmarks import sized
from tests.benchmarks.measure import FLOOR, peak_megabytes, report, seconds
from tests.benchmarks.sized import EDITED, SIZES, SYMBOL
from tests.dashboard.conftest import serving
from tests.dashboard.test_server import fetch
from tests.mcp.client import Client
from tests.support import failing_run, wait_for

RUNS = 5
QUERY = "decode a JSON document from a string"
# {n} is new in each run.
COMMANDS = f"""
--help
status
queue status
queue list --state done
queue metrics
worker status
hosts
recall '{QUERY}'
brief '{QUERY}'
remember 'Keep decoder number {{n}} strict'
memory list
memory show {{node}}
memory timeline {{node}}
memory evidence {{node}}
memory review
why {EDITED}
resume
stats
compact ../output.txt
run -- true
code index
code symbols {EDITED}
code find decode
code map
code inspect {SYMBOL}
code context {SYMBOL}
code impact {SYMBOL}
code affected {EDITED}
code graph json
code rules
guard check 'git push --force'
gate secrets
verify
contracts list
ledger
effort 'Rename the decoder' --path {EDITED}
task list
task add N{{n}} 'A new task'
task claim T{{n}} --owner ann
restore-point create
restore-point list
export
doctor
db backup
""".strip().splitlines()
TARGETS = {"--help": 8, "status": 13, "queue status": 13}
TOOLS = (
    ("status", {}),
    ("recall", {"query": QUERY}),
    ("memory", {"id": "{node}", "action": "evidence"}),
    ("remember", {"text": "Keep encoder number {n} strict"}),
    *(
        ("code", {"action": action, "target": SYMBOL})
        for action in ("inspect", "context", "impact")
    ),
    ("code", {"action": "affected", "target": EDITED}),
    ("code", {"action": "find", "target": "decode"}),
    ("code", {"action": "map"}),
    ("task", {"action": "list"}),
    ("restore_point", {"action": "create"}),
    ("verify", {}),
)


class Table:
    """Each case's median as a multiple of the floor, by size. At the last size, also its first
    run and its peak memory."""

    def __init__(self):
        self.ratios, self.first, self.megabytes = defaultdict(list), {}, {}

    def time(self, name, step):
        """`step` takes a number that is new each time. Its first run fills the caches."""
        pairs = []
        for number in range(RUNS + 1):
            start = time.perf_counter()
            step(number)
            pairs.append((time.perf_counter() - start, seconds(FLOOR)))
        ours, floor = map(statistics.median, zip(*pairs[1:], strict=True))
        self.ratios[name].append(ours / floor)
        self.first[name] = pairs[0][0]

    def print(self):
        columns = [*(size.name for size in SIZES), "first, s", "MB"]
        print(f"  {'x floor':44}" + "".join(f"{each:>9}" for each in columns))
        for name, ratios in self.ratios.items():
            cells = filter(None, [*ratios, self.first[name], self.megabytes.get(name)])
            print(f"  {name:44}" + "".join(f"{each:9.1f}" for each in cells))
        for command, most in TARGETS.items():
            worst = max(max(self.ratios.get(f"cli {command}{end}", [0])) for end in ("", _BACKLOG))
            report(f"{command}, the slowest size", worst, "x floor", most=most)
        growth, name = max((ratios[-1] / ratios[-2], name) for name, ratios in self.ratios.items())
        report("the steepest growth, for ten times the size", growth, "x", most=10, note=name)


_BACKLOG = ", all activities waiting"


def run(scratch):
    table, texts = Table(), sized.sentences()
    (scratch / "output.txt").write_text(failing_run()["output"] * 500)
    for size in SIZES:
        repo = sized.build(scratch / size.name, size, texts)
        try:
            commands(table, repo, ["status", "queue status"], _BACKLOG)
            repo.drain()
            repo.node = repo.ask("memory", "list", "--kind", "cure")["items"][0]["id"]
            repo.replace(EDITED, "return obj\n", "return obj or obj\n")
            commands(table, repo, COMMANDS)
            tools(table, repo)
            pages(table, repo)
            hooks(table, repo, "cold")
            repo.ask("worker", "start")
            wait_for((repo.state / wire.SOCKET).exists)
            repo.drain()
            hooks(table, repo, "warm")
            service = [psutil.Process(p["pid"]) for p in repo.ask("worker", "status")["processes"]]
            table.megabytes["hook warm, prompt"] = (
                sum(p.memory_full_info().pss for p in service) / 1e6
            )
        finally:
            repo.close()
    table.print()


def commands(table, repo, lines, ending=""):
    program = Path(sys.executable).with_name("agentix")
    for line in lines:

        def command(number, line=line):
            return [program, *shlex.split(line.format(n=number, node=getattr(repo, "node", "")))]

        def step(number, command=command):
            done = subprocess.run(command(number), cwd=repo.root, capture_output=True)
            assert done.returncode in (0, 1), done  # 1 is a verdict.

        name = f"cli {' '.join(itertools.takewhile(_is_word, line.split())) or line}{ending}"
        table.time(name, step)
        table.megabytes[name] = peak_megabytes(command(RUNS + 1), cwd=repo.root)


def _is_word(argument):
    return argument[0].isalpha() and argument.replace("-", "").isalpha()


def tools(table, repo):
    with Client(repo.root) as client:

        def step(tool, given, number):
            filled = {key: value.format(n=number, node=repo.node) for key, value in given.items()}
            assert not (result := client.call(tool, **filled)).code, result

        for tool, given in TOOLS:
            name = f"mcp {tool} {given.get('action', '')}"
            table.time(name, partial(step, tool, given))
            table.megabytes[name] = psutil.Process(client.process.pid).memory_info().rss / 1e6


def pages(table, repo):
    def step(page, _):
        assert fetch(address, f"/{page}")[0] == 200, page

    with serving(repo) as address:
        [server] = psutil.Process().children()
        for page in (*NAVIGATION, "memory?q=decode", f"node?id={repo.node}", "metrics"):
            name = f"dashboard {page.partition('=')[0]}"
            table.time(name, partial(step, page))
            table.megabytes[name] = server.memory_info().rss / 1e6


def hooks(table, repo, warmth):
    command, path = ["sh", "-c", repo.hook_command()], str(repo.root / EDITED)
    edit = {"file_path": path, "old_string": "return obj\n", "new_string": "return obj or obj\n"}
    failed = f"Exit code 1\n{failing_run('tests/test_1.py::test_step')['output']}"
    # Each run is a conversation of its own, which gets these events in order.
    agents = [repo.agent(f"{warmth}-{number}") for number in range(RUNS + 2)]
    for name, event, tool, given, fields in (
        ("session start", "SessionStart", None, {}, {"source": "startup"}),
        ("prompt", "UserPromptSubmit", None, {}, {"prompt": f"Please {QUERY} in {EDITED}"}),
        ("after a read", "PostToolUse", "Read", {"file_path": path}, {"tool_response": {}}),
        ("guard, allowed", "PreToolUse", "Bash", {"command": "ls -la | head"}, {}),
        ("guard, asked, restore point", "PreToolUse", "Bash", {"command": "git reset --hard"}, {}),
        ("before an edit", "PreToolUse", "Edit", edit, {}),
        ("after an edit", "PostToolUse", "Edit", edit, {"tool_response": {}}),
        ("before a check", "PreToolUse", "Bash", {"command": "pytest -q"}, {}),
        (
            "a failed check",
            "PostToolUseFailure",
            "Bash",
            {"command": "pytest -q"},
            {"error": failed},
        ),
        ("stop", "Stop", None, {}, {"last_assistant_message": "Done."}),
    ):
        payloads = [
            json.dumps(
                agent.payload(event, **(agent.call(tool, **given) if tool else {}), **fields)
            )
            for agent in agents
        ]
        name = f"hook {warmth}, {name}"
        table.time(name, lambda n, sent=payloads: seconds(command, sent[n].encode(), repo.root))
        if warmth == "cold":
            table.megabytes[name] = peak_megabytes(command, payloads[-1].encode(), repo.root)
    assert not [each for each in repo.ask("status")["trouble"] if "not running" not in each]
