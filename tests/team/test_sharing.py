"""Two clones on one server."""

import json
import time

import pytest

from agentix.capture.ingest import ingest_spool
from agentix.errors import BadInput
from agentix.gates import runs
from agentix.store import dialect, mirror
from agentix.team import identity
from agentix.workspace import Workspace
from tests.support import BUG, FIX, edit, failing_run, passing_run, wait_for

PROMPT = "Please look at how the zebra invoices are rounded"


def on_the_server(repo):
    """Every byte of the project's rows, as anyone with the password could read them."""
    store = repo.store
    return "\n".join(
        bytes(row).decode()
        for table in mirror.tables(store.local)
        for (row,) in store.rows(f"SELECT convert_to(t::text, 'UTF8') FROM \"{table.name}\" t")
    )


def say_private_things(repo):
    repo.capture(
        {"type": "prompt", "text": PROMPT},
        {"type": "command", "command": "./okapi.sh", "exit_code": 1, "output": "error: giraffe"},
        edit("old_gnu", "new_gnu", "notes.py"),
    )
    repo.write("long.txt", "".join(f"lemur {number}\n" for number in range(5000)))
    reference = repo.ask("compact", "long.txt")["reference"]
    repo.drain()
    return reference


def remember(repo, text):
    return repo.ask("remember", text, "--as-user")["id"]


def copied(repo):
    return {text for (text,) in repo.store.local.rows("SELECT text FROM node")}


def test_a_cure_learned_in_one_clone_is_offered_in_the_other(
    repo, clone, make_repo, join, tmp_path, monkeypatch
):
    stranger = make_repo("stranger").with_shop().init()
    join(repo), join(clone), join(stranger, id=f"other_{time.time_ns()}")
    with monkeypatch.context() as patch:
        patch.setenv("HOME", str(tmp_path))
        clone.ask("worker", "start")
    repo.agent().fix_the_cart()
    repo.drain()
    wait_for(lambda: any(FIX in text for text in copied(clone)), "the follower", seconds=20)

    assert FIX in clone.agent("theirs").test()
    assert FIX not in stranger.agent().test()
    assert stranger.nodes("cure") == []
    [author] = clone.ask("team", "status")["members"][-1:]
    assert author["machine"] == repo.project.machine != clone.project.machine

    clone.replace("cart.py", BUG, FIX)
    repo.replace("cart.py", FIX, "sum(prices) * discount")
    assert [each.nodes("cure")[0]["state"] for each in (repo, clone)] == ["suspect", "validated"]


@pytest.mark.parametrize("before_joining", [True, False])
def test_prompts_and_output_stay_on_their_machine(repo, clone, join, before_joining):
    reference = before_joining and say_private_things(repo)
    join(repo), join(clone)
    reference = reference or say_private_things(repo)

    shared = on_the_server(repo)
    assert "notes.py" in shared
    assert [w for w in ("zebra", "okapi", "giraffe", "_gnu", "lemur") if w in shared] == []
    first = "SELECT body FROM activity ORDER BY id LIMIT 1"
    assert json.loads(repo.store.value(first))["text"] == PROMPT
    assert "text" not in json.loads(clone.store.value(first))
    assert "lemur 4321" in repo.say("recover", reference, "--lines", "4322-4322")[1]


def test_a_gate_sees_a_run_that_has_left_the_spool_and_has_not_been_read(repo, join):
    join(repo)
    repo.agent().test()
    assert ingest_spool(repo.workspace)
    with Workspace(repo.project, in_hook=True) as hook:
        assert [run.result.verdict for run in runs.known(hook).runs] == ["FAIL"]
    repo.workspace.close()
    repo.ask("team", "leave", "--offline", "--as-user")
    repo.drain()
    assert repo.store.value("SELECT count(*) FROM observation WHERE kind = 'check'") == 1


def test_a_member_may_choose_to_share_them(repo, join):
    join(repo, share_activity=True)
    say_private_things(repo)
    assert "zebra" in on_the_server(repo)


