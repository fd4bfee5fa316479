"""Each parser of ours as a function of a repository and any bytes, with samples to start from.

A target returns quietly for input that it reads or refuses with a message. Any other exception is
a finding. Shell commands are judged and never run.
"""

import io
import json
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from agentix import hosts, trouble
from agentix.activity import Activity, Origin, Type
from agentix.capture import lines
from agentix.checks import programs, result, runners
from agentix.errors import BadInput
from agentix.gates.guard.judging import judge_command
from agentix.hosts.contract import Stamp
from agentix.importers import importing
from agentix.privacy import hazards
from agentix.privacy.redactor import DROPPED
from agentix.recall import layers, shapes
from agentix.respond import request
from agentix.settings.validation import validate
from tests.guard.corpus import labelled
from tests.recall import outputs
from tests.support import FIXTURES, ROOT, edit, failing_run, passing_run

TOKEN = "ghp_" + "a1B2" * 9
_RECORDED_AS = {"claude-code": "claude", "gemini-cli": "gemini"}


class Target(NamedTuple):
    run: Callable
    samples: Callable
    json_lines: bool = False  # Then most changes keep each line valid JSON.


def hook(repo, data):
    """A line that names the host, then its payload."""
    name, _, body = data.partition(b"\n")
    host = _text(name).strip('"')
    given = request.Request(host, Stamp(1.7e9, "nonce"), str(repo.root), {}, body)
    with suppress(BadInput):
        request.answer(repo.workspace, given, request.payload_of(given))
    _no_trouble(repo)


def _hook_samples():
    for file in sorted(FIXTURES.glob("payloads/*/*.jsonl")):
        host = _RECORDED_AS.get(file.parent.name, file.parent.name)
        rows = [json.loads(line) for line in file.read_text().splitlines() if len(line) < 4000]
        for row in rows:
            # Cursor and Copilot have no recordings, and read much of what Claude Code sends.
            for name in (host, *hosts.OWN_HOOKS) if host == "claude" else (host,):
                yield _lines(name, row)


def capture(repo, data):
    lines.capture(repo.workspace, io.BytesIO(data), Origin.CAPTURE)


def _capture_samples():
    said = {"type": "prompt", "text": "Always use tabs", "at": "2027-01-02T10:00:00Z", "cwd": "src"}
    events = (said, failing_run(), edit(), passing_run(), {"type": "read", "path": "cart.py"})
    rows = [{"host": "h", "session": "s", "id": n, **event} for n, event in enumerate(events)]
    return [_lines(*rows), *map(_lines, rows)]


def runner(_, data):
    """A command line, then its output."""
    command, _, output = _text(data).partition("\n")
    for code in (0, 1):
        ran = Activity("", "", "", Type.COMMAND, 0, command=command, output=output, exit_code=code)
        for read in filter(None, [*runners.read_all(ran), programs.read(ran)]):
            assert result.loads(result.dumps(read)).verdict is read.verdict
            assert not (read.verdict is result.Verdict.PASS and (read.failed or read.errors))
    runners.read_output(output)


def _runner_samples():
    folder = FIXTURES / "runner-output"
    for row in map(json.loads, (folder / "index.jsonl").read_text().splitlines()):
        yield f"{row['command']}\n".encode() + (folder / row["file"]).read_bytes()
    for path in sorted((FIXTURES / "runner-oddities").iterdir()):
        yield b"npm test\n" + path.read_bytes()


def guard(repo, data):
    judge_command(repo.workspace, _text(data))
    _no_trouble(repo)


def _guard_samples():
    names = ("commands.jsonl", "first.jsonl", "second.jsonl")
    return [command.encode() for name in names for command, _ in labelled(name)]


def _importer(name):
    def run(repo, data):
        file = repo.root.parent / name
        file.write_bytes(data)
        with suppress(BadInput):
            importing.run(repo.workspace, [str(file)])

    return run


def _transcript_samples():
    for host in ("claude", "codex", "gemini"):
        first, *rows = (FIXTURES / "transcripts" / f"{host}.jsonl").read_bytes().splitlines(True)
        rows = [row for row in rows if len(row) < 3000]
        yield from (b"".join([first, *rows[n : n + 4]]) for n in range(0, len(rows), 2))


