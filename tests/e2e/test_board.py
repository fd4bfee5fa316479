"""Two real hosts share a board."""

import shlex

from tests.e2e.hosts import converse
from tests.support import AGENTIX


def test_a_host_is_refused_the_file_that_another_has_leased(make_repo):
    repo = make_repo().with_shop().init("claude", "codex")
    repo.ask("task", "add", "T1", "Write the notes", "--path", "notes.txt")

    def play(host, *steps):
        return converse(repo, host, {"prompt": "Work.", "steps": [*steps, {"say": "Done."}]})

    claim = {"shell": f"{shlex.join(AGENTIX)} task claim T1 --owner ann"}
    play("claude", claim, {"write": "notes.txt", "content": "ann\n"})
    requests = play("codex", {"shell": "echo bob > notes.txt"}, {"shell": "echo bob > free.txt"})

    assert "notes.txt is leased by ann for task T1" in requests
    assert [(repo.root / n).read_text() for n in ("notes.txt", "free.txt")] == ["ann\n", "bob\n"]
