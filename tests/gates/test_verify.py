"""`verify` and `gate` as they are meant to be used."""

import json
import shutil
import subprocess
import sys

import junitparser
import pytest

from agentix.checks.commands import Sort
from agentix.gates import plan
from agentix.mcp.server import Toolbox
from tests.gates.conftest import TOKEN, QuickAgent, commit, ran, states
from tests.mcp.client import call
from tests.support import BUG, FIX, PYTEST, failing_run, require


def selected(result):
    assert result["verdict"] == "PASS", result
    return result["checks"][0]["selected"]


def test_a_pass_is_stored_as_a_receipt_for_this_subject(shop):
    result = shop.ask("verify")
    assert (result["verdict"], result.code) == ("PASS", 0)
    stored = shop.store.value("SELECT content FROM evidence WHERE id = ?", result["id"])
    assert json.loads(stored)["subject"] == result["subject"]
    [entry] = shop.ask("ledger", "--gate", "verify")["items"]
    assert (entry["evidence"], entry["source"]) == (result["id"], "measured")
    assert shop.ask("gate")["verdict"] == "PASS"
    assert shop.git("status", "--porcelain") == ""


def test_the_command_is_learned_without_the_report_of_one_run(shop):
    shop.configure(checks={"test": "pytest -q"})
    shop.ask("verify")
    shop.ask("queue", "drain")
    [learned] = shop.ask("memory", "list", "--kind", "command")["items"]
    assert learned["title"] == "Test with `pytest -q`"


def test_stale_evidence(shop):
    shop.replace("cart.py", FIX, f"({FIX})")
    agent = QuickAgent(shop)
    agent.test()
    assert commit(shop) == (0, "")
    assert shop.ask("gate", "tests")["verdict"] == "PASS"

    agent.edit("cart.py", FIX, BUG)
    assert shop.ask("gate", "tests")["verdict"] == "UNVERIFIED"

    ran(agent, output=failing_run()["output"], exit_code=1)
    edit = agent.call("Edit", file_path=str(shop.root / "tax.py"), old_string="5", new_string="4")
    assert "permissionDecision" not in json.dumps(agent.answer("PreToolUse", **edit))


def test_only_what_changed_since_the_last_whole_run_is_run(shop):
    assert selected(shop.ask("verify")) == []
    shop.replace("tax.py", "5", "5 + 0")
    assert selected(shop.ask("verify")) == ["test_tax.py"]
    assert commit(shop)[0] == 0
    assert shop.ask("gate", "tests")["verdict"] == "PASS"
    shop.write("pytest.ini", "[pytest]\n")
    assert selected(shop.ask("verify")) == []


def test_an_agents_narrow_run_is_enough_where_it_covers_the_change(shop):
    agent = QuickAgent(shop)
    ran(agent)
    agent.edit("tax.py", "5", "5 + 0")
    ran(agent, "pytest test_tax.py", "1 passed in 0.01s")
    assert shop.ask("gate", "tests")["verdict"] == "PASS"


def test_a_target_or_a_reference_sets_the_scope(shop):
    assert selected(shop.ask("verify", "tax.py::tax")) == ["test_tax.py"]
    assert selected(shop.ask("verify", "--since", "HEAD~1")) == ["test_cart.py"]
    assert shop.ask("gate", "tests")["verdict"] == "UNVERIFIED"
    for wrong in (["nothing.py"], ["tax.py::nothing"], ["--since", "nowhere"], ["--since=--all"]):
        assert shop.ask("verify", *wrong).code == 2, wrong
    assert shop.ask("gate", "nothing").code == 2


def test_a_recording_narrows_the_run_to_the_changed_function(shop):
    shop.write("test_count.py", "from cart import count\n\ndef test_it():\n    assert count([1])\n")
    assert commit(shop)[0] == 0
    assert shop.ask("verify", "--record")["notes"] == ["Test files recorded: 3."]
    shop.replace("cart.py", "len(prices)", "len(list(prices))")
    assert selected(shop.ask("verify")) == ["test_count.py"]


def test_recording_a_command_that_sets_its_own_path(shop):
    shop.configure(checks={"test": f"PYTHONPATH=. {PYTEST}"})
    result = shop.ask("verify", "--record")
    assert (result["verdict"], result["notes"]) == ("PASS", ["Test files recorded: 2."])
    shop.ask("queue", "drain")
    assert shop.ask("gate", "tests")["verdict"] == "PASS"


def test_detected_checks_each_fail_on_a_planted_fault(shop):
    require(shutil.which("ruff") and shutil.which("mypy"), "ruff and mypy are not installed")
    shop.configure()
    shop.write("pyproject.toml", '[tool.ruff]\n[tool.mypy]\nfiles = ["odd.py"]\n')
    shop.write("odd.py", "import os\n\nnumber: int = 'one'\n")
    shop.replace("cart.py", FIX, BUG)
    result = shop.ask("verify")
    places = {
        name: [(each["path"], each["line"]) for each in state["findings"]]
        for name, state in states(result).items()
        if state["verdict"] == "FAIL"
    }
    assert places == {
        "tests": [("test_cart.py", 5)],
        "types": [("odd.py", 3)],
        "lint": [("odd.py", 1)],
    }


