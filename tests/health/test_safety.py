"""Backups, updates and the doctor."""

import shutil
import subprocess
from contextlib import closing

import pytest

from agentix.store import opening
from agentix.store.connection import Store
from tests.support import AGENTIX, wait_for


def titles(repo):
    return sorted(hit["title"] for hit in repo.ask("recall", "note")["items"])


@pytest.fixture
def migration(repo, tmp_path, monkeypatch):
    """Makes this agentix one migration newer than the store."""
    repo.ask("remember", "first note")

    def add(*statements):
        folder = shutil.copytree(opening.MIGRATIONS, tmp_path / "migrations")
        body = "".join(f"    db.execute_sql({statement!r})\n" for statement in statements)
        (folder / "9999_next.py").write_text(f"def up(migrator, db):\n{body}")
        monkeypatch.setattr(opening, "MIGRATIONS", str(folder))

    return add


def test_restore_goes_back_and_can_itself_be_undone(repo):
    repo.ask("remember", "first note")
    repo.ask("db", "backup")
    repo.ask("remember", "second note")
    assert titles(repo) == ["first note", "second note"]
    rescue = repo.ask("db", "restore")["rescue"]
    repo.ask("remember", "third note")
    assert titles(repo) == ["first note", "third note"]
    repo.ask("db", "restore", rescue)
    assert titles(repo) == ["first note", "second note"]
    assert repo.ask("doctor")["status"] == "OK"


def test_a_backup_under_writes_is_one_committed_state(repo, tmp_path):
    lines = "".join(f'{{"host":"h","session":"s","id":{n},"type":"stop"}}\n' for n in range(40_000))
    with subprocess.Popen([*AGENTIX, "capture", repo.write("e.jsonl", lines)], cwd=repo.root):
        wait_for(lambda: repo.store.value("SELECT count(*) FROM job"))
        path = repo.ask("db", "backup", tmp_path / "copy.db")["path"]
    with closing(Store(path)) as copy:
        assert (
            copy.value("SELECT count(*) FROM job")
            == copy.value("SELECT count(*) FROM activity")
            > 0
        )
    assert "exists already" in repo.ask("db", "backup", path)["error"]


def test_a_damaged_store_is_restored_and_its_bytes_are_kept(repo):
    repo.ask("remember", "first note")
    repo.ask("db", "backup")
    (repo.state / "store.db").write_bytes(b"garbage" * 1000)
    with open(repo.ask("db", "restore")["rescue"], "rb") as rescue:
        assert rescue.read(7) == b"garbage"
    assert titles(repo) == ["first note"]


@pytest.mark.parametrize("content", [b"", b"garbage" * 1000])
def test_a_bad_backup_is_refused(repo, content):
    repo.ask("remember", "first note")
    assert (
        "not a whole agentix backup"
        in repo.ask("db", "restore", repo.write("bad.db", content))["error"]
    )
    assert titles(repo) == ["first note"]


def test_update_backs_up_and_migrates(repo, migration):
    migration("ALTER TABLE node ADD COLUMN extra TEXT")
    assert repo.ask("recall", "note")["status"] == "SCHEMA_MISMATCH"
    check = repo.ask("update", "--check")
    assert (check.code, check["migrations"]) == (1, ["9999_next"])
    backup = repo.ask("update")["backup"]
    assert titles(repo) == ["first note"]
    assert repo.ask("update", "--check").code == 0
    assert repo.ask("db", "restore", backup)["needs_update"]


@pytest.mark.parametrize(
    "statement", ["nonsense", "UPDATE node SET text = 'lost'", "DROP TABLE occurrence"]
)
def test_a_migration_that_fails_or_loses_rows_changes_nothing(repo, migration, statement):
    everything = "SELECT sql FROM sqlite_master UNION ALL SELECT text FROM node"
    before = repo.store.rows(everything)
    migration("CREATE TABLE extra (a)", statement)
    result = repo.ask("update")
    assert result.code == 3
    assert "The store is as it was" in result["error"]
    assert repo.store.rows(everything) == before


@pytest.mark.parametrize(
    ("damage", "advice"),
    [
        ("UPDATE schema_migration SET name = '9' || name", "Upgrade agentix"),
        ("ALTER TABLE schema_migration RENAME TO hidden", "older schema"),
    ],
)
def test_with_another_schema_events_wait_and_the_brief_says_what_to_run(repo, damage, advice):
    repo.store.run(damage)
    context = repo.agent().start()
    assert advice in context
    assert "agentix update" in context
    assert repo.ask("queue", "drain")["status"] == "SCHEMA_MISMATCH"
    status = repo.ask("status")
    assert (status["status"], status["spooled"]) == ("SCHEMA_MISMATCH", 1)


def broken(repo, *options):
    result = repo.ask("doctor", *options)
    parts = {part["name"] for part in result["items"] if part["state"] == "broken"}
    assert (result.code, result["status"]) == ((1, "DEGRADED") if parts else (0, "OK"))
    return parts


def test_the_doctor_tells_each_part_apart_and_mends_what_it_can(repo):
    assert broken(repo) == set()
    repo.ask("remember", "first note")
    titles(repo)
    with closing(Store(repo.project.path("cache", "search.db"))) as index:
        index.run("DELETE FROM entry")
    repo.write(".claude/settings.local.json", "{}")
    assert broken(repo) == {"search", "hook claude"}
    assert broken(repo, "--fix") == set()
    assert titles(repo) == ["first note"]

    repo.ask("queue", "pause")
    assert broken(repo) == {"queue"}
    repo.ask("queue", "resume")
    with repo.store.transaction():
        assert broken(repo) == {"write"}
    repo.agent().prompt("waits")
    assert broken(repo) == {"service"}
    repo.drain()
    repo.write("agentix.toml", "nonsense")
    assert broken(repo) == {"config"}
