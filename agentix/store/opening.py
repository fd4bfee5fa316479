"""Opening the project's store, which never migrates it."""

import os
from typing import TYPE_CHECKING

from agentix.errors import AgentixError, NoStore, SchemaMismatch
from agentix.project import Project
from agentix.store.connection import (
    BUSY_SECONDS,
    DAMAGED,
    ServerError,
    Store,
    StoreError,
    in_memory_copy,
)

if TYPE_CHECKING:
    from agentix.store.membership import Membership
    from agentix.store.postgres import PostgresStore

MIGRATIONS = os.path.join(os.path.dirname(__file__), "migrations")
_HOOK_BUSY_SECONDS = 0.1
_WAL_BYTES = 16 << 20


def store_path(project: Project) -> str:
    return project.path("store.db")


def open_store(project: Project, *, busy_seconds: float = BUSY_SECONDS) -> Store:
    """The team's store, if this clone has joined one. A sandbox reads the local copy."""
    from agentix.store import membership

    if (team := membership.find(project)) and not is_read_only(project):
        return open_server(project, team, busy_seconds=busy_seconds)
    return _open_file(project, busy_seconds)


def open_server(
    project: Project,
    team: "Membership",
    *,
    checked: bool = True,
    busy_seconds: float = BUSY_SECONDS,
) -> "PostgresStore":
    require_driver()
    from agentix.store.postgres import PostgresStore

    return PostgresStore(project, team, checked=checked, busy_seconds=busy_seconds)


def require_driver() -> None:
    from importlib.util import find_spec

    if find_spec("psycopg") is None:
        raise AgentixError("Team memory needs psycopg. Install agentix with its `postgres` extra.")


def _open_file(project: Project, busy_seconds: float) -> Store:
    store = connect(project, busy_seconds=busy_seconds)
    try:
        require_current(store)
    except BaseException:
        store.close()
        raise
    return store


def open_local(project: Project) -> Store:
    """What hooks read. It is on this machine, and it never makes them wait."""
    return _open_file(project, _HOOK_BUSY_SECONDS)


def connect(project: Project, *, busy_seconds: float = BUSY_SECONDS) -> Store:
    """The file on this machine, whatever its schema."""
    if not os.path.exists(store_path(project)):
        raise NoStore(f"agentix is not set up in {project.root}. Run `agentix init` there.")
    try:
        if is_read_only(project):
            return _connect_read_only(store_path(project), busy_seconds)
        store = Store(store_path(project), busy_seconds=busy_seconds)
        store.rows(f"PRAGMA synchronous = FULL; PRAGMA journal_size_limit = {_WAL_BYTES}")
    except StoreError as error:
        raise AgentixError(explain(error)) from error
    return store


def is_read_only(project: Project) -> bool:
    """As the shell of a sandboxed agent may find it."""
    return project.initialised and not os.access(project.state, os.W_OK)


def _connect_read_only(path: str, busy_seconds: float) -> Store:
    in_use = os.path.exists(f"{path}-wal")  # Then it can be read in place, which copies nothing.
    store = Store(path, busy_seconds=busy_seconds) if in_use else in_memory_copy(path)
    store.run("PRAGMA query_only = ON")
    store.read_only = True
    return store


def explain(error: Exception) -> str:
    if isinstance(error, ServerError):
        return f"The team's server cannot be used ({error}). Run `agentix team status`."
    if isinstance(error, DAMAGED):
        return f"The store is damaged ({error}). Run `agentix db restore` to go back to a backup."
    return f"The store cannot be used ({error}). Run `agentix doctor`."


def known_migrations() -> list[str]:
    return sorted(name[:-3] for name in os.listdir(MIGRATIONS) if name[0].isdigit())


def pending_migrations(store: Store) -> list[str]:
    """What `update` would apply. A store from a newer agentix is refused."""
    applied: set[str] = set()
    if store.has_table("schema_migration"):
        applied = {name for (name,) in store.rows("SELECT name FROM schema_migration")}
    known = known_migrations()
    if newer := applied.difference(known):
        raise SchemaMismatch(
            f"The store was written by a newer agentix (schema {max(newer)}; this one knows "
            f"{known[-1]}). Upgrade agentix, then run `agentix update`. Events wait until then."
        )
    return [name for name in known if name not in applied]


def require_current(store: Store) -> None:
    if pending_migrations(store):
        raise SchemaMismatch(
            "The store has an older schema than this agentix. Run `agentix update`. "
            "Events wait until then."
        )
