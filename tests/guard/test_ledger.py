import pytest

from agentix.activity import Activity, Origin, Type
from agentix.capture import ingest, spool
from agentix.checks.result import Verdict
from agentix.gates import ledger, verdicts
from agentix.gates.ledger import Entry, Outcome

FAILED = Entry(
    "secrets", Verdict.FAIL, "abc", "A key is staged.", outcome=Outcome.BLOCKED, rule="k"
)
CAUSE = Activity("claude", "s1", "call-1", Type.INTENT, 1_700_000_000.0, ".")


def test_entries_are_listed_latest_first_and_filtered(repo, workspace):
    ledger.write(workspace, FAILED)
    ledger.write(workspace, Entry("verify", Verdict.PASS, "abc", "3 passed", evidence="r1"))
    ledger.write(workspace, FAILED._replace(override="a person: a test key"))

    assert [e["gate"] for e in repo.ask("ledger")["items"]] == ["secrets", "verify", "secrets"]
    [passed] = repo.ask("ledger", "--verdict", "PASS")["items"]
    assert (passed["evidence"], passed["source"], passed["worktree"]) == ("r1", "measured", ".")
    assert repo.ask("ledger", "--gate", "secrets", "--limit", 1)["total"] == 2
    assert repo.ask("ledger", "--overridden")["total"] == 1
    assert "Overridden: a person: a test key" in repo.say("ledger")[1]

    secrets, _ = repo.ask("ledger", "--stats")["items"]
    assert (secrets["entries"], secrets["overridden"], secrets["rules"]) == (2, 1, {"k": 2})
    assert "2 FAIL" in repo.say("ledger", "--stats")[1]


def test_an_entry_goes_with_the_transaction_around_it(workspace, store):
    with pytest.raises(KeyError), store.transaction():
        ledger.write(workspace, FAILED)
        raise KeyError
    assert verdicts.entries(workspace, limit=9).total == 0


def test_a_record_that_is_spooled_twice_is_one_redacted_entry(repo, workspace):
    entry = FAILED._replace(subject="PGPASSWORD=hunter2hunter2 psql")
    for _ in range(2):
        spool.write(repo.project, [ledger.as_record(workspace, entry, CAUSE)], megabytes=9)
    assert b"hunter2" not in repo.state_bytes()
    repo.drain()

    [written] = verdicts.entries(workspace, limit=9).items
    assert (written.outcome, written.session, written.at) == (Outcome.BLOCKED, "s1", CAUSE.at)


def test_what_came_from_a_file_of_events_is_only_reported(repo, workspace):
    record = ledger.as_record(workspace, FAILED, CAUSE._replace(origin=Origin.CAPTURE))
    spool.write(repo.project, [record], megabytes=9)
    repo.drain()
    assert repo.ask("ledger")["items"][0]["source"] == "reported"


def test_a_busy_gate_stays_bounded_and_leaves_a_quiet_one_alone(workspace, store, monkeypatch):
    monkeypatch.setattr(ledger, "KEPT_PER_GATE", 20)
    with store.transaction():
        ledger.write(workspace, FAILED)
        ledger.write(workspace, Entry("guard", Verdict.SKIP, "rm", "no", override="a person"))
        for number in range(1000):
            ledger.write(workspace, Entry("guard", Verdict.FAIL, str(number), "no"))

    busy = verdicts.entries(workspace, gate="guard", limit=1)
    assert busy.total <= 20 + ledger.PRUNE_EVERY
    assert busy.items[0].subject == "999"
    assert verdicts.entries(workspace, gate="secrets", limit=1).total == 1
    assert verdicts.entries(workspace, overridden=True, limit=1).total == 1


def test_a_verdict_is_listed_once_at_each_station_on_its_way(repo, workspace):
    def send(*numbers):
        for n in numbers:
            cause = CAUSE._replace(id=str(n), at=CAUSE.at + n)
            record = ledger.as_record(workspace, FAILED._replace(subject=str(n)), cause)
            spool.write(repo.project, [record], megabytes=9)

    send(1, 2, 3, 5, 7, 8)
    repo.drain()
    send(4, 8)
    ingest.ingest_spool(workspace)
    send(0, 6, 7)

    pages = (repo.ask("ledger", "--limit", 2, "--offset", n) for n in range(0, 12, 2))
    assert "".join(each["subject"] for page in pages for each in page["items"]) == "876543210"
    assert repo.ask("ledger", "--stats")["items"][0]["verdicts"] == {"FAIL": 9}
    assert repo.ask("ledger", "--verdict", "FAIL")["total"] == 9
    assert repo.ask("ledger", "--gate", "guard")["total"] == 0
