from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time

from agentix.code import anchors
from agentix.code.index import CodeIndex
from agentix.workspace import Workspace
from tests.support import BUG, CART, FIX


@pytest.fixture
def noted(repo):
    repo.ask("remember", "Prices are in cents", "--path", "cart.py::total", "--as-user")
    return repo


def state(repo):
    return repo.nodes()[0]["state"]


def test_only_its_own_code_makes_a_node_suspect(noted):
    noted.replace("cart.py", "len(prices)", "len(list(prices))")
    noted.replace("cart.py", f"    return {BUG}", f"    # Why.\n    return (\n        {BUG}\n    )")
    assert state(noted) == "validated"
    noted.replace("cart.py", BUG, FIX)
    assert state(noted) == "suspect"


def test_a_node_follows_its_file_and_its_function(noted):
    noted.git("mv", "cart.py", "basket.py")
    assert state(noted) == "validated"
    total, count = CART.split("\n\n\n")
    noted.write("basket.py", count)
    assert state(noted) == "suspect"
    noted.write("shop/sums.py", f"import os\n\n{total}\n")
    assert state(noted) == "validated"
    [known] = noted.ask("code", "inspect", "shop/sums.py::total")["knowledge"]
    assert known["title"] == "Prices are in cents"
    assert noted.ask("code", "inspect", "basket.py")["knowledge"] == []
    noted.replace("shop/sums.py", BUG, FIX)
    [known] = noted.ask("code", "inspect", "shop/sums.py::total")["knowledge"]
    assert known["state"] == "suspect"
    assert "Prices are in cents" in noted.say("why", "shop/sums.py")[1]


def test_a_copy_elsewhere_does_not_excuse_an_edit(noted):
    noted.write("backup.py", CART)
    noted.replace("cart.py", BUG, FIX)
    assert state(noted) == "suspect"


def test_branches_and_worktrees_see_their_own_truth(noted):
    other = noted.worktree("other")
    noted.git("switch", "-qc", "fix")
    noted.replace("cart.py", BUG, FIX)
    noted.commit()
    assert (state(noted), state(other)) == ("suspect", "validated")
    noted.git("switch", "-q", "main")
    assert state(noted) == "validated"


def test_a_whole_file_is_followed_unless_that_would_be_a_guess(repo):
    repo.write("rates.csv", "1,2")
    with CodeIndex(repo.workspace) as index:
        anchor = index.anchor("rates.csv")
        (repo.root / "rates.csv").rename(repo.root / "a.csv")
        assert index.locate([anchor]) == {anchor: "a.csv"}
        (repo.root / "a.csv").rename(repo.root / "b.csv")
        repo.write("c.csv", "1,2")
        assert index.locate([anchor]) == {anchor: None}


def test_checking_an_anchor_reads_only_its_file(repo):
    [anchor] = anchors.around("cart.py", CART, [2])
    with CodeIndex(Workspace(repo.project, in_hook=True)) as index:
        assert index.broken([anchor]) == set()
        assert index.cache.rows("SELECT path FROM file") == [("cart.py",)]


def test_a_hook_follows_a_rename_without_building_the_whole_index(repo):
    for number in range(300):
        repo.write(f"many/{number}.py", "")
    [anchor] = anchors.around("cart.py", CART, [2])
    repo.git("mv", "cart.py", "basket.py")
    with CodeIndex(Workspace(repo.project, in_hook=True)) as index:
        assert index.locate([anchor]) == {anchor: "basket.py"}
        assert index.cache.value("SELECT count(*) FROM file") <= 100


def test_hooks_stop_sweeping_for_code_that_stays_gone(repo):
    [anchor] = anchors.around("cart.py", CART, [2])
    repo.git("rm", "-q", "cart.py")
    with CodeIndex(Workspace(repo.project, in_hook=True)) as index:
        assert index.broken([anchor]) == {anchor}
        repo.write("basket.py", CART)
        with freeze_time(datetime.now(UTC) + timedelta(minutes=11)):
            assert index.broken([anchor]) == {anchor}
            index.refresh(["basket.py"])  # As the watcher does.
            assert index.broken([anchor]) == set()
