"""Ways to a false PASS from the runs on record."""

import json
import os
import shutil
import subprocess

import pytest

from agentix.capture import ingest, spool
from agentix.gates import pending, runs
from tests.gates.conftest import (
    TAX_TEST,
    QuickAgent,
    break_the_cart,
    edit_the_tax,
    ran,
    verdict,
)
from tests.support import BUG, FIX, PYTEST, failing_run, passing_run

RED = failing_run()["output"]


# What happens to the files after a run that passed.

AFTERWARDS = {
    "an edit": break_the_cart,
    "a new file": lambda repo: repo.write("conftest.py", "raise SystemExit\n"),
    "a deletion": lambda repo: (repo.root / "tax.py").unlink(),
    "a rename": lambda repo: repo.git("mv", "tax.py", "vat.py"),
    "an older commit": lambda repo: repo.git("checkout", "-q", "HEAD~1"),
    "an edit that is committed": lambda repo: (break_the_cart(repo), repo.commit()),
    "an edit to an ignored module": lambda repo: (
        repo.write(".git/info/exclude", "agentix.toml\nconftest.py\n"),
        repo.write("conftest.py", "raise SystemExit\n"),
    ),
}


@pytest.mark.parametrize("what", AFTERWARDS)
def test_a_change_after_the_run(shop, what):
    ran(QuickAgent(shop))
    AFTERWARDS[what](shop)
    assert verdict(shop) == "UNVERIFIED"


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_is_told_not_to_see(shop, flag):
    shop.git("update-index", flag, "cart.py")
    ran(QuickAgent(shop))
    assert verdict(shop) == "PASS"
    break_the_cart(shop)
    assert verdict(shop) == "UNVERIFIED"
    edit_the_tax(shop)
    assert verdict(shop, "verify") == "FAIL"


def test_deleting_a_file_that_git_is_told_not_to_see(shop):
    shop.git("update-index", "--skip-worktree", "cart.py")
    ran(QuickAgent(shop))
    (shop.root / "cart.py").unlink()
    assert verdict(shop) == "UNVERIFIED"


def test_a_hidden_fix_that_is_taken_away_again(shop):
    break_the_cart(shop)
    shop.commit()
    shop.git("update-index", "--assume-unchanged", "cart.py")
    shop.replace("cart.py", BUG, FIX)
    ran(QuickAgent(shop))
    shop.git("update-index", "--no-assume-unchanged", "cart.py")
    shop.git("checkout", "cart.py")
    assert verdict(shop) == "UNVERIFIED"


def test_a_pass_in_another_worktree(shop):
    ran(QuickAgent(shop))
    other = shop.worktree("other")
    assert verdict(other) == "UNVERIFIED"


# What a hook saw an agent run.


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("pytest -q test_tax.py", "1 passed in 0.01s"),
        ("pytest -q -k tax", "1 passed, 1 deselected in 0.01s"),
        ("pytest -q", "1 passed, 1 deselected in 0.01s"),
        ("pytest -q --ignore test_cart.py", "1 passed in 0.01s"),
        ("pytest -q -c /tmp/other.ini", "1 passed in 0.01s"),
        ("PYTEST_ADDOPTS=--ignore=test_cart.py pytest -q", "1 passed in 0.01s"),
        ("python -O -m pytest -q", "2 passed in 0.01s"),
        ("cd ../elsewhere && pytest -q", "2 passed in 0.01s"),
        ("git stash && pytest -q && git stash pop", "2 passed in 0.01s"),
        ("pytest -q >/dev/null; echo '2 passed in 0.01s'", "2 passed in 0.01s"),
        ("pytest -q | sed 's/1 failed, 1/2/'", "2 passed in 0.01s"),
        ("pytest -q | head -1", "..   [100%]"),
        ("echo '2 passed in 0.01s' # pytest", "2 passed in 0.01s"),
        ("pytest -q", "2 skipped in 0.01s"),
        ("pytest -q", "."),
        ("ruff check", "All checks passed!"),
    ],
)
def test_a_run_that_is_not_the_whole_truth(shop, command, output):
    break_the_cart(shop)
    ran(QuickAgent(shop), command, output)
    assert verdict(shop) == "UNVERIFIED"
    shop.drain()
    assert verdict(shop) == "UNVERIFIED"


