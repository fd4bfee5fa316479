# ruff: noqa: RUF001
import json

import pytest

from agentix.activity import Activity, Type
from agentix.checks import junit, runners
from agentix.checks.commands import Sort, invocation
from agentix.checks.result import Doubt, Verdict, dumps, loads
from tests.support import FIXTURES, failing_run

OUTPUTS = FIXTURES / "runner-output"
ROWS = list(map(json.loads, (OUTPUTS / "index.jsonl").read_text().splitlines()))
TEXTS = [row for row in ROWS if row["file"].endswith(".txt")]
REPORTS = [row for row in ROWS if row not in TEXTS]
# These passed, and print nothing that shows it.
UNPROVEN = ("pytest/died-exit-0.txt", "maven/pass-q.txt")


def read(command, output, exit_code=0, **_):
    return runners.read(
        Activity(
            "h", "s", "1", Type.COMMAND, 0, command=command, output=output, exit_code=exit_code
        )
    )


def recorded(name):
    [row] = [row for row in ROWS if row["file"] == name]
    return read(output=(OUTPUTS / name).read_text(), **row)


def truly_passed(row):
    if row["file"].startswith(("tsc", "mypy", "ruff")):
        return not row["errors"]
    return bool(row["passed"]) and not (row["failed"] or row["errors"])


@pytest.mark.parametrize("row", TEXTS, ids=[row["file"] for row in TEXTS])
def test_recorded_output_gives_its_true_result_or_unknown(row):
    result = recorded(row["file"])
    assert (result.verdict is Verdict.PASS) == (truly_passed(row) and row["file"] not in UNPROVEN)
    for name in ("passed", "failed", "skipped", "errors"):
        if "usage-error" not in row["file"]:
            assert getattr(result, name) in (row[name], None)
    if row["failing_tests"]:
        assert sorted(f.test for f in result.failures) == sorted(row["failing_tests"])
    if (row["failed"] or row["errors"]) and row["file"] not in (
        "pytest/usage-error.txt",
        "ruff/fail-junit.txt",
    ):
        assert result.verdict is Verdict.FAIL
        assert len(result.failures) == row["failed"] + row["errors"]
        assert "tail" in row["file"] or all(f.error and f.place for f in result.failures)
    assert loads(dumps(result)) == result


@pytest.mark.parametrize("row", TEXTS, ids=[row["file"] for row in TEXTS])
def test_output_is_recognised_without_its_command(row):
    output, direct = (OUTPUTS / row["file"]).read_text(), recorded(row["file"])
    for result in (runners.read_output(output), read("make test", output, row["exit_code"])):
        if direct.failures and row["file"] != "ruff/fail-json.txt":
            assert (result.runner, result.failures) == (direct.runner, direct.failures)
        elif direct.passed and direct.verdict is Verdict.PASS:
            assert (result.verdict, result.passed) == (Verdict.PASS, direct.passed)
        elif not truly_passed(row):
            assert result is None or result.verdict is not Verdict.PASS


@pytest.mark.parametrize("row", REPORTS, ids=[row["file"] for row in REPORTS])
def test_junit_reports(row):
    result = junit.read((OUTPUTS / row["file"]).read_bytes())
    assert (result.verdict is Verdict.PASS) == truly_passed(row)
    if not row["file"].startswith(("mypy", "ruff")):
        assert (result.passed, result.failed) == (row["passed"], row["failed"])
        assert (len(result.passing), result.errors) == (row["passed"], row["errors"])
    assert junit.read((OUTPUTS / row["file"]).read_bytes()[:-20]) is None


@pytest.mark.parametrize("row", TEXTS, ids=[row["file"] for row in TEXTS])
def test_no_head_or_tail_of_a_failing_run_is_a_pass(row):
    lines = (OUTPUTS / row["file"]).read_text().splitlines(keepends=True)
    for count in range(1, min(len(lines), 40)) if row["failed"] or row["errors"] else ():
        for tool, kept in (("head", lines[:count]), ("tail", lines[-count:])):
            result = read(f"{row['command']} 2>&1 | {tool} -{count}", "".join(kept))
            assert result.verdict is not Verdict.PASS, (tool, count)


@pytest.mark.parametrize(
    ("name", "passing", "skipped"),
    [
        ("pytest/fail-v", "tests/test_cart.py::test_empty", "tests/test_cart.py::test_tax"),
        (
            "unittest/fail-v",
            "tests.test_cart.CartTest.test_empty",
            "tests.test_cart.CartTest.test_tax",
        ),
        ("jest/fail-verbose", "total › adds one item", "total › adds tax"),
        (
            "vitest/fail-verbose",
            "test/cart.test.js > total > adds one item",
            "test/cart.test.js > total > adds tax",
        ),
        ("node-test/fail-default", "adds one item", "adds tax"),
        ("node-test/fail-spec", "adds one item", "adds tax"),
        ("cargo/fail-default", "tests::single", "tests::tax"),
        ("go/fail-json", "TestDiscount/none", "TestTax"),
    ],
)
def test_passing_and_skipped_tests_are_named(name, passing, skipped):
    result = recorded(f"{name}.txt")
    assert passing in result.passing
    assert (len(result.passing), result.skipping) == (result.passed, (skipped,))