def test_a_node_project(make_repo):
    require(shutil.which("npm"), "npm is not installed")
    repo = make_repo().init()
    repo.write("package.json", '{"scripts": {"test": "node --test"}}')
    for name in "ab":
        repo.write(f"{name}.js", "exports.n = 1\n")
        body = f"() => require('node:assert').ok(require('./{name}').n)"
        repo.write(
            f"{name}.test.js", f"const test = require('node:test')\ntest('{name}', {body})\n"
        )
    repo.commit()
    assert selected(repo.ask("verify")) == []
    repo.write("a.js", "exports.n = 2\n")
    assert selected(repo.ask("verify")) == ["a.test.js"]
    assert repo.ask("contracts", "show", "a.test.js::a")["passes"] == 2


def test_a_django_project(make_repo):
    repo = make_repo().init()
    subprocess.run([sys.executable, "-m", "django", "startproject", "shop", repo.root], check=True)
    repo.write("shop/tax.py", "RATE = 5\n")
    case = "class Tax(TestCase):\n    def test_rate(self):\n        self.assertEqual(RATE, 5)\n"
    repo.write("shop/tests.py", f"from django.test import TestCase\nfrom .tax import RATE\n{case}")
    repo.commit()
    assert selected(repo.ask("verify")) == []
    repo.write("shop/tax.py", "RATE = 4\n")
    [finding] = states(repo.ask("verify"))["tests"]["findings"]
    assert (finding["path"], finding["line"]) == ("shop/tests.py", 5)


def test_a_script_is_read_by_its_output(shop):
    shop.write("ci", f"{PYTEST}\n")
    shop.configure(checks={"test": "sh ci", "lint": "git diff --check"})
    assert shop.ask("verify")["verdict"] == "PASS"
    shop.write("ci", "echo the database is down; exit 4\n")
    code, said = shop.say("verify")
    assert (code, "the database is down" in said) == (1, True)


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("pytest -x tests/", "pytest -x tests/test_a.py"),
        ("python -m unittest", "python -m unittest -v tests/test_a.py other/test_b.py"),
        ("python -m unittest discover -s tests", "python -m unittest discover -s tests -v"),
        ("cd tests && pytest", "cd tests && pytest test_a.py"),
        ("cd tests && cd .. && pytest", "cd tests && cd .. && pytest"),
        ("env -C tests pytest", "env -C tests pytest test_a.py"),
        ("python manage.py test", "python manage.py test --verbosity=2"),
        ("make test", "make test"),
    ],
)
def test_which_commands_can_be_narrowed(repo, command, line):
    repo.write("tests/test_a.py", "")
    check = plan.check(repo.project, Sort.TEST, command)
    assert check.line(check.narrowed(["tests/test_a.py", "other/test_b.py", "a.test.js"])) == line


def test_reports_for_ci(shop, tmp_path):
    shop.write("client.py", f"TOKEN = '{TOKEN}'\nOWNER = 'maria.lopez@gmail.com'\n")
    assert commit(shop, agent=False, AGENTIX_SKIP_GATES="1")[0] == 0
    xml, sarif = tmp_path / "out/report.xml", tmp_path / "out/report.sarif"
    result = shop.ask("verify", "--since", "HEAD~1", "--junit", xml, "--sarif", sarif)
    assert (result["verdict"], result.code) == ("FAIL", 1)

    [suite] = junitparser.JUnitXml.fromfile(str(xml))
    assert [case.name for case in suite if case.is_failure] == ["secrets", "verify"]
    [run] = json.loads(sarif.read_text())["runs"]
    secret, personal, _ = run["results"]
    assert (secret["ruleId"], secret["level"], personal["level"]) == ("secrets", "error", "warning")
    assert personal["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "client.py"},
        "region": {"startLine": 2},
    }
    assert TOKEN not in xml.read_text() + sarif.read_text() + json.dumps(result)
    assert TOKEN.encode() not in shop.state_bytes()


def test_a_secret_in_a_tests_output_is_kept_nowhere(shop):
    shop.write("test_leak.py", f"def test_it():\n    assert 'ghp_' + {TOKEN[4:]!r} == ''\n")
    code, said = shop.say("verify")
    assert (code, "test_leak.py" in said, TOKEN in said) == (1, True, False)
    assert TOKEN.encode() not in shop.state_bytes()


def test_over_mcp(shop):
    tools = Toolbox(str(shop.root))
    assert call(tools, "verify")["verdict"] == "PASS"
    shop.replace("cart.py", FIX, BUG)
    answer = call(tools, "verify", target="cart.py")
    assert answer["verdict"] == "FAIL"
    assert "test_total" in answer["problems"][0]
    assert call(tools, "verify", target="../elsewhere")["status"] == "REFUSED"
