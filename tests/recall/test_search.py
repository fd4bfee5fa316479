import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentix.memory.finding import Kind
from agentix.memory.knowledge import count_trial
from agentix.memory.rulings import Action
from agentix.recall.layers import recall
from agentix.recall.search import search
from tests.recall.knowledge import add, pin, rule_on, titles

NOTE = (
    'Refunds: foo"bar, pre-edit, src/auth.py, C++ AND (x, parseInvoice, café, '
    "修复用户身份验证 in db layer, 全文検索を直す, 데이터베이스를"
)


@pytest.mark.parametrize(
    "query",
    [
        'foo"bar',
        "pre-edit",
        "src/auth.py",
        "C++",
        "AND",
        "(x",
        "refund",
        "用户",
        "db",
        "invoice",
        "cafe",
        "证",
        "検索",
        "데이터",
        "--pre",
    ],
)
def test_any_text_is_a_query(repo, query):
    id = repo.ask("remember", NOTE)["id"]
    repo.ask("remember", "Something else")
    assert [hit["id"] for hit in repo.ask("recall", query)["items"]] == [id]


@pytest.mark.parametrize("query", ["", "*", "kubernetes"])
def test_nothing_matches(repo, query):
    repo.ask("remember", NOTE)
    result = repo.ask("recall", query)
    assert (result.code, result["status"], result["items"]) == (0, "NO_RESULTS", [])


@given(st.text())
def test_no_query_raises(workspace, query):
    assert recall(workspace, query, limit=3).total == 0


def test_the_best_match_leads_and_the_index_can_be_deleted(repo):
    for text in ("Invoices are emailed", "Invoices round tax half up", "Tax is by country"):
        repo.ask("remember", text)
        repo.ask("recall", "tax")
    shutil.rmtree(repo.state / "cache")
    result = repo.ask("recall", "how do invoices round tax", "--limit", 1)
    assert (result["items"][0]["title"], result["total"]) == ("Invoices round tax half up", 3)


def test_one_common_word_does_not_make_an_unrelated_query_match(repo):
    for number in range(40):
        add(repo, f"The billing service rounds invoice {number} to whole cents")
    assert repo.ask("recall", "kubernetes helm service rollout probes")["status"] == "NO_RESULTS"
    assert repo.ask("recall", "service")["total"] == 40


def test_filters(repo):
    add(repo, "tax rule", Kind.RULE, paths=["src/tax.py"])
    add(repo, "tax guess", validated=False, paths=["src-old/tax.py"])
    repo.ask("remember", "tax in the cart", "--path", "cart.py", "--as-user")
    repo.replace("cart.py", "len(", "sum(")
    assert titles(repo, "tax", "--kind", "rule") == ["tax rule"]
    assert titles(repo, "tax", "--path", "src") == ["tax rule"]
    assert titles(repo, "tax", "--state", "validated") == ["tax rule"]
    assert titles(repo, "tax", "--state", "proposed") == ["tax guess"]
    assert titles(repo, "tax", "--state", "suspect") == ["tax in the cart"]
    assert titles(repo, "tax", "--kind", "rule", "--path", "cart.py") == []


def test_standing_settles_equal_matches_and_is_explained(repo, store):
    add(repo, "tax near", validated=False, paths=["cart.py"])
    pin(repo, add(repo, "tax pinned"))
    helpful = add(repo, "tax helpful")
    add(repo, "tax validated")
    add(repo, "tax proposed", validated=False)
    with store.transaction():
        count_trial(store, helpful, "session", helped=True, at=1)
    order = ["tax pinned", "tax helpful", "tax validated", "tax proposed", "tax near"]
    assert titles(repo, "tax") == order
    found = repo.ask("recall", "tax", "--near", "cart.py", "--explain")["items"]
    explained = {hit["title"]: hit["adjustments"] for hit in found[:2]}
    assert explained == {"tax pinned": {"state": 0.05, "pinned": 0.1}, "tax near": {"near": 0.15}}
    assert "near +15%" in repo.say("recall", "tax", "--near", "cart.py", "--explain")[1]


def test_an_open_index_follows_the_store_and_survives_its_deletion(repo, workspace):
    id = add(repo, "tax is by country")
    assert search(workspace, "tax", limit=5).total == 1
    shutil.rmtree(repo.state / "cache")
    rule_on(repo, id, Action.FORGET)
    add(repo, "tax is by state")
    assert [each.node.title for each in search(workspace, "tax", limit=5).ranked] == [
        "tax is by state"
    ]
    assert (repo.state / "cache/search.db").exists()