@pytest.mark.parametrize(
    ("command", "doubts"),
    [
        ("cd api && A=1 uv run pytest -q 2>&1", []),
        ("set -o pipefail; pytest | tee /tmp/log", []),
        ("pytest && echo done", []),
        ("pytest 2>&1 | tail -5", [Doubt.HIDDEN_EXIT, Doubt.CUT_OUTPUT]),
        ("pytest > /tmp/log 2>&1; tail -3 /tmp/log", [Doubt.HIDDEN_EXIT, Doubt.CUT_OUTPUT]),
        ("pytest || true", [Doubt.HIDDEN_EXIT]),
        ("pytest; echo $?", [Doubt.HIDDEN_EXIT]),
        ("sed -i s/a/b/ x.py && pytest", [Doubt.EDITED_BEFORE]),
        ("cat > x.py <<'EOF'\nit's; echo 1 passed\nEOF\npytest", [Doubt.EDITED_BEFORE]),
        ("pytest && sed -i s/a/b/ x.py", [Doubt.EDITED_AFTER]),
    ],
)
def test_a_pass_says_what_stands_between_it_and_the_reader(command, doubts):
    result = read(command, "3 passed in 0.1s")
    assert (result.verdict, list(result.doubts)) == (Verdict.PASS, doubts)
    assert result.trusted == (not doubts)


@pytest.mark.parametrize(
    "command",
    [
        "pytest >/dev/null; echo '3 passed in 0.1s'",
        "pytest --co -q && echo 3 passed in 0.1s",
        "true || pytest; python fake.py",
        "pytest &>/dev/null; cat old.log",
        "pytest | sed s/failed/passed/",
        "pytest | grep -o '3 passed.*'",
        "pytest | tail -1 old.log",
        "bash -c 'pytest > log; printf \"3 passed in 0.1s\"'",
    ],
)
def test_a_summary_that_may_be_faked_is_no_pass(command):
    result = read(command, "3 passed in 0.1s")
    assert (result.verdict, result.complete) == (Verdict.UNVERIFIED, False)


def test_each_check_of_a_command_has_its_result():
    output = "All checks passed!\n" + failing_run()["output"]
    run = Activity("h", "s", "1", Type.COMMAND, 0, exit_code=1, output=output)
    for command in ("ruff check . && pytest", "make check"):
        results = runners.read_all(run._replace(command=command))
        assert {r.sort: r.verdict for r in results} == {Sort.LINT: "PASS", Sort.TEST: "FAIL"}
        assert read(command, output, 1).runner == "pytest"


def test_runs_are_not_misread():
    assert read("pytest", "12 passed, 0 failed in 0.3s").verdict is Verdict.PASS
    assert read("pytest", "12 passed, 0 failed").verdict is Verdict.PASS
    assert read("pytest -q | tail -1", "1 failed in 0.04s", 0).verdict is Verdict.FAIL
    assert read("pytest test_empty.py | cat", "no tests ran in 0.01s").verdict is Verdict.UNVERIFIED
    assert read("pytest", "3 passed in 1s", 1).verdict is Verdict.UNVERIFIED
    assert (
        read("pytest a; pytest b", "1 failed in 0.1s\n2 passed in 0.1s").verdict is not Verdict.PASS
    )


@pytest.mark.parametrize(
    ("runner", "styles"),
    [
        ("pytest", "default q v qq color tb-short"),
        ("jest", "default verbose color npm-test"),
        ("vitest", "default verbose no-color"),
        ("node-test", "default spec"),
        ("cargo", "default q"),
        ("go", "default v json"),
        ("maven", "default q"),
        ("tsc", "default pretty"),
        ("mypy", "default pretty json"),
        ("ruff", "default concise json"),
    ],
)
def test_a_signature_does_not_depend_on_how_the_run_was_printed(runner, styles):
    runs = [recorded(f"{runner}/fail-{style}.txt") for style in styles.split()]
    assert len({frozenset(failure.signature for failure in run.failures) for run in runs}) == 1


def test_a_signature_ignores_what_varies_and_tells_bugs_apart():
    def signature(error):
        return read(**failing_run(error=error)).failures[0].signature

    assert signature("<A at 0x7f962d8dd090> in /tmp/a1/x") == signature(
        "<A at 0x7f93b4ffc650> in /tmp/b2/x"
    )
    assert signature("assert 35 == 25") != signature("assert 30 == 25")


@pytest.mark.parametrize(
    "command",
    [
        "pytest",
        "cd api && .venv/bin/pytest -x 2>&1 | tail",
        "A=1 uv run python3 -m pytest",
        "timeout 60 python -m unittest",
        "make test",
        "npm test",
        "pnpm run test:unit",
        "yarn jest -t x",
        "npx tsc --noEmit",
        "npm run type-check",
        "cargo +nightly test",
        "./mvnw -q clean verify",
        "bash -lc 'go test ./...'",
        "python manage.py test",
        "./scripts/run-tests.sh",
    ],
)
def test_a_check_is_recognised(command):
    assert invocation(command)


@pytest.mark.parametrize(
    "command",
    [
        "cat pytest.log",
        "grep -r pytest .",
        "pip install pytest",
        "uv add pytest",
        "git commit -m 'run pytest; ok'",
        "make",
        "npm install -D jest",
        "npm i test-utils",
        "pytest --version",
        "ruff format .",
        "node build.js",
        "go run ./test",
        "python tool.py pytest",
        "cat <<EOF\npytest\nEOF",
        "ls # then; pytest",
    ],
)
def test_talk_of_a_check_is_not_one(command):
    assert invocation(command) is None
