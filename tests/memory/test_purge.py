import json
import shlex
from contextlib import closing

import pytest

from agentix.memory import dumps
from agentix.memory.scrubbing import Scrubber
from agentix.store import opening
from agentix.workers import control, presence
from tests.memory.test_lifecycle import note, recalled, rule, shown
from tests.support import BUG, FIX

TEXT = 'Zoë Quillfeather\'s "merger" with Vexmoor closes in May'
WORDS = (b"quillfeath", b"vexmoor")


def is_gone(repo, words=WORDS):
    repo.workspace.close()  # Reading a database's file would drop this process's locks on it.
    content = repo.state_bytes().lower()
    return not any(word in content for word in words)


def command(line, output=""):
    return {"type": "command", "command": line, "exit_code": 0, "output": output}


def test_the_text_is_left_in_no_byte(repo):
    repo.capture(
        {"type": "decision", "text": TEXT},
        command(f"agentix remember {shlex.quote(TEXT)}", json.dumps({"text": TEXT.upper()})),
        command("ls", "bystander.txt"),
    )
    repo.drain()
    [id] = [node["id"] for node in repo.nodes("decision")]
    twin, quoting = note(repo, TEXT), note(repo, f"We were told: {TEXT}. Plan the launch for it.")
    assert id in recalled(repo, "Vexmoor")
    repo.agent().prompt(f"As I said,\n{TEXT}")
    (repo.state / "logs" / "service.log.1").write_text(json.dumps({"event": TEXT}) + "\n")
    assert repo.ask("purge", id, "--dry-run", "--as-user")["erased"]["nodes"] == [id, twin]
    assert not is_gone(repo) and shown(repo, id)["text"] == TEXT

    done = repo.ask("purge", id, "--as-user")

    assert (done.code, done["remaining"], done["backups"]) == (0, [], [])
    assert is_gone(repo) and b"bystander.txt" in repo.state_bytes()
    assert shown(repo, quoting)["text"] == "We were told: [purged]. Plan the launch for it."
    assert recalled(repo, "launch") == [quoting] and recalled(repo, "Vexmoor") == []
    assert repo.drain()["dead"] == 0 and is_gone(repo)
    assert [each["action"] for each in repo.ask("memory", "history", id)["items"]] == ["purge"]


def test_nothing_brings_it_back(repo, store):
    id = note(repo, TEXT)
    dump = dumps.dump(store, id)._replace(id="0123456789ab")
    rule(repo, "purge", id)
    assert repo.ask("remember", f"{TEXT.lower()}.", "--kind", "rule", "--as-user").code == 1
    with store.transaction():
        assert not dumps.load(store, dump, repo.workspace.redactor, trusted=True)
    assert is_gone(repo)
    repo.capture({"type": "decision", "text": TEXT})
    repo.drain()
    assert repo.nodes("decision") == []


def test_every_earlier_wording_and_merged_copy_goes(repo):
    id, heir = note(repo, TEXT), note(repo, "A deal is coming")
    rule(repo, "edit", id, "Something closes in May")
    rule(repo, "merge", id, heir)
    rule(repo, "purge", id)
    assert is_gone(repo) and shown(repo, heir)["occurrences"] == 1


def test_a_cure_goes_with_its_edits_file_versions_and_evidence(repo):
    agent = repo.agent()
    agent.test()
    agent.edit("cart.py", BUG, f"{FIX}  # As agreed with Quillfeather at Vexmoor")
    agent.test()
    repo.drain()
    [cure] = repo.nodes("cure")
    done = rule(repo, "purge", cure["id"])
    assert done["erased"]["activities"] >= 3 and done["erased"]["evidence"] >= 2
    assert is_gone(repo)


def test_a_long_text_goes_where_only_a_line_was_quoted(repo):
    lines = [f"Clause {number} of the Vexmoor contract binds both sides." for number in range(400)]
    id = note(repo, "\n".join(lines))
    repo.capture(command("cat notes", lines[7]), command("cat all", "\n".join(lines[:200])))
    rule(repo, "purge", id)
    assert is_gone(repo)


def test_a_quotation_that_was_cut_short_goes(repo):
    text = f"{TEXT}, and " + "the lawyers have more to say about that, " * 12
    id = note(repo, text)
    repo.capture(command("ls", text[:90]), command("ls", f"{text[:230]}…"))
    rule(repo, "purge", id)
    assert is_gone(repo)


def test_the_corrected_version_is_left_whole(repo):
    shared = "To reach the staging database, open the tunnel first.\nThen connect as the reader"
    id, clean = note(repo, f"{shared} Quillfeather"), note(repo, f"{shared} role", "--as-user")
    rule(repo, "purge", id)
    assert is_gone(repo) and shown(repo, clean)["text"] == f"{shared} role"


def test_an_ordinary_word_is_not_hunted_down(repo):
    id, other = note(repo, "test"), note(repo, "Run every test twice")
    assert rule(repo, "purge", id)["searched"] is False
    assert [node["text"] for node in repo.nodes()] == [shown(repo, other)["text"]]
    assert shown(repo, other)["text"] == "Run every test twice"


def test_restore_points_are_pointed_out_once_there_are_any(repo):
    rehearsal = "purge", note(repo, "The vault code is 4711"), "--dry-run", "--as-user"
    assert "Restore points" not in repo.say(*rehearsal)[1]
    repo.ask("restore-point", "create")
    assert "Restore points" in repo.say(*rehearsal)[1]


def test_backups_that_hold_it_are_named(repo):
    repo.ask("db", "backup")
    id = note(repo, TEXT)
    later = repo.ask("db", "backup")["path"]
    assert rule(repo, "purge", id)["backups"] == [later]
    assert later in repo.say("purge", id, "--as-user")[1]


def test_a_reader_in_the_way_is_reported_and_a_second_purge_finishes(repo, store, monkeypatch):
    id = note(repo, TEXT)
    monkeypatch.setattr("agentix.store.opening.open_store.__kwdefaults__", {"busy_seconds": 0.05})
    with closing(opening.connect(repo.project)) as file, file.reading():
        file.rows("SELECT * FROM node")
        done = repo.ask("purge", id, "--as-user")
    assert (done.code, done["status"], done["remaining"]) == (1, "DEGRADED", [f"{store.path}-wal"])
    assert repo.ask("purge", id, "--as-user").code == 0 and is_gone(repo)


def test_with_the_service_running(repo):
    control.start(repo.project)
    id = note(repo, TEXT)
    rule(repo, "purge", id)
    control.start(repo.project)  # Waits for the one that the purge started again.
    assert presence.find(repo.project).running and is_gone(repo)


@pytest.mark.parametrize(
    "text", ['a "b" \\ c 1', "naïve 😀 plan 7", "tab\there\nand there", "x.*(y)+[z] 9"]
)
def test_scrubbing_keeps_json_whole_at_any_depth(text):
    nested = json.dumps({"id": "kept", "output": json.dumps({"said": [f"({text})"]})})
    clean = json.loads(Scrubber([text]).scrub(nested))
    assert clean["id"] == "kept" and json.loads(clean["output"]) == {"said": ["([purged])"]}