def test_joining_merges_duplicates_and_leaving_takes_everything_back(repo, clone, join):
    for each, own in ((repo, "Invoices are in euros"), (clone, "Refunds take five days")):
        each.capture(failing_run(), edit(), passing_run(), session=each.root.name)
        each.drain()
        remember(each, own), remember(each, "Deploy on Tuesdays only")
    join(repo)
    assert join(clone).brought.added > 0

    def memory(of):
        return {node["text"]: (node["id"], node["occurrences"]) for node in of.nodes()}

    together = memory(repo)
    assert {"Invoices are in euros", "Refunds take five days"} < together.keys()
    [cure] = clone.nodes("cure")
    assert cure["occurrences"] == 2
    steps = clone.ask("memory", "timeline", cure["id"])["items"]
    assert {step["session"] for step in steps} == {"shop", "clone"}

    clone.workspace.close()
    assert clone.ask("team", "leave", "--as-user")["rows"] > 0
    assert (memory(clone), clone.store.machine) == (together, "")
    assert clone.ask("memory", "rebuild").code == 0
    assert memory(clone) == together

    remember(clone, "Learned while away")
    join(clone)
    assert memory(repo).keys() - together.keys() == {"Learned while away"}
    assert together.items() < memory(repo).items()


def test_rebuilding_leaves_alone_what_teammates_have_learned(repo, clone, join):
    join(repo), join(clone)
    repo.capture(failing_run(), edit(), passing_run())
    repo.drain()
    assert clone.ask("memory", "rebuild")["removed"] == 0
    assert len(clone.nodes("cure")) == 1


def test_a_purge_reaches_a_teammates_copy_and_private_texts(repo, clone, join):
    secret = "The walrus account is billed through Zanzibar"
    id = remember(repo, secret)
    remember(clone, secret)
    join(repo)
    join(clone)
    clone.capture({"type": "command", "command": "./x.sh", "exit_code": 0, "output": secret})
    clone.drain()
    assert clone.ask("recall", "walrus")["total"] == 1
    for backup in (clone.state / "backups").iterdir():
        backup.unlink()

    assert repo.ask("purge", id, "--as-user")["remaining"] == []
    clone.drain()
    clone.workspace.close()
    assert b"zanzibar" not in clone.state_bytes().lower()
    assert "Zanzibar" not in on_the_server(repo)
    assert clone.ask("recall", "walrus")["total"] == 0


def test_what_the_team_has_purged_is_not_brought_back(repo, clone, join):
    id = remember(repo, "The walrus account is billed through Zanzibar")
    remember(clone, "The walrus account is billed through Zanzibar")
    join(repo)
    repo.ask("purge", id, "--as-user")
    assert join(clone).brought.purged == 1
    assert "Zanzibar" not in on_the_server(repo)


def test_any_text_comes_back_as_it_was(repo, join):
    join(repo)
    for text in ("nul\0in it", f"{dialect.REFERENCE}{'0' * 40}", "\ufdd00 ? %s 'LIKE'", "\ufdd0n"):
        assert repo.store.value("SELECT ?::text", text) == text


def test_clones_share_an_id_and_a_shallow_one_is_asked_for_it(repo, clone, make_repo):
    clone.commit("More")
    assert identity.project_id(repo.project, None) == identity.project_id(clone.project, None)
    shallow = make_repo("shallow")
    shallow.git("pull", "-q", "--depth", "1", f"file://{clone.root}")
    for each in (shallow, make_repo("empty")):
        with pytest.raises(BadInput, match="--project"):
            identity.project_id(each.project, None)


def test_init_joins_when_the_variable_is_set_unless_an_agent_runs_it(
    make_repo, server, monkeypatch
):
    repo = make_repo().with_shop()
    repo.git("commit", "--amend", "-qm", str(repo.root))  # A project of its own on the server.
    repo.configure()
    for inside_host in ("1", ""):
        monkeypatch.setenv("CLAUDECODE", inside_host)
        monkeypatch.setenv("AGENTIX_DATABASE_URL", server)
        assert repo.ask("init", "--no-model")["status"] == "OK"
        assert repo.ask("team", "status")["joined"] is not bool(inside_host)
