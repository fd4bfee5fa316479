"""Concurrency, outages, versions and the password."""

import subprocess
import sys
import time
from contextlib import closing

import psycopg
import pytest

from agentix.errors import BadInput, Refused, SchemaMismatch
from agentix.queue.claims import Claims
from agentix.queue.job import Kind
from agentix.queue.producer import enqueue
from agentix.store import meta, migrate, mirror, opening
from agentix.store.connection import StoreError
from agentix.team import identity
from agentix.work.board import planning
from agentix.work.board.claims import claim
from agentix.work.board.model import Draft
from agentix.work.leases import horizon, tenures
from agentix.workers import follower
from tests.crash.processes import read_event, start_service, tally
from tests.crash.test_crashes import play, played
from tests.postgres import PASSWORD
from tests.support import FIX, wait_for

HERE, ANYWHERE = Kind("here"), Kind("anywhere", anywhere=True)


def claims(repo):
    return Claims(repo.store, repo.workspace.settings.queue)


def test_only_jobs_that_need_no_checkout_go_to_another_machine(repo, make_repo, join):
    bare = make_repo("bare").init()
    join(repo), join(bare)
    own, free = enqueue(repo.store, HERE, key="k"), enqueue(repo.store, ANYWHERE)
    assert claims(bare).claim("w", [HERE, ANYWHERE]).jobs[0].id == free
    assert claims(bare).claim("w", [HERE, ANYWHERE]) is None
    assert enqueue(bare.store, HERE, key="k") != own
    assert claims(repo).claim("w", [HERE]).jobs[0].id == own


def test_a_claim_passes_over_one_that_has_not_committed(repo, clone, join):
    join(repo), join(clone)
    ids = [enqueue(repo.store, ANYWHERE) for _ in range(2)]
    with repo.store.transaction(concurrent=True):
        batches = [claims(each).claim("w", [ANYWHERE]) for each in (repo, clone)]
        assert claims(clone).claim("w", [ANYWHERE]) is None
    assert [batch.jobs[0].id for batch in batches] == ids


def test_other_transactions_exclude_each_other(repo, join):
    join(repo)
    with closing(opening.open_store(repo.project, busy_seconds=0.01)) as other:
        with repo.store.transaction():
            assert other.is_locked()
        assert not other.is_locked()


def test_a_machine_with_a_wrong_clock_takes_no_lease_away(repo, clone, join, monkeypatch):
    join(repo), join(clone)
    enqueue(repo.store, ANYWHERE)
    assert claims(repo).claim("w", [ANYWHERE])
    ahead = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: ahead)
    assert claims(clone).claim("w", [ANYWHERE]) is None


def test_file_leases_and_tasks_are_brought_along_and_hold_for_teammates(
    repo, clone, join, monkeypatch
):
    for each, id, path in ((repo, "a", "cart.py"), (clone, "b", "test_cart.py")):
        planning.add(each.workspace, Draft(id, f"Do {id}"))
        claim(each.workspace, id, f"owner-{id}", [path])
        join(each)
    ahead = time.time() + 86400
    monkeypatch.setattr(time, "time", lambda: ahead)
    assert horizon.any_lease(clone.project)
    held = {(each.task, each.owner, *each.paths) for each in tenures.live(clone.store) if each.live}
    assert held == {("a", "owner-a", "cart.py"), ("b", "owner-b", "test_cart.py")}
    planning.add(clone.workspace, Draft("c", "Do c"))
    with pytest.raises(Refused, match="owner-a"):
        claim(clone.workspace, "c", "cy", ["cart.py"])


def test_a_new_job_is_announced(repo, clone, join):
    join(repo), join(clone)
    with closing(follower.listen(clone.workspace)) as news:
        assert next(news) == {"job", "change"}
        enqueue(repo.store, ANYWHERE)
        assert next(news) == {"job"}


def test_the_copy_misses_no_transaction_that_commits_out_of_order(repo, clone, join):
    join(repo), join(clone)
    with closing(opening.open_store(repo.project)) as other:
        with repo.store.transaction(concurrent=True):
            meta.put(repo.store, "began first", 1)
            with other.transaction(concurrent=True):
                meta.put(other, "ended first", 1)
            mirror.pull(clone.store)
            assert [meta.get(clone.store.local, f"{x} first") for x in ("began", "ended")] == [0, 1]
        mirror.pull(clone.store)
    assert meta.get(clone.store.local, "began first") == 1
    with (
        closing(opening.open_local(clone.project)) as copy,
        pytest.raises(StoreError, match="copy"),
    ):
        meta.put(copy, "would be lost", 1)


