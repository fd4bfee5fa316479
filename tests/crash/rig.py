"""agentix with test jobs and named crash points: `python -m tests.crash.rig hook|service|drain`.

RIG_CRASH names the point at which a process kills itself, once. RIG_NO_FENCE drops the fence.
"""

import contextlib
import os
import signal
import sys
import time
from pathlib import Path

from agentix import files
from agentix.capture import ingest, spool
from agentix.hooks import process
from agentix.memory import observations
from agentix.queue import producer
from agentix.queue.claims import Claims
from agentix.queue.job import Kind
from agentix.queue.storage import LeasedStorage
from agentix.store import meta
from agentix.workers import drain, service, tasks
from agentix.workspace import Workspace

PLAY = Kind("play", timeout=1, batch=64)
SLOW = Kind("slow", timeout=600, long=True)

# Each point is just before or just after a call: (owner, attribute, when).
HOOK_POINTS = {
    "spool written": (os, "fsync", "before"),
    "spool synced": (os, "replace", "before"),
    "spool renamed": (os, "replace", "after"),
    "spool counted": (spool, "write", "after"),
}
WORKER_POINTS = {
    "spool read": (spool, "read", "after"),
    "activity inserted": (producer, "enqueue_many", "before"),
    "job inserted": (producer, "enqueue_many", "after"),
    "ingest committed": (ingest, "ingest", "after"),
    "spool partly unlinked": (files, "remove", "after"),
    "claim committed": (LeasedStorage, "reserve", "before"),
    "handler ran": (LeasedStorage, "ack", "before"),
    "token checked": (Claims, "_fence", "after"),
    "effect written": (observations, "_insert", "after"),
    "jobs marked done": (Claims, "settle", "after"),
    "acknowledged": (Claims, "next_due", "before"),
}


def once(marker):
    try:
        os.close(os.open(marker, os.O_CREAT | os.O_EXCL))
    except FileExistsError:
        return False
    return True


def play(workspace, act):
    root = Path(workspace.project.root)
    if act == "nothing":
        return None
    if act == "raise":
        raise RuntimeError("password=hunter2 is wrong")
    if act == "bad effect":
        return lambda store: store.run("nonsense")
    if act == "kill" or (act == "die once" and once(root / "died")):
        os.kill(os.getpid(), signal.SIGKILL)
    if act == "freeze once" and once(root / "frozen"):
        files.replace(str(root / "pid"), str(os.getpid()).encode())
        os.kill(os.getpid(), signal.SIGSTOP)
    if act == "freeze in its writes" and once(root / "frozen"):
        return lambda _: os.kill(os.getpid(), signal.SIGSTOP)
    if act == "hang":
        time.sleep(600)
    while act == "hang for good":
        with contextlib.suppress(Exception):
            time.sleep(600)
    while act == "wait" and not (root / "go").exists():
        time.sleep(0.01)
    return lambda store: str(meta.advance(store, f"did {act}"))


def declare(huey):
    tasks.declare(huey)
    huey.handle(PLAY, play)
    huey.handle(SLOW, lambda workspace, act: play(workspace, act))


def arm(point, marker):
    owner, name, when = {**HOOK_POINTS, **WORKER_POINTS}[point]
    original = getattr(owner, name)

    def crash(moment):
        if moment == when and once(marker):
            os.kill(os.getpid(), signal.SIGKILL)

    def wrapper(*arguments, **options):
        crash("before")
        result = original(*arguments, **options)
        crash("after")
        return result

    setattr(owner, name, wrapper)


def main(role, *arguments):
    os.chdir(os.environ["RIG_PROJECT"])
    workspace = Workspace.here()
    workspace.close()
    if point := os.environ.get("RIG_CRASH"):
        arm(point, os.path.abspath("crashed"))
    if os.environ.get("RIG_NO_FENCE"):
        Claims._fence = lambda self, batch: [job.id for job in batch.jobs]
    if role == "hook":
        process.main("claude")
    elif role == "drain":
        drain.drain(workspace, declare=declare)
    else:
        service.run(
            workspace,
            workers=int(arguments[0]),
            exit_when_idle="idle" in arguments,
            declare=declare,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