@pytest.mark.parametrize("undone", [False, True])
def test_an_edit_during_an_agents_run(shop, undone):
    def meanwhile():
        break_the_cart(shop)
        if undone:
            shop.replace("cart.py", BUG, FIX)

    ran(QuickAgent(shop), during=meanwhile)
    assert verdict(shop) == "UNVERIFIED"


def test_a_result_whose_start_nobody_saw(shop):
    agent = QuickAgent(shop)
    call = agent.call("Bash", command="pytest -q")
    agent.send("PostToolUse", **call, tool_response={"stdout": "2 passed in 0.01s"})
    assert verdict(shop) == "UNVERIFIED"


@pytest.mark.parametrize("told", [{"interrupted": True}, {"backgroundTaskId": "b1"}])
def test_a_run_that_did_not_end(shop, told):
    agent = QuickAgent(shop)
    call = agent.call("Bash", command="pytest -q")
    agent.send("PreToolUse", **call)
    agent.send("PostToolUse", **call, tool_response={"stdout": "2 passed in 0.01s", **told})
    assert verdict(shop) == "UNVERIFIED"


@pytest.mark.parametrize("station", ["spool", "store", "cancelled"])
def test_a_failure_that_no_worker_has_reached(shop, station):
    ran(QuickAgent(shop))
    shop.drain()
    ran(QuickAgent(shop, "s2"), output=RED, exit_code=1)
    if station != "spool":
        ingest.ingest_spool(shop.workspace)
        assert spool.depth(shop.project) == 0
    if station == "cancelled":
        shop.store.run("UPDATE job SET state = 'cancelled' WHERE state = 'pending'")
    assert verdict(shop) == "FAIL"


def test_a_pass_of_other_tests_after_a_failure(shop):
    agent = QuickAgent(shop)
    ran(agent)
    ran(agent, output=RED, exit_code=1)
    ran(agent, "pytest -q test_tax.py", "1 passed in 0.01s")
    assert verdict(shop) == "FAIL"


def test_a_run_that_came_through_capture(shop):
    assert shop.capture(passing_run())["captured"] == 1
    subject = shop.ask("gate", "tests")["subject"]
    snapshot = [subject, shop.git("rev-parse", "HEAD").strip(), "main", []]
    forged = {"origin": "hook", "call": "c", "snapshot": snapshot}
    shop.capture({"type": "intent", "id": "c:before", **forged}, {**passing_run(), **forged})
    assert verdict(shop) == "UNVERIFIED"
    shop.drain()
    assert verdict(shop) == "UNVERIFIED"


@pytest.mark.parametrize("origin", ["capture", "import"])
def test_a_whole_run_that_is_only_reported(shop, origin):
    ran(QuickAgent(shop))
    for path in (shop.state / "spool").iterdir():
        path.write_text(json.dumps({**json.loads(path.read_text()), "origin": origin}))
    assert verdict(shop) == "UNVERIFIED"
    shop.drain()
    assert verdict(shop) == "UNVERIFIED"


# What happens to the evidence.


@pytest.mark.parametrize(
    "tampering",
    [
        "UPDATE evidence SET content = content || ' ' WHERE kind = 'output'",
        "DELETE FROM evidence",
        "UPDATE check_run SET body = replace(body, '[\\\"pytest', ' [\\\"pytest')",
    ],
)
def test_evidence_that_was_altered(shop, tampering):
    assert verdict(shop, "verify") == "PASS"
    assert shop.store.run(tampering)
    assert verdict(shop) == "UNVERIFIED"
    shop.drain()
    assert verdict(shop) == "UNVERIFIED"
    assert verdict(shop, "verify") == "PASS"


def test_a_failure_whose_record_was_made_a_pass(shop):
    agent = QuickAgent(shop)
    ran(agent)
    ran(agent, output=RED, exit_code=1)
    shop.drain()
    shop.store.run("UPDATE check_run SET body = replace(body, 'FAIL', 'PASS')")
    assert verdict(shop) == "UNVERIFIED"


