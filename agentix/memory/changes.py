"""The net change between two moments: what was edited and stayed edited."""

import os
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from agentix import git
from agentix.activity import Activity, Snapshot
from agentix.capture.snapshot import MAX_FILE_BYTES, UNLISTED
from agentix.code import anchors
from agentix.code.anchors import Anchor
from agentix.memory.hunks import Hunk, of_text
from agentix.store.connection import Store, marks
from agentix.workspace import Workspace

MAX_FILES = 20  # More than this is a merge or a refactoring, not a fix.
_CONTEXT = 2
_ALIKE = 0.5  # The share of its lines that a moved file keeps, as git has it.


class FileChange(NamedTuple):
    path: str
    diff: str  # Hunks in unified form; empty where the content is private, binary or too large.
    anchors: list[Anchor]
    moved_from: str = ""  # The diff is then against that file.

    @property
    def only_moved(self) -> bool:
        return bool(self.moved_from) and not self.diff


def between(
    workspace: Workspace, before: Snapshot, after: Snapshot, *, ignoring: set[str]
) -> list[FileChange] | None:
    """None for a change of branch, or one that is too large to be a fix."""
    if before.subject == after.subject:
        return []
    if before.branch != after.branch and before.head != after.head:
        return None
    versions = _versions(workspace.project.common_dir, before, after)
    versions = {path: pair for path, pair in versions.items() if path not in ignoring}
    if len(versions) > MAX_FILES:
        return None
    texts = texts_of(workspace, {id: path for path, pair in versions.items() for id in pair})
    shown = {
        path: (old, new)
        for path, (old_id, new_id) in versions.items()
        if (old := texts.get(old_id)) is not None and (new := texts.get(new_id)) is not None
        if path not in workspace.redactor.private_paths
    }
    sources = _moves(
        gone={path: old for path, (old, _) in shown.items() if not versions[path][1]},
        added={path: new for path, (_, new) in shown.items() if not versions[path][0]},
    )
    found = []
    for path in sorted(versions.keys() - sources.values()):
        if path not in shown:
            found.append(FileChange(path, "", [Anchor(path)]))
            continue
        source, new = sources.get(path, ""), shown[path][1]
        diff, lines = _diff(shown[source or path][0], new)
        places = anchors.around(path, new, lines) if versions[path][1] else []
        found.append(FileChange(path, diff, places or [Anchor(path)] * bool(source), source))
    return found


def of_edits(store: Store, edits: list[Activity]) -> list[FileChange] | None:
    """Edits to the same text are joined into one, which goes if it ends where it began."""
    joined: list[Activity] = []
    for edit in edits:
        for number, earlier in reversed(list(enumerate(joined))):
            if earlier.path == edit.path and (both := _join(earlier, edit)):
                joined[number] = both
                break
        else:
            joined.append(edit)
    surviving = [edit for edit in joined if edit.old != edit.new or edit.private]
    surviving = [edit for edit in surviving if not os.path.isabs(edit.path)]  # Scratch files.
    found = []
    for path in sorted({edit.path for edit in surviving}):
        own = [edit for edit in surviving if edit.path == path]
        diff = "\n".join(_diff(edit.old, edit.new, numbered=False)[0] for edit in own)
        text = store.value("SELECT text FROM blob WHERE id = ?", own[-1].blob) or ""
        lines = [
            text.count("\n", 0, start) + line
            for edit in own
            if edit.new and (start := text.find(edit.new)) >= 0
            for line in _diff(edit.old, edit.new)[1]
        ]
        found.append(FileChange(path, diff, anchors.around(path, text, lines) or [Anchor(path)]))
    return found if len(found) <= MAX_FILES else None


def hunks_of(change: list[FileChange]) -> list[Hunk]:
    return [hunk for file in change for hunk in of_text(f"--- {file.path}\n{file.diff}")]


def blobs_at(git_dir: str, snapshot: Snapshot, paths: set[str]) -> dict[str, str]:
    """The blob id of each of these files that the snapshot holds."""
    blobs = {file.path: file.blob for file in snapshot.changed if file.path in paths}
    if (rest := paths - set(blobs)) and snapshot.head and UNLISTED not in snapshot.changed:
        listing = git.run(
            git_dir, "--literal-pathspecs", "ls-tree", "-z", snapshot.head, "--", *rest
        )
        for record in git.records(listing):
            description, _, path = record.partition("\t")
            blobs[path] = description.rpartition(" ")[2]
    return blobs


