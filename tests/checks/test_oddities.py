"""Real output of awkward suites: subtests, shared errors, timeouts, leaks, and crashes."""

# ruff: noqa: RUF001
from itertools import zip_longest

import pytest

from agentix.activity import Activity, Type
from agentix.checks import programs, runners
from tests.support import FIXTURES

NODE = ["child # 1", "throws", "slow"]
MOCHA = ["stands alone", "cart > names the buyer", "cart > with a discount > takes it off"]
MOCHA += ['orders > "before each" hook for "lists"']
PYTEST = [
    f"test_x.py::{name}"
    for name in ("test_p[a/b.py]", "test_p[x]y]", "test_xp", *["T::test_sub"] * 2, "test_td")
]
RUNS = [
    ("pytest-mixed", "pytest -q", "FAIL", PYTEST),
    ("pytest-line", "pytest -q --tb=line", "FAIL", PYTEST),
    ("pytest-flag", "pytest --nope", "ERROR", []),
    ("unittest-sub", "python -m unittest", "FAIL", ["test_x.T.test_sub"] * 2),
    ("jest-nested", "jest", "FAIL", [f"outer › inner › {n}" for n in ("deep", "throws", "n 2")]),
    ("vitest-shared", "vitest run", "FAIL", ["t/v.spec.mjs > g > one", "t/v.spec.mjs > g > two"]),
    ("vitest-unhandled", "vitest run", "FAIL", []),
    ("node-tap", "node --test", "FAIL", NODE),
    ("node-spec", "node --test", "FAIL", NODE),
    ("node-empty", "node --test", "UNVERIFIED", []),
    ("cargo-mixed", "cargo test", "FAIL", ["calm", "err", "src/lib.rs - one (line 1)"]),
    ("go-parallel", "go test -v ./...", "FAIL", ["TestA/s"]),
    ("go-plain", "go test ./...", "FAIL", ["TestA/s"]),
    ("ruff-syntax", "ruff check", "FAIL", ["bad.py"] * 2),
    ("mypy-syntax", "mypy bad.py", "FAIL", ["bad.py"] * 2),
    ("npm-missing", "npm run lint", "ERROR", []),
    ("mocha-mixed", "npm test", "FAIL", MOCHA),
    ("mocha-syntax", "npx mocha", "FAIL", ["/home/dev/shop/test/b.js"]),
    ("node-crash", "node app.js", "FAIL", ["node app.js"]),
]


def read(command, output, exit_code=1):
    run = Activity("h", "s", "1", Type.COMMAND, 0, command=command, exit_code=exit_code)
    return runners.read(run := run._replace(output=output)) or programs.read(run)


def recorded(name, command):
    output = (FIXTURES / "runner-oddities" / f"{name}.txt").read_text()
    return read(command, output, int(name != "node-empty"))


@pytest.mark.parametrize(("name", "command", "verdict", "tests"), RUNS, ids=[r[0] for r in RUNS])
def test_the_verdict_and_the_failing_names(name, command, verdict, tests):
    result = recorded(name, command)
    assert (result.verdict, [failure.test for failure in result.failures]) == (verdict, tests)
    assert all(failure.error for failure in result.failures)


@pytest.mark.parametrize("first", [0, 7, 11])
def test_two_styles_of_one_run_have_the_same_signatures(first):
    one, other = (recorded(*run[:2]).failures for run in RUNS[first : first + 2])
    assert [failure.signature for failure in one] == [failure.signature for failure in other]


@pytest.mark.parametrize(
    ("command", "output", "error"),
    [
        ("python a.py", '  File "a.py", line {}, in f\n    f()\nStopIteration', "StopIteration"),
        ("cargo run", "thread 'main' panicked at src/main.rs:{}:5:\nno cart", "no cart"),
        ("go run .", "panic: no cart\n\nmain.main()\n\t/shop/main.go:{} +0x1d", "panic: no cart"),
        (
            "java Shop",
            'Exception in thread "main" java.lang.Error: no\n\tat Shop.main(Shop.java:{})',
            "java.lang.Error: no",
        ),
    ],
)
def test_a_crash_keeps_its_signature_when_lines_move(command, output, error):
    [one], [moved] = (read(command, output.format(line)).failures for line in (3, 40))
    assert (one.error, one.signature) == (error, moved.signature)
    assert read(command, output.format(3), exit_code=0).verdict == "UNVERIFIED"


def test_mocha_names_its_tests_and_a_failed_hook_leaves_the_run_incomplete():
    result = recorded("mocha-mixed", "mocha")
    assert (result.passed, result.failed, result.skipped, result.complete) == (2, 4, 1, False)
    assert result.passing == ("cart > adds", "cart > with a discount > is slow")
    assert result.skipping == ("cart > with a discount > rounds",)
    assert (result.failures[1].place, result.failures[1].file) == ("cart.js:2", "test/cart.js")
    assert read("mocha -g none", "  0 passing (1ms)", 0).verdict == "UNVERIFIED"


def test_the_mixed_output_of_a_workspace_is_read_package_by_package():
    failing = (FIXTURES / "runner-oddities/mocha-mixed.txt").read_text().splitlines()
    lines = ["a test$ mocha", "b test$ mocha"]
    for line, other in zip_longest(failing, ["  ✔ counts", "  1 passing (2ms)"]):
        lines += [f"a test: {line}", *([f"b test: {other}"] if other else [])]
    result = read("pnpm -r test", "\n".join(lines))
    assert (result.passed, [failure.test for failure in result.failures]) == (3, MOCHA)


def test_the_end_of_a_report_shows_that_node_failed():
    lines = (FIXTURES / "runner-output/node-test/fail-spec.txt").read_text().splitlines()
    result = read("node --test a.js | tail -6", "\n".join(lines[-6:]), exit_code=0)
    assert (result.verdict, result.failed, result.scope.targets) == ("FAIL", None, ("a.js",))


def test_agentix_run_is_a_check_unless_it_recorded_itself():
    assert read("agentix run -- pytest -q", "1 passed in 0.1s", 0).trusted
    assert read("agentix verify", "1 failed in 0.1s").verdict == "FAIL"
    run = Activity("h", "s", "1", Type.COMMAND, 0, command="agentix run -- pytest", exit_code=0)
    assert (
        runners.read(run._replace(output="1 passed in 0.1s\n[agentix compacted 9 lines]")) is None
    )
    assert runners.read(run._replace(command="agentix verify", output="PASS")) is None


@pytest.mark.parametrize(
    "totals", ["3 passed", "=== 3 passed ===", "3 passed, 1 warning", "3 passed in 0.1 seconds"]
)
def test_totals_count_in_their_plainer_forms(totals):
    result = read("pytest", totals, exit_code=0)
    assert (result.verdict, result.passed) == ("PASS", 3)


@pytest.mark.parametrize(
    ("output", "error"),
    [
        ("t.py::test_a FAILED  [ 50%]\nt.py::test_b PASSED  [100%]", ""),
        ("t.py::test_a FAILED  [100%]\nE       assert 35 == 25", "assert 35 == 25"),
        ("E       KeyError: 'x'\nFAILED t.py::test_a", "KeyError: 'x'"),
        ("E        +  where 35 = total()\nFAILED t.py::test_a", ""),
        ("E       assert 35 == 25\nFAILED t.py::test_a", ""),
    ],
)
def test_a_filtered_pytest_run_tells_what_is_left_of_its_failure(output, error):
    [failure] = read("pytest -v", f"{output}\n1 failed in 0.1s").failures
    assert (failure.test, failure.error, failure.cut) == ("t.py::test_a", error, not error)
