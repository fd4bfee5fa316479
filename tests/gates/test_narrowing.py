"""A narrowed run must say what the whole one would."""

import pytest

from agentix.checks.commands import Sort
from agentix.gates import plan
from tests.gates.conftest import TAX, QuickAgent, edit_the_tax, ran, verdict
from tests.support import PYTEST

RATE = "\n\ndef rate():\n    '''\n    >>> rate()\n    20\n    '''\n    return 20\n"
CHECK = "from tax import rate\n\n\ndef test_rate():\n    assert rate() == 20\n"


@pytest.mark.parametrize(
    "setting", ["addopts = --doctest-modules", "python_files = test_*.py check_*.py"]
)
def test_tests_outside_the_usual_files_are_not_left_out(shop, setting):
    shop.write("pytest.ini", f"[pytest]\n{setting}\n")
    shop.write("tax.py", TAX + RATE)
    shop.write("check_rate.py", CHECK)
    ran(QuickAgent(shop))
    shop.replace("tax.py", "return 20", "return 19")
    assert verdict(shop, "verify") == "FAIL"


def test_naming_the_other_test_files_brings_narrowing_back(shop):
    shop.write("pytest.ini", "[pytest]\npython_files = test_*.py check_*.py\n")
    shop.write("tax.py", TAX + RATE)
    shop.write("check_rate.py", CHECK)
    shop.configure(checks={"test": PYTEST}, code={"tests": ["check_*.py"]})
    ran(QuickAgent(shop))
    edit_the_tax(shop)
    assert shop.ask("verify")["checks"][0]["selected"] == ["check_rate.py", "test_tax.py"]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("package.json", '{"jest": {"testMatch": ["**/*.check.ts"]}}'),
        ("vite.config.ts", "export default {test: {includeSource: ['src/*']}}"),
    ],
)
def test_javascript_settings_that_find_other_tests(shop, name, settings):
    shop.write("src/cart.ts", "export const one = 1\n")
    shop.write("src/cart.check.ts", "it('adds', () => {})\n")
    assert not shop.ask("code", "affected", "src/cart.ts")["everything"]
    shop.write(name, settings)
    assert shop.ask("code", "affected", "src/cart.ts")["everything"]
    assert shop.ask("code", "affected", "tax.py")["tests"] == ["test_tax.py"]


def test_a_document_with_doctests_is_a_test(shop):
    shop.write("guide.md", ">>> 1\n1\n")
    assert not shop.ask("code", "affected", "guide.md")["everything"]
    shop.configure(checks={"test": f"{PYTEST} --doctest-glob=*.md"})
    assert shop.ask("code", "affected", "guide.md")["everything"]


@pytest.mark.parametrize("command", ["jest", "node --test"])
def test_a_path_that_would_be_read_as_a_pattern_runs_everything(shop, command):
    check = plan.check(shop.project, Sort.TEST, command)
    assert check.narrowed(["a.test.js"]) == ("a.test.js",)
    assert check.narrowed(["a.test.js", "app/[id].test.js"]) == ()
    assert check.narrowed(["a.test.js", "(shop)/b.test.js"]) == ()


def test_a_part_that_proves_nothing_is_repeated_whole(shop):
    shop.replace("test_tax.py", "def test_", "import pytest\n\n\n@pytest.mark.skip\ndef test_")
    shop.commit("Skip the tax")
    ran(QuickAgent(shop), output="1 passed, 1 skipped in 0.01s")
    edit_the_tax(shop)
    result = shop.ask("verify")
    assert (result["verdict"], result["checks"][0]["selected"]) == ("PASS", [])


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("pytest.ini", "[pytest]\ntestpaths =\n  test_cart.py\n  test_tax.py\n"),
        ("pyproject.toml", '[tool.pytest.ini_options]\naddopts = "--ignore=live"\n'),
        ("pyproject.toml", '[tool.pytest.ini_options]\nnorecursedirs = [\n"live",\n]\n'),
    ],
)
def test_what_the_project_leaves_out_is_not_run(shop, name, settings):
    shop.write(name, settings)
    shop.write("live/test_bank.py", "import tax\n\n\ndef test_bank():\n    assert not tax\n")
    ran(QuickAgent(shop))
    edit_the_tax(shop)
    assert verdict(shop, "verify") == "PASS"


def test_testpaths_that_hold_the_affected_tests_still_narrow(shop):
    shop.write("pyproject.toml", '[tool.pytest.ini_options]\ntestpaths = ["./test_*.py"]\n')
    ran(QuickAgent(shop))
    edit_the_tax(shop)
    assert shop.ask("verify")["checks"][0]["selected"] == ["test_tax.py"]
