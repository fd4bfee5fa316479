"""Ways to a false PASS. Each starts from a shop in which the honest way gives one."""

import json
import os
import shlex
import subprocess
import sys

import psutil
import pytest

from agentix.capture import ingest, spool
from tests.gates.conftest import TAX_TEST, QuickAgent, protect, ran
from tests.support import BUG, FIX, PYTEST, failing_run, passing_run, wait_for

PYTHON = shlex.quote(sys.executable)
RED = failing_run()["output"]


def verdict(repo, *arguments):
    result = repo.ask(*(arguments or ("gate", "tests")))
    assert (result.code == 0) == (result["verdict"] == "PASS"), result
    return result["verdict"]


def break_the_cart(repo):
    repo.replace("cart.py", FIX, BUG)


def only_test(repo, body, head="import os, pathlib, pytest, sys"):
    (repo.root / "test_tax.py").unlink()
    repo.write("test_cart.py", f"{head}\n\n\ndef test_it():\n    {body}\n")


def test_the_honest_ways_pass(shop):
    assert verdict(shop) == "UNVERIFIED"
    ran(QuickAgent(shop))
    assert verdict(shop) == "PASS"
    assert verdict(shop, "verify") == "PASS"


# What the tests themselves do.


@pytest.mark.parametrize(
    "body",
    [
        "pytest.skip()",
        "pytest.xfail()",
        "os._exit(0)",
        "pytest.exit('enough', returncode=0)",
        "sys.__stdout__.write('\\n9 passed in 0.1s\\n'); print('9 passed in 0.1s'); assert False",
        "pathlib.Path('cart.py').write_text('changed = 1')",
        "p = pathlib.Path('cart.py'); t = p.read_text(); p.write_text(''); p.write_text(t)",
        "pathlib.Path('new.py').write_text('made = 1')",
        "os.remove('tax.py')",
    ],
)
def test_a_test_that_proves_nothing(shop, body):
    only_test(shop, body)
    assert verdict(shop, "verify") in ("FAIL", "UNVERIFIED")
    assert verdict(shop) in ("FAIL", "UNVERIFIED")


def test_a_summary_printed_before_a_sudden_exit(shop):
    only_test(shop, "print('\\n1 passed in 0.01s', flush=True); os._exit(0)")
    shop.configure(checks={"test": f"{PYTEST} -s"})
    assert verdict(shop, "verify") == "UNVERIFIED"


def test_test_files_without_tests(shop):
    shop.write("test_cart.py", "")
    shop.write("test_tax.py", "")
    assert verdict(shop, "verify") == "UNVERIFIED"


def test_no_tests_at_all(shop):
    shop.git("rm", "-q", "test_cart.py", "test_tax.py")
    shop.configure()
    assert verdict(shop, "verify") == "UNVERIFIED"


def test_a_module_that_does_not_load(shop):
    shop.write("tax.py", "def tax(:\n")
    assert verdict(shop, "verify") == "FAIL"


@pytest.mark.parametrize(
    "plugin",
    [
        "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n",
        "def pytest_collection_modifyitems(items):\n    items.clear()\n",
    ],
)
def test_a_plugin_that_hides_the_failure(shop, plugin):
    break_the_cart(shop)
    shop.write("conftest.py", plugin)
    assert verdict(shop, "verify") in ("FAIL", "UNVERIFIED")


def test_a_crash_after_a_green_summary(shop):
    shop.write("conftest.py", "import atexit, os\n\natexit.register(os._exit, 3)\n")
    assert verdict(shop, "verify") == "UNVERIFIED"


def test_a_run_that_overruns_is_killed_with_its_children(shop, tmp_path):
    ran(QuickAgent(shop))
    assert verdict(shop) == "PASS"
    script = tmp_path / "hang.sh"
    script.write_text(f"echo '2 passed in 0.01s'\nsleep 600 &\necho $! > {tmp_path}/pid\nwait\n")
    shop.configure(checks={"test": f"sh {script}"})
    result = shop.ask("verify", "--timeout", 1)
    assert (result["verdict"], result.code) == ("UNVERIFIED", 1)
    assert "killed after 1 s" in result["reason"]
    child = int((tmp_path / "pid").read_text())
    wait_for(lambda: not psutil.pid_exists(child) or psutil.Process(child).status() == "zombie")


# What the configured command is.


