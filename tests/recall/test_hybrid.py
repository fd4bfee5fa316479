import os
import shutil
import subprocess
import sys

import pytest

from agentix.errors import BadInput
from agentix.recall import jobs, model, search
from agentix.recall.index import SearchIndex
from tests.recall.knowledge import add, pin, titles
from tests.support import AGENTIX, wait_for

REFUND = "Customers get their money back within 14 days"
OTHERS = [f"Warehouse shelf {number} holds pallets of bolts" for number in range(20)]


def test_meaning_finds_what_words_cannot_and_unrelated_finds_nothing(hybrid):
    add(hybrid, REFUND)
    add(hybrid, OTHERS[0])
    assert titles(hybrid, "refund policy") == [REFUND]
    assert titles(hybrid, "refund policy", "--mode", "lexical") == []
    assert titles(hybrid, "refund policy", "--kind", "rule") == []
    unrelated = hybrid.ask("recall", "kubernetes helm chart rollout")
    assert (unrelated["status"], unrelated["mode"]) == ("NO_RESULTS", "hybrid")


def test_a_node_is_found_by_words_until_the_job_embeds_it(hybrid):
    id = add(hybrid, REFUND)
    for text in OTHERS:
        add(hybrid, text)
    assert (titles(hybrid, "money"), titles(hybrid, "refund policy")) == ([REFUND], [])
    hybrid.agent().prompt("continue")
    assert hybrid.drain()["dead"] == 0
    assert titles(hybrid, "refund policy", "--mode", "semantic") == [REFUND]
    pin(hybrid, id)
    index = hybrid.workspace.kept(SearchIndex)
    assert (index.catch_up(), index.unembedded(1)) == (21, [])


def test_among_many_vectors_the_nearest_is_found(hybrid, monkeypatch):
    monkeypatch.setattr("agentix.recall.vectors._COMPARED", 3)
    monkeypatch.setattr(search, "_CANDIDATES", 3)
    for text in [*OTHERS[:10], REFUND, *OTHERS[10:]]:
        add(hybrid, text)
    jobs.request_embedding(hybrid.store)
    hybrid.drain()
    assert titles(hybrid, "refund policy", "--limit", 1) == [REFUND]


def test_only_a_resident_process_uses_the_model_in_a_hook(hybrid, monkeypatch):
    add(hybrid, REFUND)
    titles(hybrid, "money")

    def mode():
        return search.search(hybrid.workspace, "money", limit=1, in_hook=True).mode

    monkeypatch.setattr(search, "_RESIDENT", search._Resident())
    assert mode() == "lexical"
    search.keep_model_loaded()
    wait_for(lambda: mode() == "hybrid", "the model to load")


def test_a_small_memory_is_offered_for_an_ordinary_prompt_but_not_for_a_shared_word(hybrid):
    ledger = "Refunds must go through the ledger service, never the payment gateway directly"
    for text in (ledger, "We store money as integer cents", *OTHERS[:5]):
        add(hybrid, text)

    def offered(prompt):
        found = search.search(hybrid.workspace, prompt, limit=1, unasked=True)
        return [each.node.text for each in found.ranked]

    assert offered("Add an endpoint to issue refunds for partial orders") == [ledger]
    assert offered("Store the avatar images in an S3 bucket") == []


def test_searching_leaves_no_telemetry_id_in_the_home(hybrid, scratch_home):
    add(hybrid, REFUND)
    env = {k: v for k, v in os.environ.items() if k not in ("ORT_DISABLE_TELEMETRY", "CI")}
    printed = subprocess.check_output([*AGENTIX, "recall", "refund"], cwd=hybrid.root, env=env)
    assert REFUND.encode() in printed
    assert list(scratch_home.rglob("*")) == []


def test_a_model_that_the_user_has_is_shared_by_projects_offline(repo, model_folder):
    shutil.copytree(model_folder, model.user_folder())
    assert model.prepare(repo.project).mode == "hybrid"
    assert model.location(repo.project) == model.user_folder()


def test_a_damaged_or_missing_model_leaves_search_lexical(repo, model_folder, tmp_path):
    shutil.copytree(model_folder, tmp_path / "copy")
    model.prepare(repo.project, folder=str(tmp_path / "copy"))
    add(repo, REFUND)
    (tmp_path / "copy" / model.WEIGHTS).write_bytes(b"broken")
    found = repo.ask("recall", "money")
    assert (found["total"], found["mode"]) == (1, "lexical")
    assert "The model cannot be loaded" in repo.ask("status")["trouble"][0]
    shutil.rmtree(tmp_path / "copy")
    assert "the model is gone" in model.describe(repo.project).detail


def test_without_a_network_search_is_lexical_and_says_why(repo):
    script = "from agentix import project; from agentix.recall import model\n"
    script += "model.prepare(project.here())"
    env = {**os.environ, "HF_HUB_OFFLINE": "1"}
    subprocess.run([sys.executable, "-c", script], cwd=repo.root, env=env, check=True)
    assert model.describe(repo.project).detail.startswith("lexical: the download failed")
    refused = repo.ask("recall", "money", "--mode", "semantic")
    assert (refused.code, "init --model" in refused["error"]) == (2, True)


def test_no_model_is_remembered_and_a_wrong_folder_changes_nothing(repo, tmp_path):
    model.prepare(repo.project, wanted=False)
    with pytest.raises(BadInput, match=r"tokenizer\.json is missing"):
        model.prepare(repo.project, folder=str(tmp_path))
    assert "--no-model" in model.prepare(repo.project).detail
