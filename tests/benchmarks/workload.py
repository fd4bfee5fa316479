"""Made-up conversations with the proportions of real ones."""

import random
import time

from agentix.activity import Activity, Blob, ChangedFile, Snapshot, Type, intent_id
from agentix.capture import ingest
from agentix.capture.snapshot import blob_id
from agentix.queue.job import Priority
from tests.support import failing_run, passing_run

MODULE = "".join(
    f"def step_{n}(items):\n    total = sum(items)\n    return total + {n}\n\n\n" for n in range(40)
)
LISTING = "".join(f"src/module_{n}.py:{n}: def step_{n}(items):\n" for n in range(30))


def project(repo):
    """The files that the conversations are about. Gives their commit."""
    for number in range(200):
        repo.write(f"src/module_{number}.py", MODULE)
    for number in range(40):
        body = f"import src.module_{number} as m\n\n\ndef test_step():\n    assert m.step_0([1])\n"
        repo.write(f"tests/test_{number}.py", body)
    repo.commit("Add the modules")
    return repo.git("rev-parse", "HEAD").strip()


def conversations(head, count, *, sessions=None, seed=0, days_ago=0):
    """Turns of 47 activities: a prompt, 12 reads, 5 commands, 3 edits, a failing and a passing
    check with snapshots, each tool's intent, a decision and a stop. Every turn teaches a cure."""
    chance, start, made = random.Random(seed), time.time() - days_ago * 86400 - count / 2, []
    for turn in range(count // 47 + 1):
        session = f"{seed}-{turn % sessions if sessions else turn // 10}"
        for fields in _turn(head, chance, f"{seed}-{turn}"):
            made.append(
                Activity(
                    "claude",
                    session,
                    at=start + len(made) / 2,
                    worktree=".",
                    turn=f"{seed}-{turn}",
                    **fields,
                )
            )
    return made[:count]


def _turn(head, chance, name):
    path, number = f"src/module_{chance.randrange(200)}.py", chance.randrange(40)
    old, new = f"return total + {number}\n", f"return total - {number}  # {name}\n"
    steps = [
        {"type": Type.READ, "path": f"src/module_{chance.randrange(200)}.py"} for _ in range(12)
    ]
    steps += [
        {
            "type": Type.COMMAND,
            "command": f"grep -rn step_{n} src",
            "exit_code": 0,
            "output": LISTING,
        }
        for n in range(5)
    ]
    steps += [
        _check(
            head,
            failing_run(f"tests/test_{number}.py::test_step", f"assert {name} == 0"),
            path,
            MODULE,
        )
    ]
    steps += [{"type": Type.EDIT, "path": path, "old": old, "new": new}] * 3
    steps += [_check(head, passing_run(), path, MODULE.replace(old, new))]
    yield {
        "id": f"{name}-prompt",
        "type": Type.PROMPT,
        "text": f"Please look at {path}, its test fails.",
    }
    for step in steps:
        call = f"toolu_{chance.getrandbits(96):024x}"
        before = {key: step[key] for key in ("path", "command", "snapshot") if key in step}
        yield {
            "id": intent_id(call),
            "call": call,
            "type": Type.INTENT,
            "action": step["type"],
            **before,
        }
        yield {"id": call, "call": call, **step}
    yield {
        "id": f"{name}-decision",
        "type": Type.DECISION,
        "text": f"Keep step {chance.randrange(500)} pure.",
    }
    yield {"id": f"{name}-stop", "type": Type.STOP, "text": "The test passes now."}


def _check(head, run, path, text):
    blob = Blob(blob_id(text.encode()), text)
    snapshot = Snapshot(
        blob.id[:32], head, "main", (ChangedFile(path, blob.id, blob_id(MODULE.encode())),)
    )
    return {**run, "type": Type.COMMAND, "snapshot": snapshot, "blobs": (blob,)}


def store_all(store, activities):
    for start in range(0, len(activities), 10_000):
        ingest.ingest(store, activities[start : start + 10_000], priority=Priority.NORMAL)
