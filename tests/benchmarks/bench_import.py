"""Importing 10,000 commits, and JSON Lines at two sizes."""

import json
import random
import subprocess

from tests.benchmarks.measure import report, seconds
from tests.support import AGENTIX, Repo


def run(scratch):
    repo = Repo.create(scratch / "history")
    subprocess.run(
        ["git", "fast-import", "--quiet"], input=commits(10_000), cwd=repo.root, check=True
    )
    repo.git("reset", "--hard", "-q")
    repo.init()
    git = seconds(["git", "log", "--name-status"], cwd=repo.root)
    ours = seconds([*AGENTIX, "import", "--git"], cwd=repo.root)
    note = f"git log {git:.2f} s, {repo.ask('status')['knowledge']:,} nodes"
    report("10,000 commits", ours, "s", most=round(max(10 * git, 10), 1), note=note)

    times = []
    for count in (5000, 50_000):
        repo = Repo.create(scratch / str(count)).init()
        lines = (
            json.dumps({"id": n, "text": sentence(n), "paths": [f"{n % 500}.py"]})
            for n in range(count)
        )
        times.append(
            seconds([*AGENTIX, "import", repo.write("n.jsonl", "\n".join(lines))], cwd=repo.root)
        )
    report(
        "JSON Lines: time for ten times the records",
        times[1] / times[0],
        "x",
        most=12,
        note=f"{50_000 / times[1]:,.0f}/s",
    )


def sentence(seed):
    return " ".join(f"word{n}" for n in random.Random(seed).sample(range(20_000), 25))


def commits(count):
    chance, stream = random.Random(0), []
    for number in range(count):
        message = f"{chance.choice(['Fix', 'Add', 'Change'])} {sentence(number)}"
        stream.append(
            f"commit refs/heads/main\ncommitter Dev <d@example.com> {1_500_000_000 + number} +0000"
        )
        stream.append(f"data {len(message)}\n{message}")
        for file in chance.sample(range(1000), chance.randint(1, 4)):
            stream.append(
                f"M 644 inline src/{file % 30}/{file}.py\ndata {len(str(number))}\n{number}"
            )
    return "\n".join([*stream, ""]).encode()
