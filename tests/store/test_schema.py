from contextlib import closing

from playhouse.apsw_ext import APSWDatabase

from agentix.store import migrate
from agentix.store.connection import Store
from agentix.store.models import TABLES


def definitions(path):
    with closing(Store(str(path))) as store:
        return set(store.rows("SELECT sql FROM sqlite_master WHERE tbl_name <> 'schema_migration'"))


def test_the_migrations_build_the_declared_schema(tmp_path):
    migrate.create(str(tmp_path / "migrated.db"))
    with APSWDatabase(str(tmp_path / "declared.db")) as database, database.bind_ctx(TABLES):
        database.create_tables(TABLES)
    assert definitions(tmp_path / "migrated.db") == definitions(tmp_path / "declared.db")


def test_commits_are_durable(store):
    assert (store.value("PRAGMA journal_mode"), store.value("PRAGMA synchronous")) == ("wal", 2)
