"""Listening to a team's server, to keep the local copy current and to wake the workers."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

import structlog

from agentix import trouble
from agentix.errors import AgentixError
from agentix.project import Project
from agentix.queue import doorbell
from agentix.store import mirror, opening
from agentix.store.connection import StoreError
from agentix.workspace import Workspace

if TYPE_CHECKING:
    from agentix.store.postgres import PostgresStore

_TROUBLE = "team"
_POLL_SECONDS = 30.0
_RETRY_SECONDS = 1.0

log = structlog.get_logger(__name__)


def run(project: Project) -> None:
    told = ""
    while True:
        try:
            with Workspace(project) as workspace:
                for news in listen(workspace):
                    if "change" in news:
                        catch_up(workspace)
                        trouble.forget(project, _TROUBLE)
                        told = ""
                    if "job" in news:
                        doorbell.ring(project)
        except (StoreError, AgentixError) as error:
            message = opening.explain(error) if isinstance(error, StoreError) else str(error)
            if message != told:
                log.error("the team's store is out of reach", error=message)
                trouble.record(project, _TROUBLE, f"{message} Events wait on this machine.")
                told = message
            time.sleep(_RETRY_SECONDS)


def listen(workspace: Workspace) -> Iterator[set[str]]:
    """What there may be for this machine: a `job`, a `change`, or after any doubt both."""
    server = cast("PostgresStore", workspace.store)
    listener = opening.open_server(workspace.project, server.membership)
    try:
        listener.script(f'LISTEN "{server.membership.schema}"')
        connection, news, next_poll = listener.server, set[str](), 0.0
        while True:
            if time.monotonic() >= next_poll:
                news, next_poll = {"job", "change"}, time.monotonic() + _POLL_SECONDS
            if news:
                yield news
            with listener.errors():
                heard = list(connection.notifies(timeout=_POLL_SECONDS, stop_after=1))
            notes = (each.payload.partition(" ") for each in heard)
            news = {what for what, _, machine in notes if machine in ("", server.machine)}
    finally:
        listener.close()


def catch_up(workspace: Workspace) -> None:
    """Take in what teammates have changed, and finish their purges here."""
    if not workspace.store.machine:
        return
    server = cast("PostgresStore", workspace.store)
    mirror.pull(server)
    vault = server.vault.store
    if doomed := vault.rows("SELECT node_id, draft FROM doomed"):
        from agentix.memory import purge
        from agentix.memory.finding import load_draft
        from agentix.store import space

        purge.follow(workspace, [id for id, _ in doomed], [load_draft(d) for _, d in doomed])
        vault.run_many("DELETE FROM doomed WHERE node_id = ? AND draft = ?", doomed)
        space.rewrite(vault)
