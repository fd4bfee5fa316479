import json
import re
import subprocess

import pytest

from agentix.checks.runners import read_output
from agentix.recall.shapes import shrink
from tests.recall.outputs import ERROR, service_log
from tests.support import FIXTURES, ROOT

RUNS = FIXTURES / "runner-output"


def test_a_log_keeps_its_one_error_with_context_and_true_counts():
    log = service_log()
    shape, short = shrink(log)
    lines = log.splitlines()
    assert (shape, len(short) < 0.01 * len(log)) == ("log", True)
    assert ERROR in short
    for number in range(13_335, 13_340):
        assert f"\n{number}: {lines[number - 1]}" in short
    assert f"[{log.count(' GET '):,} like this" in short


def test_a_log_keeps_a_stack_trace_and_an_error_that_differs_only_in_a_number():
    flood = "10:00:01 ERROR upstream answered 502\n" * 200
    trace = (
        "Traceback (most recent call last):\n" + '  File "a.py", line 1\n' * 60 + "KeyError: 'x'\n"
    )
    short = shrink(f"{flood}10:00:02 ERROR upstream answered 418\n{flood}{trace}{flood}").text
    assert "418" in short
    assert "KeyError: 'x'" in short


def test_a_log_in_json_lines_is_a_log():
    entries = [{"level": "info", "message": f"served {number}"} for number in range(500)]
    entries[300] = {"level": "error", "message": "disk full"}
    shape, short = shrink("\n".join(map(json.dumps, entries)))
    assert (shape, "disk full" in short) == ("log", True)


def test_json_is_a_labelled_sample_with_true_counts_and_the_odd_item():
    jobs = [{"id": number, "status": "done"} for number in range(1000)]
    jobs[777]["status"] = "failed"
    text = f'{{"price": 0.10000000000000000001, "jobs": {json.dumps(jobs, indent=1)}}}'
    shape, short = shrink(text)
    *sample, label = json.loads(short.partition("\n")[2])["jobs"]
    assert (shape, [job["id"] for job in sample]) == ("json", [0, 1, 2, 777])
    assert label == "… sample of 1000 items, at indexes 0, 1, 2, 777; status: 999 done, 1 failed"
    assert "0.10000000000000000001" in short


@pytest.mark.parametrize("options", ["-rn", "-r", "-rnC2"])
def test_search_results_keep_every_path(options):
    def grep(flags):
        command = ["grep", flags, "--include=*.py", "return", "agentix"]
        return subprocess.check_output(command, cwd=ROOT, text=True)

    shape, short = shrink(grep(options))
    counts = dict(line.split(":") for line in grep("-rc").split() if not line.endswith(":0"))
    assert (shape, dict(re.findall(r"(?m)^(\S+) \((\d+)\)$", short))) == ("search", counts)


def test_a_document_keeps_headings_first_sentences_and_warnings():
    filler = "The rest of this part goes into much more detail than most need. " * 12
    text = "".join(
        f"## Part {n}\n\nPart {n} is about bolts. {filler}\n\n```sh\n# no heading\n```\n\n"
        for n in range(6)
    )
    shape, short = shrink(text + f"{filler}You must never delete the ledger.\n")
    assert shape == "document"
    assert "\n9: ## Part 1\n  Part 1 is about bolts.\n" in short
    assert "You must never delete the ledger." in short
    assert "no heading" not in short


def test_all_our_source_passes_whole_even_without_its_name_or_its_start():
    for path in [*ROOT.glob("agentix/**/*.py"), *ROOT.glob("tests/**/*.py")]:
        text = path.read_text()
        assert shrink(text).text is None, path
        assert shrink(text.split("\n", 25)[-1]).text is None, path


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"{n},2027-01-02 10:00:{n % 60:02},bolt,{n * 7}\n" for n in range(500)),
        "".join(f"src/part_{n}.py\n" for n in range(500)),
        "[" * 100_000,
        '{"cut": [' + "1, " * 2000,
        "word " * 200_000,
        service_log(10),
    ],
    ids=["table", "paths", "deep", "broken JSON", "one line", "short"],
)
def test_what_is_unrecognised_or_small_passes_whole(text):
    assert shrink(text).text is None


def test_every_recorded_runners_failures_are_named():
    shrunk = 0
    for path in RUNS.glob("*/fail*.txt"):
        text = "starting\n" * 1000 + path.read_text()
        shape, short = shrink(text)
        if shape == "test_run":
            shrunk += 1
            assert all(failure.test in short for failure in read_output(text).failures), path
    assert shrunk > 35


def test_lines_that_end_in_a_bare_carriage_return_pass_whole():
    matches = [f"src/m{number % 4}.py:{number}:total = {number}" for number in range(200)]
    assert [shrink(end.join(matches)).text is None for end in "\r\n"] == [True, False]
