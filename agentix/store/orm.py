"""peewee, imported without its PostgreSQL driver.

It imports psycopg wherever that is installed, which triples its start-up. We never need it to: on
a team, peewee borrows the store's own connection. Import this module before peewee.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_psycopg() -> Iterator[None]:
    if "psycopg" in sys.modules:
        yield
        return
    sys.modules["psycopg"] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules["psycopg"]


with without_psycopg():
    from peewee import SQL, ModelDelete, PostgresqlDatabase, fn
    from playhouse.apsw_ext import APSWDatabase

__all__ = ["SQL", "APSWDatabase", "ModelDelete", "PostgresqlDatabase", "fn", "without_psycopg"]
