"""The hook with no service running, and redaction."""

import json
import sysconfig
import time
from pathlib import Path

from agentix.privacy.redactor import Redactor
from tests.benchmarks.measure import beside_floor, hook_beside_floor, report, report_timing
from tests.support import BUG, FIX, Repo, failing_run

SOURCE = "".join(
    path.read_text(errors="replace")
    for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
)
HOSTILE = {
    "names": "password_token_secret_key_",
    "assignments": "token=a ",
    "key headers": "-----BEGIN PRIVATE KEY----- ",
    "addresses": "a://b:",
    "flags": "curl mysql --token ",
}


def run(scratch):
    repo = Repo.create(scratch / "shop").with_shop().init()
    agent = repo.agent()

    def result(command, output):
        def payload(_):
            call = agent.call("Bash", command=command)
            return json.dumps(
                agent.payload("PostToolUse", **call, tool_response={"stdout": output})
            ).encode()

        return payload

    small = result("ls -la", "cart.py\ntest_cart.py\n")
    report_timing("capture hook", hook_beside_floor(repo, small), most=5)
    report_timing(
        "capture hook, 30 KB of source",
        hook_beside_floor(repo, result("cat a.py", SOURCE[-30_000:])),
        most=5,
    )
    repo.replace("cart.py", BUG, FIX)
    git = beside_floor(["git", "status", "--porcelain"], cwd=repo.root).median
    for name, output in (("passing", "1 passed in 0.1s"), ("failing", failing_run()["output"])):
        timing = hook_beside_floor(repo, result("pytest", output))
        report_timing(
            f"{name} check's hook, less two `git status`",
            timing._replace(median=timing.median - 2 * git),
            most=5,
        )
    for number in range(100_000):
        (repo.state / "spool" / f"{number}.jsonl").touch()
    report_timing("capture hook, 100,000 events waiting", hook_beside_floor(repo, small), most=5)

    report("redaction of Python's standard library", speed(SOURCE), "MB/s", least=30)
    report("redaction of test output", speed(failing_run()["output"] * 20_000), "MB/s", least=30)
    for name, unit in HOSTILE.items():
        text = unit * (200_000 // len(unit))
        report(
            f"hostile {name}: time for ten times the text",
            10 * speed(text) / speed(text * 10),
            "x",
            most=15,
        )


def speed(text):
    redactor, times = Redactor(), []
    for _ in range(3):
        start = time.perf_counter()
        redactor.text(text)
        times.append(time.perf_counter() - start)
    return len(text) / min(times) / 1e6
