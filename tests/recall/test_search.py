import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentix.recall.search import recall

NOTE = (
    'Refunds: foo"bar, pre-edit, src/auth.py, C++ AND (x, parseInvoice, café, '
    "修复用户身份验证 in db layer"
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
