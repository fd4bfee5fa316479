from tests.support import BUG, FIX


def test_the_same_decision_again_adds_an_occurrence(repo):
    repo.capture(
        {"type": "decision", "text": "Prices are in cents."},
        {"type": "decision", "text": "prices  are in cents"},
    )
    repo.agent().send("Stop", last_assistant_message="Done.\n\n**Decision:** Prices are in cents\n")
    repo.drain()
    [node] = repo.nodes("decision")
    assert (node["occurrences"], node["state"]) == (3, "proposed")
    assert repo.ask("memory", "timeline", node["id"])["total"] == 3


def test_reads_become_one_observation_and_no_knowledge(repo):
    repo.capture(*({"type": "read", "path": f"{n}.py", "at": 1_790_000_100 + n} for n in range(20)))
    repo.drain()
    assert repo.store.rows("SELECT kind, count FROM observation") == [("reads", 20)]
    assert repo.nodes() == []


def test_only_a_person_validates(repo):
    assert repo.ask("remember", "Round half up")["state"] == "proposed"
    assert repo.ask("remember", "Round half up", "--as-user")["state"] == "validated"


def test_knowledge_is_suspect_while_its_code_differs(repo):
    id = repo.ask("remember", "Totals add up", "--path", "cart.py::total", "--as-user")["id"]

    def state():
        return repo.ask("memory", "show", id)["state"]

    repo.replace("cart.py", "len(prices)", "0")
    assert state() == "validated"
    repo.replace("cart.py", BUG, FIX)
    assert state() == "suspect"
    assert repo.ask("memory", "list", "--state", "suspect")["total"] == 1
    assert repo.ask("remember", "Totals add up", "--path", "cart.py::total")["state"] == "suspect"
    repo.replace("cart.py", FIX, BUG)
    assert state() == "validated"
    (repo.root / "cart.py").unlink()
    assert state() == "suspect"


def test_what_cannot_be_remembered_is_explained(repo):
    assert "empty" in repo.ask("remember", " ")["error"]
    assert "outside the project" in repo.ask("remember", "x", "--path", "../x")["error"]
    assert "has no symbol nope" in repo.ask("remember", "x", "--path", "cart.py::nope")["error"]


def test_a_path_that_does_not_exist_is_pointed_out_and_a_filter_may_match_nothing(repo):
    said = repo.say("remember", "Totals are in cents", "--path", "cart.py", "--path", "kart.py")[1]
    assert ("no kart.py yet" in said, "no cart.py" in said) == (True, False)
    assert repo.say("memory", "list", "--kind", "cure")[1] == "Nothing matches.\n"


def test_a_title_does_not_end_where_its_text_begins(repo):
    assert repo.ask("remember", "Test it:\n```sh\nmake test\n```")["title"] == "Test it: make test"
