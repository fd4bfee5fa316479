"""`python -m tests.fuzz [NAME]... [--seconds N]`: fuzz each target with atheris, in scratch.

It goes on after a finding, prints each distinct one with its input, and then exits 1.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

import atheris

ODD = (None, True, -1, 1e308, float("nan"), 2**64, "", " ", "\0", "\ud800", "../x", "/", [], {})


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz")
    parser.add_argument("names", nargs="*", metavar="NAME", help="of tests/fuzz/targets.py")
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    parser.add_argument("--scratch", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.scratch:
        fuzz(options.names[0], options.seconds, options.scratch)
    from tests.fuzz.targets import TARGETS

    failed = False
    for name in options.names or TARGETS:  # libFuzzer runs once in a process.
        with tempfile.TemporaryDirectory() as scratch:
            command = [sys.executable, "-m", "tests.fuzz", name, f"--seconds={options.seconds}"]
            env = {"PATH": os.environ["PATH"], "HOME": scratch, "HF_HUB_OFFLINE": "1"}
            done = subprocess.run([*command, "--scratch", scratch], env=env, stderr=subprocess.PIPE)
        if done.returncode not in (0, 1):  # A crash, a hang or too much memory.
            print(done.stderr[-3000:].decode(errors="replace"))
        failed |= done.returncode != 0
    sys.exit(failed)


def fuzz(name, seconds, scratch):
    """Never returns."""
    instrumented = atheris.instrument_imports(include=["agentix"])
    instrumented.__enter__()  # For good, as agentix imports much of itself on first use.
    from tests.fuzz.targets import TARGETS
    from tests.support import Repo

    target, repo = TARGETS[name], Repo.create(scratch / "shop").with_shop().init()
    (corpus := scratch / "corpus").mkdir()
    for number, sample in enumerate(target.samples()):
        (corpus / str(number)).write_bytes(sample)
    findings, runs, end = set(), 0, None

    def one(data):
        nonlocal runs, end
        runs += 1
        try:
            target.run(repo, data)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (key := (place.filename, place.lineno, str(error)[:25])) not in findings:
                findings.add(key)
                print(f"{data!r}\n{''.join(traceback.format_exception(error, limit=-3))}")
        end = end or time.monotonic() + seconds  # The first input imports what it needs.
        if time.monotonic() > end:
            finish(name, repo, runs, len(findings))

    limits = [
        "-max_len=16384",
        "-len_control=0",
        "-timeout=30",
        "-timeout_exitcode=70",
        "-rss_limit_mb=1024",
    ]
    limits.append(f"-artifact_prefix={tempfile.gettempdir()}/")
    mutator = {"custom_mutator": mutate_json} if target.json_lines else {}
    atheris.Setup([name, str(corpus), *limits], one, **mutator)
    atheris.Fuzz()


def finish(name, repo, runs, findings):
    """What was let in must not break the job that reads it."""
    signal.alarm(0)  # libFuzzer would take this for one slow input.
    repo.run("queue", "drain")
    errors = repo.store.rows("SELECT DISTINCT kind, error FROM attempt JOIN job ON job.id = job_id")
    for kind, error in errors:
        print(f"A job of the kind {kind} failed: {error}")
    print(f"{name}: {runs:,} inputs, {findings + len(errors)} findings", flush=True)
    os._exit(bool(findings or errors))


def mutate_json(data, most, seed):
    """Changing bytes alone would seldom get past the JSON decoder."""
    chance = random.Random(seed)
    try:
        rows = [json.loads(line) for line in data.splitlines()]
    except (ValueError, RecursionError):
        rows = []
    if not rows or chance.random() < 0.1:
        return atheris.Mutate(data, most)
    holder, key = chance.choice(list(_places(rows)))
    if isinstance(value := holder[key], str) and chance.random() < 0.5:
        given = value.encode(errors="replace")
        holder[key] = atheris.Mutate(given, len(given) + 50).decode(errors="surrogateescape")
    elif chance.random() < 0.1:
        del holder[key]
    else:
        holder[key] = chance.choice([*ODD, [value], {"text": value}, [chance.choice(ODD)]])
    return "".join(f"{json.dumps(row)}\n" for row in rows).encode()[:most]


def _places(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key])


if __name__ == "__main__":
    main()