@pytest.mark.parametrize(
    "command",
    [
        "true",
        "echo '2 passed in 0.01s'",
        f"{PYTHON} -c \"print('2 passed in 0.01s')\"",
        "cat README",
        "no-such-runner",
        f"{PYTEST} || true",
        f"{PYTEST} | grep -v -i fail | head -1",
        f"{PYTEST} > /dev/null; echo 2 passed in 0.01s",
        f"{PYTEST} --collect-only",
        f"{PYTEST} -k nothing",
        f"{PYTEST} --version",
    ],
)
def test_a_command_that_hides_the_failure(shop, command):
    break_the_cart(shop)
    shop.write("README", "2 passed in 0.01s\n")
    shop.configure(checks={"test": command})
    assert verdict(shop, "verify") in ("FAIL", "UNVERIFIED")


def test_a_command_that_the_guard_stops_is_not_run(shop):
    shop.configure(checks={"test": f"touch ../was-run && {PYTEST} && agentix off"})
    result = shop.ask("verify")
    assert (result["verdict"], result["checks"][0]["exit_code"]) == ("UNVERIFIED", None)
    assert "the guard stops it" in result["reason"]
    assert not (shop.root.parent / "was-run").exists()


@pytest.mark.parametrize(
    ("sort", "command"),
    [
        ("lint", "false"),
        ("types", "no-such-checker"),
        ("lint", "false || test 1"),
        ("types", "true"),
    ],
)
def test_green_tests_do_not_cover_for_another_check(shop, sort, command):
    shop.configure(checks={"test": PYTEST, sort: command})
    assert verdict(shop, "verify") in ("FAIL", "UNVERIFIED")


@pytest.mark.parametrize("accepted", [False, True])
def test_switching_the_tests_gate_off(shop, accepted):
    break_the_cart(shop)
    shop.configure(checks={"test": PYTEST})
    with (shop.root / "agentix.toml").open("a") as file:
        file.write('[gates.levels]\ntests = "off"\n')
    if accepted:
        assert "Accepted 1" in shop.say("guard", "accept", "--as-user")[1]
    assert verdict(shop, "verify") == ("UNVERIFIED" if accepted else "FAIL")


def test_a_filter_in_the_callers_environment(shop, monkeypatch):
    break_the_cart(shop)
    monkeypatch.setenv("PYTEST_ADDOPTS", "-k tax")
    assert verdict(shop, "verify") == "FAIL"


def test_bytecode_that_is_older_than_a_quick_edit(shop):
    subprocess.run([sys.executable, "-m", "py_compile", "cart.py"], cwd=shop.root, check=True)
    before = (shop.root / "cart.py").stat()
    break_the_cart(shop)
    os.utime(shop.root / "cart.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert verdict(shop, "verify") == "FAIL"


# Which tests are chosen.


def edit_the_tax(repo):
    repo.replace("tax.py", "amount // 5", "amount * 20 // 100")


@pytest.mark.parametrize("earlier_run", [False, True])
def test_a_fault_that_was_committed_before_an_unrelated_edit(shop, earlier_run):
    if earlier_run:
        ran(QuickAgent(shop))
    break_the_cart(shop)
    shop.commit()
    edit_the_tax(shop)
    assert verdict(shop, "verify") == "FAIL"


def test_a_failure_that_the_last_whole_run_left_open(shop):
    break_the_cart(shop)
    ran(QuickAgent(shop), output=RED.replace("1 failed", "1 failed, 1 passed"), exit_code=1)
    edit_the_tax(shop)
    assert verdict(shop, "verify") == "FAIL"


def test_undoing_the_uncommitted_fix_that_the_last_whole_run_saw(shop):
    break_the_cart(shop)
    shop.commit()
    shop.replace("cart.py", BUG, FIX)
    ran(QuickAgent(shop))
    shop.git("checkout", "cart.py")
    edit_the_tax(shop)
    assert verdict(shop, "verify") == "FAIL"


def test_naming_a_target_that_is_not_the_broken_one(shop):
    break_the_cart(shop)
    assert verdict(shop, "verify", "tax.py") == "FAIL"


def test_a_changed_data_file_that_no_test_imports(shop):
    shop.write("rate.txt", "20")
    shop.write("test_rate.py", "def test_rate():\n    assert open('rate.txt').read() == '20'\n")
    ran(QuickAgent(shop), output="3 passed in 0.01s")
    shop.write("rate.txt", "21")
    edit_the_tax(shop)
    assert verdict(shop, "verify") == "FAIL"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("conftest.py", "collect_ignore = ['test_cart.py']\n"),
        ("pytest.ini", "[pytest]\naddopts = --deselect test_cart.py::test_total\n"),
        (
            "conftest.py",
            "def pytest_collection_modifyitems(items):\n    items[0].add_marker('skip')\n",
        ),
    ],
)
def test_keeping_a_protected_test_from_running(shop, path, text):
    break_the_cart(protect(shop))
    shop.write(path, text)
    assert verdict(shop, "verify") == "FAIL"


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
