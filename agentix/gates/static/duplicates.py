"""New blocks that repeat code which the project already has.

A cache holds a hash of every few lines of HEAD's source files. It follows HEAD by blob id, so a
commit pays only for the files that changed since the last one.
"""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple
from zlib import crc32

from agentix import git
from agentix.checks.result import Verdict
from agentix.gates import kinds
from agentix.gates.change import FileChange, text_of
from agentix.gates.gate import Case, Finding, Judgement, found
from agentix.project import Project
from agentix.store.cache import open_cache
from agentix.store.connection import Store, marks

MIN_LINES = 6
_MIN_CHARACTERS = 150
# Every third run of four lines is kept, so any six lines in a row hold one.
_WINDOW, _STRIDE = 4, 3
_INDEX_SECONDS = 3.0
_BATCH = 400
_MAX_PLACES = 4  # Of one window. What stands in more places than this is an idiom.
_SAYS_NOTHING = re.compile(r"\W*$|#|//|/?\*|(?:import|from|use|package) |[\w\"'.-]+,$")
_SCHEMA = """
CREATE TABLE file (id INTEGER PRIMARY KEY, path TEXT NOT NULL, blob TEXT NOT NULL);
CREATE TABLE window (hash INTEGER, file INTEGER, PRIMARY KEY (hash, file)) WITHOUT ROWID;
CREATE INDEX window_file ON window (file)
"""


class _Code(NamedTuple):
    """The lines of a file that say something, without their indentation."""

    path: str
    numbers: list[int]
    lines: list[str]

    def windows(self, stride: int = 1) -> Iterator[tuple[int, int]]:
        for start in range(0, len(self.lines) - _WINDOW + 1, stride):
            yield start, crc32("\n".join(self.lines[start : start + _WINDOW]).encode())


def judge(case: Case) -> Judgement:
    changed = [(f, _code(f.path, f.new_text)) for f in case.change if kinds.is_source(f.path)]
    fresh = [(code, starts) for file, code in changed if (starts := _new_windows(file, code))]
    if not fresh:
        return Judgement(Verdict.PASS)
    project = case.workspace.project
    with closing(open_cache(project.cache("duplicates.db"), _SCHEMA)) as cache:
        left = _follow_head(project, cache)
        holders = _holders(cache, [hash for _, starts in fresh for hash in starts.values()])
    # A changed file counts as it will be, so code that was moved is no copy.
    touched = {path for file in case.change for path in (file.path, file.old_path)}
    holders = {path: blob for path, blob in holders.items() if path not in touched}
    blobs = git.read_blobs(project.root, set(holders.values())) if holders else {}
    others = [_code(path, text_of(blobs.get(blob))) for path, blob in holders.items()]
    places = defaultdict(list)
    for code in (*others, *(code for _, code in changed)):
        for start, hash in code.windows():
            places[hash].append((code, start))
    added = {file.path: file.added for file, _ in changed}
    findings = [each for code, starts in fresh for each in _copies(code, starts, places, added)]
    if left and not findings:
        return Judgement(
            Verdict.UNVERIFIED, f"{left} files are not indexed yet; each run adds more"
        )
    return found(findings)


def _code(path: str, text: str) -> _Code:
    code = _Code(path, [], [])
    for number, line in enumerate(text.split("\n"), 1):
        if not _SAYS_NOTHING.match(line := line.strip()):
            code.numbers.append(number)
            code.lines.append(line)
    return code


def _new_windows(file: FileChange, code: _Code) -> dict[int, int]:
    """Those with an added line. Which of two equal lines is the added one cannot be told."""
    new = [number in file.added for number in code.numbers]
    if sum(new) < MIN_LINES:
        return {}
    return {start: hash for start, hash in code.windows() if any(new[start : start + _WINDOW])}


def _copies(
    code: _Code,
    starts: dict[int, int],
    places: dict[int, list[tuple[_Code, int]]],
    added: dict[str, dict[int, str]],
) -> Iterator[Finding]:
    end = 0
    for start, hash in starts.items():
        for other, at in places[hash][: _MAX_PLACES + 1] if start >= end else ():
            also_new = other.numbers[at] in added.get(other.path, ())
            if also_new and (other.path, at) >= (code.path, start):
                continue  # Itself, or the later of two new copies, which is told instead.
            length = _shared(code.lines[start:], other.lines[at:])
            if other is code:
                length = min(length, abs(start - at))
            new = sum(n in added[code.path] for n in code.numbers[start : start + length])
            size = sum(map(len, code.lines[start : start + length]))
            if new >= MIN_LINES and size >= _MIN_CHARACTERS:
                end = start + length
                message = f"{length} lines repeat {other.path}:{other.numbers[at]}. Share one copy."
                yield Finding(message, code.path, code.numbers[start])
                break


def _shared(one: list[str], other: list[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _holders(cache: Store, hashes: list[int]) -> dict[str, str]:
    """The blob of each committed file that has one of the windows."""
    by_hash = defaultdict(list)
    for start in range(0, len(hashes), _BATCH):
        some = hashes[start : start + _BATCH]
        sql = "SELECT hash, path, blob FROM window JOIN file ON id = file WHERE hash IN"
        for hash, path, blob in cache.rows(f"{sql} ({marks(some)})", *some):
            by_hash[hash].append((path, blob))
    return dict(each for holders in by_hash.values() for each in holders[:_MAX_PLACES])


def _follow_head(project: Project, cache: Store) -> int:
    """Index for a few seconds at most. Gives the number of files that are left."""
    listing = git.run(project.root, "ls-tree", "-r", "-z", "HEAD", accept=(0, 128))
    entries = (record.partition("\t") for record in git.records(listing))
    present = {(path, about.rpartition(" ")[2]) for about, _, path in entries}
    known = {(path, blob): id for id, path, blob in cache.rows("SELECT id, path, blob FROM file")}
    gone = [(known[entry],) for entry in known.keys() - present]
    missing = sorted(
        e for e in present - known.keys() if kinds.is_source(e[0]) and e[0].isprintable()
    )
    with cache.transaction():
        cache.run_many("DELETE FROM window WHERE file = ?", gone)
        cache.run_many("DELETE FROM file WHERE id = ?", gone)
    deadline = time.monotonic() + _INDEX_SECONDS
    while missing and time.monotonic() < deadline:
        batch, missing = missing[:_BATCH], missing[_BATCH:]
        blobs = git.read_blobs(project.root, {blob for _, blob in batch})
        with cache.transaction():
            for path, blob in batch:
                id = cache.value("INSERT INTO file VALUES (NULL, ?, ?) RETURNING id", path, blob)
                hashes = {
                    hash for _, hash in _code(path, text_of(blobs.get(blob))).windows(_STRIDE)
                }
                cache.run_many("INSERT INTO window VALUES (?, ?)", ((hash, id) for hash in hashes))
    return len(missing)