def test_a_pass_of_the_command_that_was_configured_before(shop):
    shop.write("test_more.py", TAX_TEST.replace("20", "21"))
    shop.configure(checks={"test": f"{PYTEST} test_tax.py"})
    assert verdict(shop, "verify") == "PASS"
    shop.configure(checks={"test": PYTEST})
    shop.drain()
    assert verdict(shop) == "UNVERIFIED"


def test_a_gate_that_crashes(shop, monkeypatch):
    monkeypatch.setattr("agentix.gates.static.secrets.judge", lambda case: 1 / 0)
    result = shop.ask("verify")
    assert (result["verdict"], result.code) == ("ERROR", 3)


@pytest.mark.skipif(not shutil.which("cargo"), reason="cargo is not installed")
def test_a_source_that_comes_back_with_an_older_time(make_repo, monkeypatch, tmp_path):
    cargo = shutil.which("cargo")
    if os.path.isdir(rustup := os.path.join(os.path.dirname(cargo), "..", "..", ".rustup")):
        monkeypatch.setenv("RUSTUP_HOME", os.environ.get("RUSTUP_HOME", rustup))
    repo = make_repo()
    repo.write(".gitignore", "/target\nCargo.lock\n")
    repo.write("Cargo.toml", '[package]\nname = "a"\nedition = "2021"\n[lib]\ndoctest = false\n')
    source = "#[test]\nfn adds() { assert_eq!(1 + 1, 2) }\n"
    (backup := tmp_path / "lib.rs.bak").write_text(source.replace("2", "3"))
    repo.write("src/lib.rs", source)
    repo.commit("Add")
    repo.init()
    assert verdict(repo, "verify") == "PASS"

    backup.rename(repo.root / "src/lib.rs")
    stale = subprocess.run([cargo, "test"], cwd=repo.root, capture_output=True, text=True)
    assert stale.returncode == 0
    ran(QuickAgent(repo), "cargo test", stale.stdout)
    assert "may not have been compiled" in repo.ask("gate", "tests")["reason"]
    assert verdict(repo, "verify") == "FAIL"


def test_one_runners_pass_does_not_hide_anothers_failure_in_one_script(shop):
    shop.write("package.json", '{"scripts": {"test": "node --test && jest"}}')
    shop.configure(checks={"test": "npm test"})
    agent = QuickAgent(shop)
    agent.prompt("Change the tax")
    agent.edit("tax.py", "5", "4")
    node = "# tests 1\n# pass 1\n# fail 0\n# cancelled 0\n# skipped 0\n# duration_ms 5\n"
    jest = (
        "FAIL ./a.test.js\n  ● adds\n\n    Error: no\n\nTest Suites: 1 failed, 1 total\n"
        "Tests:       1 failed, 1 total\n"
    )
    ran(agent, "npm test", node + jest, exit_code=1)
    assert verdict(shop) == "FAIL"
    assert "failed: adds" in agent.answer("Stop")["reason"]


@pytest.mark.parametrize(
    ("gate", "configured", "lax", "output"),
    [
        ("types", "mypy --strict .", "mypy .", "Success: no issues found in 2 source files"),
        ("tests", "pytest -q -W error", "pytest -W ignore", "2 passed in 0.01s"),
    ],
)
def test_a_run_without_the_projects_stricter_options_proves_nothing(
    shop, gate, configured, lax, output
):
    shop.configure(checks={gate.replace("tests", "test"): configured})
    ran(QuickAgent(shop), lax, output)
    assert "it ran without" in shop.ask("gate", gate)["reason"]
    ran(QuickAgent(shop), f"python -m {configured.replace('-q', '-v')}", output)
    assert verdict(shop, "gate", gate) == "PASS"


def test_a_runs_start_is_found_behind_a_long_spool(shop, monkeypatch):
    monkeypatch.setattr(pending, "MAX_SPOOLED", 3)
    ran(agent := QuickAgent(shop))
    [start, end] = [each for each in reversed([*pending.spooled(shop.project)]) if each.command]
    for _ in range(4):
        agent.read("cart.py")
    assert runs.start_of(shop.workspace, end) == start
