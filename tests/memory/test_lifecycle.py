import json
import time

import pytest
from freezegun import freeze_time
from pydantic import TypeAdapter

from agentix.activity import Origin
from agentix.memory import dumps, holds, knowledge, nodes, retention
from agentix.memory.finding import Artifact, Draft, Finding, Kind, statement_id
from agentix.memory.visibility import Visible, visible
from tests.support import BUG, CART, FIX, edit, failing_run, passing_run


def note(repo, text, *options):
    return repo.ask("remember", text, *options)["id"]


def rule(repo, *arguments):
    """A command that only a person may use."""
    done = repo.ask("memory", *arguments, "--as-user")
    assert done.code == 0, done
    return done


def shown(repo, id):
    return repo.ask("memory", "show", id)


def recalled(repo, query):
    return [hit["id"] for hit in repo.ask("recall", query)["items"]]


def record(store, text, source, *, kind=Kind.NOTE, origin=Origin.HOOK, at=1.0):
    finding = Finding(statement_id(kind, text), Draft(kind, text, text, origin), source, at)
    with store.transaction():
        knowledge.record(store, finding)
    return finding.node_id


def cure(repo):
    repo.capture(failing_run(), edit(), passing_run())
    repo.drain()
    [node] = repo.nodes("cure")
    return node["id"]


@pytest.mark.parametrize(
    "command",
    "validate A,edit A text,pin A,unpin A,expire A 1d,forget A,restore A,supersede A B,"
    "merge A B,keep-both A B,purge A".split(","),
)
def test_an_agent_cannot_rule(repo, command):
    ids = {"A": note(repo, "Prices are in cents"), "B": note(repo, "Ship on Fridays")}
    done = repo.ask("memory", *(ids.get(word, word) for word in command.split()))
    assert (done.code, done["status"]) == (1, "REFUSED")
    assert repo.ask("memory", "history")["total"] == 0


def test_forgetting_is_audited_outlasts_relearning_and_can_be_undone(repo):
    id = note(repo, "Refunds take three days")
    assert recalled(repo, "refunds") == [id]
    rule(repo, "forget", id[:6], "--reason", "wrong")
    assert repo.ask("remember", "refunds take three days.")["state"] == "obsolete"
    assert recalled(repo, "refunds") == []
    assert repo.ask("memory", "validate", id, "--as-user").code == 1
    assert rule(repo, "restore", id)["state"] == "proposed"
    assert recalled(repo, "refunds") == [id]
    log = repo.ask("memory", "history", id)["items"]
    assert [(e["action"], e["actor"], e["reason"]) for e in log] == [
        ("restore", "person", ""),
        ("forget", "person", "wrong"),
    ]
    rule(repo, "forget", id)
    assert repo.ask("remember", "Refunds take three days", "--as-user")["state"] == "validated"


def test_an_edit_keeps_the_id_and_outlasts_repetition_and_retraction(repo, store):
    id = record(store, "Round half up", "said:1")
    assert rule(repo, "edit", id, "Round half to even")["state"] == "validated"
    record(store, "Round half up", "said:2", at=time.time() + 5)
    assert note(repo, "round half to even") == id
    with store.transaction():
        for finding in knowledge.occurrences(store, id):
            knowledge.retract(store, id, finding.source)
    assert (shown(repo, id)["text"], shown(repo, id)["occurrences"]) == ("Round half to even", 0)
    assert recalled(repo, "even") == [id]


def test_stale_memory(repo):
    id = note(repo, "Totals add up", "--path", "cart.py::total", "--as-user")
    repo.write("cart.py", CART)
    assert shown(repo, id)["state"] == "validated"
    repo.replace("cart.py", BUG, FIX)
    [item] = repo.ask("memory", "review")["items"]
    assert (item["id"], item["reason"]) == (id, "suspect") and "cart.py::total" in item["detail"]
    assert rule(repo, "validate", id)["state"] == "validated"
    repo.git("mv", "cart.py", "basket.py")
    assert (shown(repo, id)["state"], shown(repo, id)["paths"]) == ("validated", ["basket.py"])
    assert [node["id"] for node in repo.ask("why", "basket.py")["items"]] == [id]
    assert repo.ask("why", "basket.py")["items"][0]["id"] == id
    assert repo.ask("why", "test_cart.py")["total"] == 0
    (repo.root / "basket.py").unlink()
    assert shown(repo, id)["state"] == "suspect"
    assert rule(repo, "validate", id)["state"] == "validated"


