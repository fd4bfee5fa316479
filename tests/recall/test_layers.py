from agentix.mcp.server import Toolbox
from tests.mcp.client import call
from tests.recall.knowledge import add, pin
from tests.support import FIX, edit, failing_run, passing_run


def test_from_the_index_to_details_to_lines_of_evidence(repo):
    repo.capture(failing_run(), edit(), passing_run())
    repo.drain()
    toolbox = Toolbox(str(repo.root))
    [hit] = call(toolbox, "recall", query="test_total", kind="cure")["items"]
    [detail] = call(toolbox, "recall", ids=[hit["id"][:6]])["items"]
    assert FIX in detail["text"]
    assert len(detail["text"]) / 4 <= hit["tokens"] <= len(detail["text"]) / 3
    parts = [
        call(toolbox, "recover", reference=each["reference"], lines="2")["text"]
        for each in detail["evidence"]
    ]
    assert "F [100%]\n" in parts
    assert "agentix recover " in repo.say("recall", "--id", hit["id"])[1]


def test_the_timeline_around_a_node(repo):
    ids = [add(repo, f"step {number}", at=1000.0 + number) for number in range(9)]
    found = repo.ask("recall", "--around", ids[4], "--limit", 3)["items"]
    assert [each["title"] for each in found] == ["step 3", "step 4", "step 5"]


def test_a_budget_adds_up_over_a_task(repo):
    id = add(repo, "Tax is rounded half up. " * 10)
    first = repo.ask("recall", "tax", "--task", "t", "--budget", 220)
    second = repo.ask("recall", "--id", id, "--task", "t")
    third = repo.ask("recall", "--id", id, "--task", "t")
    assert second["remaining"] == 220 - first["tokens"] - second["tokens"]
    assert (third.code, third["status"], third["items"]) == (1, "INSUFFICIENT_BUDGET", [])
    assert third["needed"] == second["tokens"] > third["remaining"]
    assert repo.ask("recall", "--id", id, "--task", "other", "--budget", 220)["status"] == "OK"


def test_a_pinned_match_is_kept_first_or_the_answer_is_refused(repo):
    add(repo, "tax")
    pinned = pin(repo, add(repo, "Never change how we round the tax of an invoice that was sent"))
    refused = repo.ask("recall", "tax", "--budget", 35)
    assert refused["status"] == "INSUFFICIENT_BUDGET"
    found = repo.ask("recall", "tax", "--budget", refused["needed"])
    assert ([hit["id"] for hit in found["items"]], found["total"]) == ([pinned], 2)
