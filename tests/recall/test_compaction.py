import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentix.memory import retention
from agentix.recall.compaction import compact
from agentix.recall.recovery import Part, recover
from tests.recall.outputs import ERROR, service_log

LOG = service_log(300, error_at=200)
SECRET = "hunter2-Xk29vQp81Lm"


@pytest.fixture
def reference(repo):
    repo.write("app.log", LOG)
    return repo.ask("compact", "app.log")["reference"]


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0"))), st.data())
def test_recovery_gives_the_original_back(workspace, pieces, data):
    text = data.draw(st.sampled_from(["", "\n", "\r\n", LOG])).join(pieces)
    short = compact(workspace, text)
    whole = recover(workspace, short.reference, Part())
    assert whole.text == text
    assert short.compacted or short.text == text
    if whole.total_lines > 1:
        cut = data.draw(st.integers(1, whole.total_lines - 1))
        parts = [recover(workspace, short.reference, Part(s)) for s in (f"1-{cut}", f"{cut + 1}-")]
        assert parts[0].text + parts[1].text == text


def test_recovery_by_lines_and_pattern(repo, reference):
    lines = LOG.splitlines(keepends=True)
    assert repo.run("recover", reference).stdout == LOG
    assert repo.ask("recover", reference, "--lines", "3-4")["text"] == "".join(lines[2:4])
    found = repo.ask("recover", reference, "--pattern", "ERR.R", "--context", 1)["text"]
    assert found == "".join(f"{n}: {lines[n - 1]}" for n in (199, 200, 201))
    assert repo.ask("recover", reference, "--pattern", "absent")["status"] == "NO_RESULTS"
    assert repo.ask("recover", reference, "--budget", 50)["status"] == "INSUFFICIENT_BUDGET"


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("$.jobs[700].id", 700),
        ("jobs[-1]", {"id": 999}),
        ('["a.b"]', "é"),
        (".jobs[:1]", [{"id": 0}]),
    ],
)
def test_recovery_by_json_path(repo, path, value):
    repo.write("jobs.json", json.dumps({"a.b": "é", "jobs": [{"id": n} for n in range(1000)]}))
    reference = repo.ask("compact", "jobs.json")["reference"]
    assert json.loads(repo.ask("recover", reference, "--json-path", path)["text"]) == value
    assert "nothing at $.job." in repo.ask("recover", reference, "--json-path", "$.job")["error"]


def test_a_wrong_part_is_bad_input(repo, reference):
    wrong = [("--lines", "0-3"), ("--lines", "5-2"), ("--lines", "301"), ("--lines", "x")]
    for option in [*wrong, ("--pattern", "(a"), ("--json-path", "$.a"), ("--json-path", "[")]:
        assert repo.ask("recover", reference, *option).code == 2, option
    assert repo.ask("recover", "../store.db").code == 2


def test_altered_or_expired_evidence_is_not_returned(repo, store, reference):
    store.run("UPDATE evidence SET content = replace(content, 'declined', 'accepted')")
    changed = repo.ask("recover", reference)
    assert (changed.code, changed["status"], changed["text"]) == (1, "EVIDENCE_CHANGED", "")
    retention.prune_evidence(store, before=2**40)
    assert repo.ask("recover", reference)["status"] == "EXPIRED"


def test_savings_are_net_of_recoveries(repo):
    short = repo.run("compact", "-", stdin=LOG).stdout
    assert ERROR in short
    assert repo.ask("stats")["compaction"]["saved_bytes"] == len(LOG) - len(short)
    repo.ask("recover", short.split("agentix recover ")[1].split()[0])
    assert repo.ask("stats")["compaction"]["saved_bytes"] == -len(short)


def test_secrets_and_private_files_are_never_kept(repo):
    repo.write("app.log", f"{LOG}10:00:00 ERROR PGPASSWORD={SECRET} psql\n")
    repo.write(".env", "CUSTOMER=Zebulon\n" * 300)
    short = repo.ask("compact", "app.log")
    assert SECRET not in short["text"] + repo.ask("recover", short["reference"])["text"]
    assert repo.ask("compact", ".env")["reference"] is None
    assert SECRET.encode() not in repo.state_bytes()
    assert b"Zebulon" not in repo.state_bytes()


def test_bytes_that_are_not_text_are_refused(repo):
    repo.write("image.png", b"\x89PNG\xff\xfe")
    assert "not UTF-8" in repo.ask("compact", "image.png")["error"]
