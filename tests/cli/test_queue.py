import json
import subprocess

import pytest
from prometheus_client.parser import text_string_to_metric_families

from agentix.capture.ingest import OBSERVE
from agentix.queue.producer import enqueue
from tests.support import AGENTIX


@pytest.fixture
def dead(repo):
    repo.capture({"type": "decision", "text": "Use cents"}, {"type": "read", "path": "cart.py"})
    id = enqueue(repo.store, OBSERVE, 999)
    repo.drain()
    return id


def test_status_and_metrics_agree(repo, dead):
    status = repo.ask("queue", "status")
    assert status["counts"] == {
        "pending": 0,
        "running": 0,
        "retry": 0,
        "done": 2,
        "dead": 1,
        "cancelled": 0,
    }
    assert status["latency_seconds"]["p50"] > 0
    assert status["jobs_per_second"] > 0
    assert status["oldest_age_seconds"] is None
    assert "observe" in repo.say("queue", "status")[1]
    families = text_string_to_metric_families(repo.say("queue", "metrics")[1])
    samples = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    assert samples["agentix_jobs", "observe", "dead"] == 1
    assert samples["agentix_jobs_completed_total", "observe"] == 2


def test_listing_and_showing(repo, dead):
    page = repo.ask("queue", "list", "--state", "done", "--limit", 1, "--offset", 1)
    assert ([job["id"] for job in page["items"]], page["total"]) == ([1], 2)
    assert "1 of 3 shown" in repo.say("queue", "list", "--limit", 1)[1]
    assert "decision observation, node " in repo.say("queue", "show", 1)[1]
    shown = repo.say("queue", "show", dead)[1]
    assert all(
        part in shown for part in ("[999]", "/drain/", "token", "Traceback", "not in the store")
    )
    record = repo.ask("worker", "logs")["items"][-1]
    assert (record["event"], record["job"], record["token"]) == ("job failed", dead, 1)


def test_retrying_cancelling_and_pruning(repo, dead):
    assert repo.ask("queue", "retry").code == 2
    for selection in ([dead], ["--all-dead"], ["--error", "not in the store"]):
        assert repo.ask("queue", "retry", *selection)["retried"] == 1
        assert repo.drain()["dead"] == 1
    refused = repo.ask("queue", "retry", dead)
    assert (refused.code, refused["status"]) == (1, "REFUSED")
    assert repo.ask("queue", "retry", dead, "--force")["retried"] == 1
    assert repo.ask("queue", "cancel", "--state", "pending")["cancelled"] == 1
    assert repo.ask("queue", "prune")["pruned"] == 0
    assert repo.ask("queue", "prune", "--older-than", 0)["pruned"] == 3


def test_pausing_a_kind_that_does_not_exist_is_an_error(repo):
    assert "Kinds: observe" in repo.ask("queue", "pause", "--kind", "obsrve")["error"]
    assert repo.ask("queue", "pause", "--kind", "observe")["paused"] == ["observe"]


def test_watching_and_following_go_on_printing(repo, dead):
    for arguments, key in (
        (("queue", "status", "--watch"), "counts"),
        (("worker", "logs", "--follow"), "event"),
    ):
        with subprocess.Popen(
            [*AGENTIX, *arguments, "--json"], cwd=repo.root, stdout=subprocess.PIPE
        ) as process:
            try:
                assert key in json.loads(process.stdout.readline())
                repo.ask("queue", "retry", dead)
                repo.drain()
                assert key in json.loads(process.stdout.readline())
            finally:
                process.kill()
