"""Telling what a file or a folder is, and handing it to the importer that reads it."""

import glob
import json
import os
from collections.abc import Iterator
from itertools import islice
from typing import Any

from agentix import files
from agentix.capture import jsonlines
from agentix.errors import BadInput
from agentix.importers import agent_memory, kdd, logs, markdown, records
from agentix.importers.item import MAX_FILE_BYTES, Entries, Skipped
from agentix.importers.transcripts import reading as transcripts
from agentix.workspace import Workspace

_IN_A_PROJECT = (
    "CLAUDE.md AGENTS.md GEMINI.md .cursorrules .claude/CLAUDE.md .claude/rules/**/*.md "
    ".cursor/rules/**/*.md* .github/copilot-instructions.md .agentic/memoria.db "
    "adr/*.md doc*/adr*/*.md doc*/decisions/*.md doc*/architecture/decisions/*.md"
).split()
_MARKDOWN = (".md", ".mdc", ".markdown", ".cursorrules")
_JSON = (".json", ".jsonl", ".ndjson")
_MAX_TEXT_BYTES = 100_000_000
_MAX_MARKDOWN_BYTES = 2_000_000


def expand(workspace: Workspace, path: str) -> list[str]:
    """The files to read. Of the project's own folder, only its instructions and decisions."""
    if os.path.isfile(path):
        return [path]
    if not os.path.isdir(path):
        raise BadInput(f"There is no file or folder {path}.")
    own = is_project(workspace, path)
    patterns = (
        _IN_A_PROJECT if own else [f"**/*{end}" for end in (*_MARKDOWN, *_JSON, ".log", ".db")]
    )
    found = (name for each in patterns for name in glob.glob(each, root_dir=path, recursive=True))
    # A cloned project's link could point at any of the user's files.
    paths = {os.path.realpath(os.path.join(path, name)) for name in found}
    return sorted(
        p for p in paths if os.path.isfile(p) and p.startswith(os.path.realpath(path) + os.sep)
    )


def is_project(workspace: Workspace, path: str) -> bool:
    return os.path.realpath(path) in (workspace.project.root, workspace.project.git_dir)


def read(
    workspace: Workspace, path: str, *, named: bool, only_transcripts: bool = False
) -> Entries:
    shown = workspace.project.relative(os.path.abspath(path))
    name = os.path.basename(shown) if os.path.isabs(shown) else shown
    if shown in workspace.redactor.private_paths:
        raise BadInput(f"{path} is a private file, whose content is never kept.")
    _limit(path, MAX_FILE_BYTES)
    with open(path, "rb") as file:
        start = file.read(4096)
    if start.startswith(b"SQLite format 3"):
        return kdd.read(path)
    if start.count(0) > len(start) // 10:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8.")
    if path.lower().endswith(_MARKDOWN):
        return markdown.read(name, _text(path, _MAX_MARKDOWN_BYTES))
    if path.lower().endswith(_JSON) or (
        not path.endswith(".log") and start.lstrip(b"\xef\xbb\xbf \r\n").startswith(b'{"')
    ):
        return _json(workspace, path, named=named, only_transcripts=only_transcripts)
    return logs.read(name, _text(path, _MAX_TEXT_BYTES, errors="replace"))


def _json(workspace: Workspace, path: str, *, named: bool, only_transcripts: bool) -> Entries:
    rows = _rows(path)
    head = [row for _, row in islice(_rows(path), 20)]
    one_value = len(head) == 1 or (head and isinstance(head[0], jsonlines.Unreadable))
    if one_value and (whole := _document(path)) is not None:
        head = whole if isinstance(whole, list) else [whole]
        rows = ((f"record {number}", row) for number, row in enumerate(head, 1))
    objects = [row for row in head[:20] if isinstance(row, dict)]
    if host := transcripts.host_of(objects):
        first = next(filter(host.recognises, objects))
        yield from transcripts.read(
            workspace.project, host, first, (r for _, r in rows), named=named
        )
    elif only_transcripts:
        yield Skipped("not a transcript")
    elif objects and objects[0].get("format") == agent_memory.FORMAT:
        yield from agent_memory.read(objects[0])
    else:
        yield from records.read(rows)


def _rows(path: str) -> Iterator[tuple[str, Any]]:
    with open(path, "rb") as file:
        yield from ((f"line {number}", row) for number, row in jsonlines.rows(file))


def _document(path: str) -> Any:
    """The file as one JSON value, unless it is JSON Lines."""
    declared = path.lower().endswith(".json")
    if not declared and files.size(path) > jsonlines.MAX_LINE_BYTES:
        return None
    try:
        return json.loads(_text(path, _MAX_TEXT_BYTES))
    except (json.JSONDecodeError, RecursionError) as error:
        if declared and "Extra data" not in str(error):
            why = "it is nested too deeply" if isinstance(error, RecursionError) else error
            raise BadInput(f"{path} is not JSON: {why}") from error
        return None


def _text(path: str, limit: int, errors: str = "strict") -> str:
    _limit(path, limit)
    try:
        with open(path, encoding="utf-8-sig", errors=errors) as file:
            return file.read().replace("\xa0", " ")
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 ({error.reason}). Save it as UTF-8.") from error


def _limit(path: str, limit: int) -> None:
    if files.size(path) > limit:
        raise BadInput(
            f"{path} is over {limit // 1_000_000} MB, the limit for its format. Split it."
        )
