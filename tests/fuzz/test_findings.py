"""Inputs that once broke a parser, and that the fuzz targets still run."""

import json
from itertools import islice

import pytest

from tests.fuzz.targets import TARGETS
from tests.support import FIXTURES

DEEP = "[" * 5000


def lines(*values):
    return "\n".join(map(json.dumps, values))


def tool(host, name, given, **fields):
    payload = {"session_id": "s", "hook_event_name": "PreToolUse", "tool_name": name}
    return lines(host, {**payload, "tool_input": given, **fields})


FINDINGS = [
    ("hook", tool("claude", "Read", {"file_path": "/etc/\ud800"})),
    ("hook", tool("claude", "mcp__fs__write", {"path": "/etc/\ud800\0"})),
    ("hook", tool("codex", "Bash", {"command": "ls"}, cwd="/\0")),
    ("hook", tool("cursor", "Shell", DEEP)),
    ("guard", "rm -rf ~" + "a" * 300),
    ("runner", 'go test\n{"Time":' + DEEP),
    ("runner", f"ruff check\n[\n{DEEP}"),
    ("runner", 'mypy\n{"file": 1, "line": 1, "message": "", "code": "", "severity": "error"}'),
    ("runner", "node --test\n  not ok 1 - a\n  error: 'test failed'"),
    ("transcripts", lines({}, {"projectHash": "a"})),
    ("transcripts", lines({"projectHash": "a", "messages": 1, "toolCalls": 1})),
    ("records", lines({"text": "a", "created_at": 10**400})),
    ("settings", "[queue]\ncapacity = 0x" + "f" * 5000),
]


def test_no_finding_comes_back(repo):
    for name, data in FINDINGS:
        TARGETS[name].run(repo, data.encode())
    assert repo.drain()["retry"] == 0


def test_each_target_takes_its_first_samples(repo):
    for name, target in TARGETS.items():
        samples = list(islice(target.samples(), 3))
        assert samples, name
        for sample in samples:
            target.run(repo, sample)
    assert repo.ask("status")["activities"]


@pytest.mark.parametrize("date", ["Monday", "12", "March 2026"])
def test_a_part_of_a_date_is_not_filled_in_from_today(repo, date):
    result = repo.ask("import", repo.write("a.jsonl", lines({"text": "A", "created_at": date})))
    assert "is not a date" in result["errors"][0]["error"]


def test_an_odd_path_does_not_end_an_import(repo):
    file = repo.write("a.jsonl", lines({"text": "A", "paths": ["/\0"]}, {"text": "B"}))
    assert repo.ask("import", file)["imported"] == 2


def test_a_captured_time_in_the_far_future_is_rejected(repo):
    assert repo.capture({"type": "stop", "at": "9999-01-01T00:00:00Z"})["rejected"] == 1


def test_a_transcripts_broken_line_is_counted(repo):
    transcript = (FIXTURES / "transcripts" / "codex.jsonl").read_text() + '{"type": '
    result = repo.ask("import", repo.write("chat.jsonl", transcript), "--dry-run")
    assert result["activities"]
    assert result["skipped"] == {"an unreadable line of a transcript": 1}
