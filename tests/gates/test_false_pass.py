"""Ways to a false PASS from `verify`. Each starts from a shop in which the honest way passes."""

import os
import shlex
import subprocess
import sys

import psutil
import pytest

from tests.gates.conftest import (
    QuickAgent,
    break_the_cart,
    edit_the_tax,
    protect,
    ran,
    verdict,
)
from tests.support import BUG, FIX, PYTEST, failing_run, wait_for

PYTHON = shlex.quote(sys.executable)
RED = failing_run()["output"]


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


def test_a_mocha_run_that_leaves_tests_out(make_repo):
    repo = make_repo().init()
    repo.configure(checks={"test": "mocha test/unit"})
    repo.write("test/unit/a.js", "it('adds', () => {})\n")
    agent = QuickAgent(repo)
    ran(agent, "npx mocha", "  1 passing (2ms)")
    assert verdict(repo) == "UNVERIFIED"
    ran(agent, "npx mocha test/unit", "  2 passing (2ms)")
    assert verdict(repo) == "PASS"
    repo.write("test/unit/b.js", "describe('b', () => { it.only('counts', () => {}) })\n")
    ran(agent, "npx mocha test/unit", "  1 passing (2ms)")
    assert verdict(repo) == "UNVERIFIED"