def _join(earlier: Activity, later: Activity) -> Activity | None:
    if later.old and later.old in earlier.new:
        return later._replace(old=earlier.old, new=earlier.new.replace(later.old, later.new, 1))
    if earlier.new in later.old if earlier.new else (earlier.old, "") == (later.new, later.old):
        return later._replace(old=later.old.replace(earlier.new, earlier.old, 1))
    return None


def _versions(git_dir: str, before: Snapshot, after: Snapshot) -> dict[str, tuple[str, str]]:
    """The two blob ids of each file that differs."""
    old = {file.path: file.base for file in after.changed}
    new = {file.path: file.base for file in before.changed}
    for path, old_id, new_id in _committed(git_dir, before.head, after.head):
        old[path], new[path] = old_id, new_id
    old |= {file.path: file.blob for file in before.changed}
    new |= {file.path: file.blob for file in after.changed}
    # Where a list was cut, a new file that it lacks may exist all the same.
    cut = UNLISTED in before.changed or UNLISTED in after.changed
    return {
        path: (old[path], new[path])
        for path in old
        if old[path] != new[path] and not (cut and "" in (old[path], new[path]))
    }


def _moves(*, gone: dict[str, str], added: dict[str, str]) -> dict[str, str]:
    """Where added files came from, judged by their texts. The closest pair is settled first."""
    pairs = [(_likeness(gone[old], added[new]), old, new) for old in gone for new in added]
    sources: dict[str, str] = {}
    for likeness, old, new in sorted(pairs, reverse=True):
        if likeness >= _ALIKE and new not in sources and old not in sources.values():
            sources[new] = old
    return sources


def _likeness(old: str, new: str) -> float:
    a, b = ([line for line in text.split("\n") if line.strip()] for text in (old, new))
    return SequenceMatcher(None, a, b).quick_ratio() if a and b else 0


def _committed(git_dir: str, old: str, new: str) -> Iterator[tuple[str, str, str]]:
    if old == new or not new:
        return
    old = old or git.run(git_dir, "hash-object", "-t", "tree", os.devnull).decode().strip()
    records = git.records(git.run(git_dir, "diff-tree", "-r", "-z", "--no-renames", old, new))
    for description, path in zip(records[::2], records[1::2], strict=True):
        old_id, new_id = (id if id.strip("0") else "" for id in description.split()[2:4])
        if path.isprintable():
            yield path, old_id, new_id


def texts_of(workspace: Workspace, paths: dict[str, str]) -> dict[str, str | None]:
    """Texts by blob id. The hook stored those that git does not have; git's own never change."""
    ids = list(paths)
    texts: dict[str, str | None] = {"": ""}
    rows = workspace.store.rows(f"SELECT id, text FROM blob WHERE id IN ({marks(ids)})", *ids)
    texts |= {id: text for id, text in rows if text is not None}  # None: a teammate has it.
    if missing := [id for id in ids if id not in texts and "-" not in id]:
        for id, content in git.read_blobs(workspace.project.common_dir, missing).items():
            if len(content) <= MAX_FILE_BYTES:
                texts[id] = workspace.redactor.source(paths[id], content)
    return texts


def _diff(old: str, new: str, *, numbered: bool = True) -> tuple[str, list[int]]:
    """The hunks, and the lines of the new text that they touch."""
    a, b = (text.removesuffix("\n").split("\n") if text else [] for text in (old, new))
    # difflib takes quadratic time, and a fix leaves most of a file alone.
    head = max(_shared_start(a, b) - _CONTEXT, 0)
    tail = max(_shared_start(a[head:][::-1], b[head:][::-1]) - 2 * _CONTEXT, 0)
    a, b = a[head : len(a) - tail], b[head : len(b) - tail]
    out, touched = [], list[int]()
    for group in SequenceMatcher(None, a, b).get_grouped_opcodes(_CONTEXT):
        out.append(f"@@ line {head + group[0][3] + 1} @@" if numbered else "@@")
        for action, a1, a2, b1, b2 in group:
            if action == "equal":
                out += [f" {line}" for line in a[a1:a2]]
            else:
                out += [*(f"-{line}" for line in a[a1:a2]), *(f"+{line}" for line in b[b1:b2])]
                touched += [head + n + 1 for n in range(b1, b2) if b[n].strip()] or [
                    max(head + b1, 1)
                ]
    return "\n".join(out), touched


def _shared_start(a: list[str], b: list[str]) -> int:
    differing = (n for n, (one, other) in enumerate(zip(a, b, strict=False)) if one != other)
    return next(differing, min(len(a), len(b)))
