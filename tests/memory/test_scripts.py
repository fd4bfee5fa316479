"""Failures that end in a run of the project's test script."""

import pytest

from agentix.activity import Activity, Type
from agentix.checks import runners
from tests.support import BUG, FIX, FIXTURES, PYTEST, edit, failing_run, passing_run

VITEST = FIXTURES / "runner-output" / "vitest"


def outcome(repo):
    """How many cures there are, and whether the handoff has something failing."""
    repo.drain()
    return len(repo.nodes("cure")), bool(repo.ask("resume")["items"][0]["failing"])


def test_a_file_fails_and_then_the_suite_passes_through_make(repo):
    repo.write("Makefile", f"test:\n\t{PYTEST}\n")
    agent = repo.agent()
    agent.test("test_cart.py")
    agent.edit("cart.py", BUG, FIX)
    agent.shell("make test")
    assert outcome(repo) == (1, False)

    repo.replace("cart.py", "discount=0", "discount=1")
    assert repo.nodes("cure")[0]["state"] == "suspect"
    agent.shell("make test")
    repo.drain()
    assert repo.nodes("cure")[0]["state"] == "validated"


@pytest.mark.parametrize("first", ["npx vitest run cart.test.js", "npm test -- cart.test.js"])
def test_a_file_fails_and_then_the_suite_passes_through_npm(repo, first):
    failed = failing_run(command=first) | {"output": (VITEST / "fail-default.txt").read_text()}
    passed = passing_run("npm test") | {"output": (VITEST / "pass-npm-test.txt").read_text()}
    repo.capture(failed, edit(), passed)
    assert outcome(repo) == (1, False)


@pytest.mark.parametrize(
    ("first", "then", "cured"),
    [
        ("pytest test_cart.py", "npm run test -- --silent", True),
        ("pytest test_cart.py", "./scripts/test.sh", True),
        ("npm test", "npm test -- test_cart.py", True),
        ("pytest test_cart.py", "npm test -- test_tax.py", False),
        ("pytest test_cart.py", "npm test -- -k tax", False),
        ("pytest test_cart.py", "make test ONLY=tax", False),
        ("pytest test_cart.py", "make test-unit", False),
        ("pytest test_cart.py", "make -C api test", False),
        ("pytest test_cart.py", "cd api && make test", False),
        ("npm run test:e2e", "npm test", False),
    ],
)
def test_a_script_ends_only_the_failures_that_it_was_asked_for(repo, first, then, cured):
    repo.capture(failing_run(command=first), edit(), passing_run(then))
    assert outcome(repo) == (cured, not cured)


def test_a_script_with_fewer_tests_than_the_failing_run_is_not_the_whole_suite(repo):
    failed = failing_run(command="pytest test_cart.py")
    failed["output"] = failed["output"].replace("1 failed", "1 failed, 4 passed")
    repo.capture(failed, edit(), passing_run("make test"))
    assert outcome(repo) == (0, True)


def test_what_gates_ask_takes_no_script_for_the_whole_suite():
    failed, passed = (
        runners.read(Activity("h", "s", "1", at=0, **run | {"type": Type.COMMAND}))
        for run in (failing_run(command="pytest test_cart.py"), passing_run("make test"))
    )
    assert passed.trusted
    assert not passed.clears(failed.failures[0], failed)