def _record_samples():
    record = {"id": 1, "text": "Use cents", "paths": ["cart.py"], "created_at": "3/25/2026"}
    draft = ["rule", "Use cents", "Use cents", "person", [["cart.py", "total", "ab"]], "r", None]
    cited = ["failure", 1, ["output", "1 failed"], "subject"]
    found = ["0123456789ab", draft, "remember:1", 1.7e9, True, [cited], ["signature"]]
    ruling = ["validate", 1.7e9, "person", "Checked", None, None, draft]
    dump = ["0123456789ab", [found], [ruling], [["feedback:1", True, 1.7e9]]]
    policy = {"commandPattern": "push --force", "matchType": "substring", "decision": "block"}
    memory = {"id": "m", "type": "command_policy", "content": "No", "metadata": policy}
    memory |= {"paths": ["cart.py"], "createdAt": "2027-01-02T12:33:11.102Z", "status": "active"}
    export = {"format": "agent-memory-v2-json", "memories": [memory], "candidates": [memory]}
    return map(_lines, (record, [record, record], {**record, "agentix": dump}, export))


def documents(repo, data):
    for name in ("notes.md", "app.log"):
        _importer(name)(repo, data)


def _document_samples():
    yield b"---\nglobs: *.ts\n---\n# Shop\n\nNever do these:\n\n- push\n- [ ] pull\n\n```\nx\n```\n"
    yield b"# 2. Cents\n\nDate: 2026-01-05\n\n## Status\n\nAccepted\n\n## Decision\n\nUse cents.\n"
    yield b"12:00:01 INFO Decision: retry three times\n12:00:02 ERROR timeout after 0x3f tries\n"


def recall(repo, data):
    if not repo.store.value("SELECT 1 FROM node"):
        repo.say("remember", "Refunds close after 60 days, see src/auth.py; 修复用户身份验证")
    layers.recall(repo.workspace, _text(data), limit=5)


def _recall_samples():
    return (q.encode() for q in ('foo"bar', "src/auth.py C++", "refund AND (x", "用户 db*", "a:b^"))


def redactor(repo, data):
    """No text makes it fail, changes the number of lines, or hides a token that follows."""
    text = f"{_text(data)}\n{TOKEN}"
    redacted = repo.workspace.redactor.text(text)
    assert redacted != DROPPED and TOKEN not in redacted
    assert redacted.count("\n") == text.count("\n")
    paths = repo.workspace.redactor.private_paths
    paths.shown_by(text), paths.withheld_from(text), hazards.find(text)


def _redactor_samples():
    return (ROOT / "tests/privacy/test_redactor.py").read_bytes().split(b"\n\n\n")


def compact(_, data):
    """Repeated, as a short text passes whole."""
    text = _text(data) * (2000 // (len(data) + 1) + 2) if len(data) < 2000 else _text(data)
    short = shapes.shrink(text).text
    assert short is None or (len(short.encode()) and len(short) < len(text))


def _compact_samples():
    yield from (sample.partition(b"\n")[2] for sample in _runner_samples())
    yield json.dumps([{"id": n, "ok": n != 7, "tags": ["a"]} for n in range(80)]).encode()
    yield outputs.service_log(40, 7).encode()
    yield b"src/cart.py:12:total = 1\nsrc/cart.py-13-pass\n--\n"
    yield (ROOT / "docs/privacy.md").read_bytes()


def settings(_, data):
    json.dumps(validate(data, last_valid={}))


def _settings_samples():
    yield b'[[guard.policies]]\npattern = "npm (i|install)"\ndecision = "deny"\n'
    yield from (b"[" + part for part in (ROOT / "config/agentix.toml").read_bytes().split(b"\n["))


def _text(data):
    return data.decode(errors="replace")


def _lines(*values):
    return "".join(f"{json.dumps(value)}\n" for value in values).encode()


def _no_trouble(repo):
    """A hook and the guard catch their own faults, and record them."""
    found = trouble.recorded(repo.project)
    trouble.clear(repo.project, before=float("inf"))
    assert not found, found[0].message


TARGETS = {
    "hook": Target(hook, _hook_samples, json_lines=True),
    "capture": Target(capture, _capture_samples, json_lines=True),
    "runner": Target(runner, _runner_samples),
    "guard": Target(guard, _guard_samples),
    "transcripts": Target(_importer("chat.jsonl"), _transcript_samples, json_lines=True),
    "records": Target(_importer("notes.jsonl"), _record_samples, json_lines=True),
    "documents": Target(documents, _document_samples),
    "recall": Target(recall, _recall_samples),
    "redactor": Target(redactor, _redactor_samples),
    "compact": Target(compact, _compact_samples),
    "settings": Target(settings, _settings_samples),
}