def test_stating_it_again_keeps_the_places_it_is_about(repo):
    id = note(repo, "Totals add up", "--path", "cart.py")
    note(repo, "Totals add up", "--path", "test_cart.py")
    note(repo, "Totals add up", "--as-user")
    note(repo, "Totals add up", "--path", "other.py")
    assert shown(repo, id)["paths"] == ["cart.py", "test_cart.py"]


def test_a_merge_moves_occurrences_and_anchors_and_can_be_undone(repo):
    first = note(repo, "Prices are stored in cents", "--path", "cart.py")
    second = note(repo, "We store prices as whole cents")
    note(repo, "Prices are stored in cents")
    heir = rule(repo, "merge", first, second)
    assert (heir["occurrences"], heir["paths"], heir["state"]) == (3, ["cart.py"], "validated")
    again = repo.ask("remember", "Prices are stored in cents")
    assert (again["id"], again["occurrences"], again["text"]) == (second, 4, heir["text"])
    assert (shown(repo, first)["successor"], recalled(repo, "cents")) == (second, [second])
    assert repo.ask("memory", "merge", second, first, "--as-user").code == 1
    assert repo.ask("memory", "merge", second, second, "--as-user").code == 2
    assert rule(repo, "restore", first)["occurrences"] == 3
    assert shown(repo, second)["occurrences"] == 1


def test_a_successor_inherits_the_pin(repo, workspace):
    old, new = note(repo, "Deploy with make"), note(repo, "Releases go through the pipeline")
    assert rule(repo, "pin", old)["state"] == "validated"
    rule(repo, "supersede", old, new)
    assert [node.id for node in nodes.pinned(workspace, limit=9).items] == [new]
    assert not rule(repo, "unpin", new)["pinned"]


def test_knowledge_expires_at_once_and_upkeep_logs_it(repo, workspace):
    id = note(repo, "The staging database is frozen", "--expires", "2d", "--as-user")
    assert recalled(repo, "staging") == [id]
    with freeze_time(time.strftime("%F", time.gmtime(time.time() + 4 * 86400)), tick=True):
        assert visible(nodes.show(workspace, id)) is Visible.NOTHING
        assert repo.ask("memory", "list", "--state", "obsolete")["total"] == 1
        assert repo.ask("memory", "list", "--state", "validated")["total"] == 0
        assert repo.ask("memory", "upkeep")["expired"] == [id]
        assert repo.ask("memory", "upkeep")["expired"] == []
        assert recalled(repo, "staging") == []
        assert rule(repo, "restore", id)["expires_at"] is None
    assert rule(repo, "expire", id, "2001-01-01")["state"] == "obsolete"
    assert rule(repo, "expire", id, "never")["state"] == "validated"
    assert repo.ask("memory", "expire", id, "soon", "--as-user").code == 2


def test_what_was_learned_and_expired_long_ago_is_deleted(repo, store):
    def expired(kind, text, days):
        draft = Draft(kind, text, text, Origin.HOOK, expires_at=time.time() - days * 86400)
        with store.transaction():
            knowledge.record(store, Finding(statement_id(kind, text), draft, "a", 1.0))
        return statement_id(kind, text)

    expired(Kind.HANDOFF, "Old", 31)
    ruled = rule(repo, "forget", expired(Kind.HANDOFF, "Ruled on", 31))["id"]
    kept = {ruled, expired(Kind.HANDOFF, "Recent", 29), expired(Kind.NOTE, "Stated", 31)}
    repo.ask("memory", "upkeep")
    assert {node["id"] for node in repo.nodes()} == kept


def test_only_the_users_own_rules_are_quoted(workspace, store):
    def seen(text, origin, source="a", at=1.0):
        id = record(store, text, source, kind=Kind.RULE, origin=origin, at=at)
        return visible(nodes.show(workspace, id))

    assert seen("Always use uv", Origin.HOOK) is Visible.QUOTE
    assert seen("Always use uv", Origin.AGENT, "b", 2.0) is Visible.QUOTE
    assert seen("Always use pip", Origin.AGENT) is Visible.TITLE
    assert seen("Always use conda", Origin.IMPORT) is Visible.TITLE