def test_an_outage_loses_and_doubles_nothing_and_hooks_go_on(repo, join, cluster):
    repo.configure(worker={"watch": False}, queue={"lease_seconds": 1, "max_attempts": 100})
    join(repo, cluster.url)
    repo.agent().fix_the_cart()
    repo.drain()
    repo.git("checkout", "cart.py")
    play(repo, *["good"] * 1500)
    start_service(repo)
    with psycopg.connect(cluster.url, autocommit=True) as admin:
        cut = (
            "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity "
            "WHERE backend_xid IS NOT NULL AND query LIKE 'INSERT INTO meta%'"
        )
        wait_for(lambda: admin.execute(cut).fetchone()[0], "a connection in the middle of a batch")
    repo.workspace.close()
    cluster.stop()

    repo.ask("worker", "stop")
    start_service(repo)
    for number in range(5):
        assert repo.hook(read_event(repo, number)).returncode == 0
    assert FIX in repo.agent("offline").test()
    assert repo.ask("recall", "test_total", "--limit", 1)["items"]
    assert "server cannot be used" in repo.say("remember", "Not now")[1]
    repo.commit("While the server is away")
    away = repo.ask("team", "status")
    assert (away["status"], away["knowledge"], away["spooled"] >= 5) == ("DEGRADED", None, True)
    wait_for((repo.state / "trouble" / "team").exists)

    cluster.start()
    wait_for(lambda: played(repo) == (1500, 0) and not tally(repo, range(5)).lost)
    assert meta.get(repo.store, "did good") == 1500
    assert repo.store.value("SELECT sum(count) FROM observation WHERE kind = 'reads'") == 5
    wait_for(lambda: not (repo.state / "trouble" / "team").exists())
    assert repo.store.local.value("SELECT count(*) FROM job WHERE machine = ''") == 0
    holders = [
        p.name for p in repo.state.rglob("*") if p.is_file() and PASSWORD.encode() in p.read_bytes()
    ]
    assert holders == ["team.json"]
    assert (repo.state / "team.json").stat().st_mode & 0o077 == 0

    cluster.stop()
    assert repo.ask("team", "leave", "--offline", "--as-user")["knowledge"] > 0
    repo.workspace.close()
    assert repo.ask("remember", "On my own again")["status"] == "OK"


def test_update_migrates_the_server_and_an_outdated_client_writes_nothing(
    repo, clone, join, tmp_path, monkeypatch
):
    repo.ask("remember", "Invoices are in euros")
    join(repo), join(clone)
    meta.put(clone.store, "connected", 1)
    folder = tmp_path / "migrations"
    folder.mkdir()
    for name in opening.known_migrations():
        (folder / f"{name}.py").symlink_to(f"{opening.MIGRATIONS}/{name}.py")
    (folder / "9000_colour.py").write_text(
        "from peewee import TextField\n\n"
        "def up(migrator, db):\n"
        "    migrator.migrate(migrator.add_column('node', 'colour', TextField(null=True)))\n"
    )
    with monkeypatch.context() as newer:
        newer.setattr(opening, "MIGRATIONS", str(folder))
        assert repo.ask("status")["status"] == "SCHEMA_MISMATCH"
        assert repo.ask("update")["migrations"] == ["9000_colour"]
        repo.store.run("UPDATE node SET colour = 'red'")
        assert repo.store.local.rows("SELECT colour FROM node") == [("red",)]
        assert migrate.migrate(repo.store) == []
    with pytest.raises(SchemaMismatch, match="newer"):
        meta.put(clone.store, "connected", 2)
    assert meta.get(repo.store, "connected") == 1
    assert clone.ask("update")["status"] == "SCHEMA_MISMATCH"


def test_doctor_works_and_a_restore_is_refused(repo, join):
    join(repo)
    parts = {part["name"]: part for part in repo.ask("doctor")["items"]}
    assert [parts[name]["state"] for name in ("store", "schema", "write", "queue")] == ["ok"] * 4
    assert repo.ask("db", "restore")["status"] == "REFUSED"


def test_a_failed_join_changes_nothing_and_shows_no_password(repo, server, monkeypatch):
    monkeypatch.setenv(identity.URL_VARIABLE, f"{server}?user=nobody&password=wrong-Horse-7")
    code, said = repo.say("team", "join", "--as-user")
    assert (code, "nobody" in said, "Horse" in said) == (3, True, False)
    assert (repo.ask("team", "status")["joined"], repo.project.worktree) == (False, ".")


@pytest.mark.parametrize("password", ["a@Horse", "Horse/a", "Horse%zz", "1/Horse"])
def test_a_misread_url_is_not_quoted(password):
    with pytest.raises(BadInput) as refusal:
        identity.connection(f"postgresql://dev:{password}@localhost/memory")
    assert "Horse" not in str(refusal.value)


def test_another_host_needs_tls_unless_the_url_says_otherwise():
    urls = ("db.example/m", "db.example/m?sslmode=disable", "localhost/m")
    modes = [identity.connection(f"postgresql://{url}").get("sslmode") for url in urls]
    assert modes == ["require", "disable", None]


def test_without_a_team_nothing_imports_psycopg(make_repo):
    script = (
        "import sys; from agentix import cli\n"
        "for words in ('init --host claude --no-model', 'queue list', 'queue drain', 'update'):\n"
        "    assert cli.run(words.split()) == 0\n"
        "assert 'peewee' in sys.modules and 'psycopg' not in sys.modules"
    )
    repo = make_repo()
    repo.configure()
    subprocess.run([sys.executable, "-c", script], cwd=repo.root, check=True)
