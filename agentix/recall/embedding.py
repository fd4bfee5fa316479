"""Giving nodes their vectors. The job runs this module as a process of its own, so that the
model's memory is given back when the work is done.
"""

import os
import sys
from typing import TYPE_CHECKING

from agentix import project as projects
from agentix.recall.index import SearchIndex
from agentix.workspace import Workspace

if TYPE_CHECKING:
    from agentix.recall.encoder import Encoder

PER_JOB = 1024
_PER_TRANSACTION = 32


def embed_waiting(index: SearchIndex, encoder: "Encoder", limit: int) -> int:
    waiting = index.unembedded(limit)
    if waiting:
        index.vectors().add([(entry, encoder.embed(text)) for entry, text in waiting])
    return len(waiting)


def _main(folder: str) -> None:
    from agentix.recall.encoder import Encoder

    parent, encoder = os.getppid(), Encoder(folder)
    with Workspace(projects.here()) as workspace:
        index = workspace.kept(SearchIndex)
        for _ in range(PER_JOB // _PER_TRANSACTION):
            if os.getppid() != parent or not embed_waiting(index, encoder, _PER_TRANSACTION):
                break


if __name__ == "__main__":
    _main(sys.argv[1])