def test_why_answers_for_files_folders_and_symbols(repo):
    repo.write("shop/tax.py", "class Tax:\n    def rate(self):\n        return 1\n")
    total = note(repo, "Totals are rounded last", "--path", "cart.py::total")
    count = note(repo, "Bundles are one item", "--path", "cart.py::count")
    purpose = note(repo, "Sums a basket", "--kind", "description", "--path", "cart.py")
    named = note(repo, "Ask Ana before you touch cart.py")
    note(repo, "The total of test_cart.py is slow")
    rate = note(repo, "Rates come from the ministry", "--path", "shop/tax.py::Tax.rate")

    def why(subject, **options):
        return [node["id"] for node in repo.ask("why", subject, **options)["items"]]

    assert why("cart.py")[0] == purpose
    assert set(why("cart.py")) == {total, count, purpose, named}
    assert why("cart.py::total") == [purpose, total]
    assert total in why("total") and count not in why("total")
    assert why("shop") == why("rate") == why("Tax") == why("tax.py", cwd="shop") == [rate]
    assert repo.ask("why", "nothing.py")["status"] == "NO_RESULTS"
    assert repo.ask("why", "../outside.py").code == 2
    rule(repo, "forget", rate)
    assert why("shop") == []
    assert "Sums a basket" in repo.say("why", "cart.py")[1]


def test_a_file_has_one_description(repo):
    def describe(text, path):
        return note(repo, text, "--kind", "description", "--path", path, "--as-user")

    first, elsewhere = describe("Helpers", "cart.py"), describe("Helpers", "test_cart.py")
    second = describe("Sums a basket", "cart.py")
    assert [shown(repo, id)["successor"] for id in (first, elsewhere)] == [second, None]
    assert repo.ask("remember", "Helpers", "--kind", "description").code == 2


def test_retention_keeps_what_is_held(repo, store):
    repo.capture(*({"type": "read", "path": "cart.py"} for _ in range(3)))
    repo.drain()
    with store.transaction():
        kept, lapsed, _ = (holds.keep(store, Artifact("log", text)) for text in "abc")
        holds.hold(store, "task:1", activities=[1], evidence=[kept])
        holds.hold(store, "verdict:1", activities=[2], evidence=[lapsed], until=time.time() - 1)

    def survivors():
        retention.prune_activities(store, before=time.time() + 1)
        retention.prune_evidence(store, before=time.time() + 1)
        return store.rows("SELECT id FROM activity"), store.rows("SELECT id FROM evidence")

    assert survivors() == ([(1,)], [(kept,)])
    with store.transaction():
        holds.release(store, "task:1")
    assert survivors() == ([], [])


class TestDumps:
    @pytest.fixture
    def dumped(self, repo, store):
        fixed, old = cure(repo), note(repo, "Prices are in cents")
        new = note(repo, "Prices are kept as cents", "--expires", "9w")
        rule(repo, "edit", new, "Prices are whole cents")
        rule(repo, "merge", old, new)
        rule(repo, "pin", fixed, "--reason", "it comes back")
        repo.ask("memory", "feedback", fixed, "helped")
        lines = [json.dumps(dumps.dump(store, node["id"])) for node in repo.nodes()]
        return [TypeAdapter(dumps.Dump).validate_python(json.loads(line)) for line in lines]

    def load(self, repo, dumped, *, trusted):
        with repo.store.transaction():
            for each in dumped * 2:
                assert dumps.load(repo.store, each, repo.workspace.redactor, trusted=trusted)

    def test_nothing_is_lost(self, repo, make_repo, dumped):
        other = make_repo("other").with_shop().init()
        self.load(other, dumped, trusted=True)
        assert other.nodes() == repo.nodes()
        assert other.ask("memory", "history") == repo.ask("memory", "history")
        [fixed] = other.nodes("cure")
        ours, theirs = (r.ask("memory", "evidence", fixed["id"])["items"] for r in (repo, other))
        assert [e["content"] for e in ours] == [e["content"] for e in theirs] != []

    def test_a_file_vouches_for_nothing(self, make_repo, dumped):
        other = make_repo("other").with_shop().init()
        self.load(other, dumped, trusted=False)
        found = {n["text"]: (n["state"], n["pinned"], n["origin"]) for n in other.nodes()}
        assert found.pop("Prices are in cents")[0] == "obsolete"
        assert set(found.values()) == {("proposed", False, "import")}
        assert "Prices are whole cents" in found

    @pytest.mark.parametrize("trusted", [False, True])
    def test_loading_into_the_same_store_changes_nothing(self, repo, dumped, trusted):
        before = repo.nodes()
        self.load(repo, dumped, trusted=trusted)
        assert repo.nodes() == before

    def test_a_file_cannot_retire_what_is_here(self, make_repo, dumped):
        other = make_repo("other").init()
        id = note(other, "Prices are in cents", "--as-user")
        self.load(other, dumped, trusted=False)
        assert shown(other, id)["state"] == "validated"
