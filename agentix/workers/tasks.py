"""Every kind of job, declared as a Huey task."""

from huey import crontab

from agentix.capture.ingest import OBSERVE
from agentix.code.index import REINDEX, reindex
from agentix.memory.learning import LEARN, learn
from agentix.memory.observations import observe
from agentix.queue.storage import LeasedHuey
from agentix.workers.upkeep import CHORES


def declare(huey: LeasedHuey) -> None:
    huey.handle(OBSERVE, observe)
    huey.handle(LEARN, learn)
    huey.handle(REINDEX, reindex)
    for chore in CHORES:
        huey.handle(chore.kind, chore.handler, schedule=crontab(minute=f"*/{chore.minutes}"))
