import json

import pytest

from agentix.activity import Activity, Type
from agentix.checks import runners
from agentix.checks.commands import invocation
from agentix.checks.result import Verdict
from tests.support import FIXTURES, failing_run

OUTPUTS = FIXTURES / "runner-output"
ROWS = [
    row
    for row in map(json.loads, (OUTPUTS / "index.jsonl").read_text().splitlines())
    if row["file"].split("/")[0] in runners.RUNNERS and row["file"].endswith(".txt")
]


def read(command, output, exit_code=0, **_):
    return runners.read(
        Activity(
            "h", "s", "1", Type.COMMAND, 0, command=command, output=output, exit_code=exit_code
        )
    )


def recorded(name):
    [row] = [row for row in ROWS if row["file"] == name]
    return read(output=(OUTPUTS / name).read_text(), **row)


@pytest.mark.parametrize("row", ROWS, ids=[row["file"] for row in ROWS])
def test_recorded_output_gives_its_true_result_or_unknown(row):
    result = recorded(row["file"])
    truly_passed = row["passed"] and not (row["failed"] or row["errors"] or "died" in row["file"])
    assert (result.verdict is Verdict.PASS) == bool(truly_passed)
    for name in ("passed", "failed", "skipped"):
        assert getattr(result, name) in (row[name], None)
    if row["failing_tests"]:
        assert result.verdict is Verdict.FAIL
        assert [failure.test for failure in result.failures] == row["failing_tests"]


def test_runs_are_not_misread():
    assert read("pytest", "12 passed, 0 failed in 0.3s").verdict is Verdict.PASS
    assert read("pytest", "12 passed, 0 failed").verdict is Verdict.PASS
    assert read("pytest -q | tail -1", "1 failed in 0.04s", 0).verdict is Verdict.FAIL
    assert read("pytest test_empty.py | cat", "no tests ran in 0.01s").verdict is Verdict.UNVERIFIED
    assert read("pytest", "3 passed in 1s", 1).verdict is Verdict.UNVERIFIED
    assert (
        read("pytest a; pytest b", "1 failed in 0.1s\n2 passed in 0.1s").verdict is not Verdict.PASS
    )


def test_a_signature_does_not_depend_on_how_the_run_was_printed():
    styles = ("default", "q", "v", "qq", "color", "tb-short")
    assert (
        len({tuple(f.signature for f in recorded(f"pytest/fail-{s}.txt").failures) for s in styles})
        == 1
    )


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
    ],
)
def test_talk_of_a_check_is_not_one(command):
    assert invocation(command) is None
