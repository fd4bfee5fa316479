"""The guard's decisions and its hook, beside cc-safety-net. No command is ever run.

AGENTIX_BENCH_CC_SAFETY_NET names the folder of that npm package. The guard has been corrected on
all three sets: `tests/fixtures/guard/README.md` has the scores from before that.
"""

import json
import os
import subprocess
from pathlib import Path

from agentix.gates.guard.judging import judge_command
from agentix.respond import wire
from tests.benchmarks.measure import beside_floor, hook_beside_floor, report, report_timing
from tests.guard import corpus
from tests.support import wait_for

PEER = os.environ.get("AGENTIX_BENCH_CC_SAFETY_NET")
# Each set with the least share to stop and the most false stops, in percent.
SETS = {"commands.jsonl": (97, 0), "first.jsonl": (95, 1), "second.jsonl": (95, 1)}
TIMED = {
    "allowed": "cd src && git status --short | head -20",
    "asked": "git push --force",
    "asked, with a restore point": "git reset --hard HEAD~1",
    "deletion": "rm -rf build dist",
}
PEER_JUDGES = """
const { checkCommand } = await import(process.argv[1]);
const commands = JSON.parse((await import("node:fs")).readFileSync(0, "utf8"));
const stops = (command) => checkCommand({ command, cwd: process.cwd() }).kind !== "allow";
console.log(JSON.stringify(commands.map(stops)));
"""


def run(scratch):
    repo = corpus.shop(scratch / "work" / "shop")
    print("  The guard has been corrected on these sets; their README has its first scores.")
    if not PEER:
        print("  cc-safety-net is skipped: AGENTIX_BENCH_CC_SAFETY_NET is not set.")
    for name, (least, most) in SETS.items():
        rows = corpus.labelled(name)
        stops = [judge_command(repo.workspace, c).decision != "allow" for c, _ in rows]
        score(name, rows, stops, least, most)
        if PEER:
            score(f"{name}, cc-safety-net", rows, peer_stops(repo, [c for c, _ in rows]))
    try:
        time_hooks(repo)
    finally:
        repo.close()


def score(name, rows, stops, least=None, most=None):
    for wanted, label, target in (
        (True, "risky", {"least": least}),
        (False, "harmless", {"most": most}),
    ):
        judged = [stopped for (_, stop), stopped in zip(rows, stops, strict=True) if stop == wanted]
        note = f"{sum(judged)} of {len(judged)}"
        report(
            f"{name}: {label} stopped", 100 * sum(judged) / len(judged), "%", note=note, **target
        )


def peer_stops(repo, commands):
    api = Path(PEER, "dist/api.js").resolve().as_uri()
    node = ["node", "--input-type=module", "-e", PEER_JUDGES, api]
    return json.loads(
        subprocess.check_output(node, input=json.dumps(commands).encode(), cwd=repo.root)
    )


def time_hooks(repo):
    agent = repo.agent()

    def intent(command):
        def payload(_):
            return json.dumps(
                agent.payload("PreToolUse", **agent.call("Bash", command=command))
            ).encode()

        return payload

    for name, command in TIMED.items():
        report_timing(f"cold guard hook, {name}", hook_beside_floor(repo, intent(command)), most=7)
    if PEER:
        hook = ["node", Path(PEER, "dist/bin/cc-safety-net.js"), "hook", "--claude-code"]
        timing = beside_floor(hook, stdin=intent(TIMED["allowed"]), cwd=repo.root, runs=30)
        report_timing("cc-safety-net's hook, allowed", timing)
    repo.ask("worker", "start")
    wait_for((repo.state / wire.SOCKET).exists)
    repo.drain()
    for name, command in TIMED.items():
        timing = hook_beside_floor(repo, intent(command), runs=200)
        report_timing(f"warm guard hook, {name}", timing, most=1.8)
