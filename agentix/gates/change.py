"""A change as the gates see it: each file before and after, from the index or the working tree."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from agentix import files, git
from agentix.errors import BadInput
from agentix.project import Project

MESSAGE = "commit message"  # In place of a path.
_MAX_TEXT_BYTES = 1_000_000
_RAW = "--raw -z --no-abbrev -M --ignore-submodules --no-relative".split()


class FileChange:
    """`old` and `new` are None where there is no such file. Nothing here is redacted."""

    def __init__(self, path: str, old: bytes | None, new: bytes | None, old_path: str = "") -> None:
        self.path, self.old, self.new, self.old_path = path, old, new, old_path or path

    @cached_property
    def old_text(self) -> str:
        return text_of(self.old)

    @cached_property
    def new_text(self) -> str:
        return text_of(self.new)

    @cached_property
    def added(self) -> dict[int, str]:
        """The lines that are new, by number. One that only moved or was indented is not."""
        before = Counter(line.strip() for line in self.old_text.split("\n"))
        added = {}
        for number, line in enumerate(self.new_text.split("\n"), 1):
            if before[bare := line.strip()] > 0:
                before[bare] -= 1
            elif bare:
                added[number] = line
        return added


Change = tuple[FileChange, ...]


class _Entry(NamedTuple):
    old_path: str
    path: str
    old: str
    new: str


def text_of(content: bytes | None) -> str:
    """Empty for a binary file, and for one too large to have been written by hand."""
    if not content or len(content) > _MAX_TEXT_BYTES or b"\0" in content:
        return ""
    return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def staged(project: Project, index: str = "") -> Change:
    """What a commit would change. For `git commit -a` or with paths, git names its own `index`."""
    env = {"GIT_INDEX_FILE": index} if index else None
    entries = list(_diff(project, "--cached", env=env))
    if is_merging(project):  # What the other side brings was judged when it was committed.
        theirs = {entry.path for entry in _diff(project, "--cached", "MERGE_HEAD", env=env)}
        entries = [entry for entry in entries if entry.path in theirs]
    blobs = git.read_blobs(project.root, {id for entry in entries for id in entry[2:]})
    return tuple(
        FileChange(e.path, blobs.get(e.old), blobs.get(e.new), e.old_path) for e in entries
    )


def working(project: Project, since: str = "HEAD") -> Change:
    """How the files on disk differ from a commit, with those that git is told not to look at."""
    from agentix.capture import snapshot
    from agentix.gates import unseen

    base = commit_id(project, since)
    entries = {entry.path: entry for entry in _diff(project, base)} if base else {}
    gone = (e for e in entries.values() if not os.path.lexists(os.path.join(project.root, e.path)))
    deleted = {os.path.basename(entry.path): entry for entry in gone}
    for path in unseen.untracked(project) if base else unseen.listed(project):
        if moved := deleted.pop(os.path.basename(path), None):
            entries[path] = entries.pop(moved.path)._replace(path=path)
        else:
            entries.setdefault(path, _Entry(path, path, "", ""))
    blobs = git.read_blobs(project.root, {entry.old for entry in entries.values() if entry.old})
    change = {
        path: FileChange(path, blobs.get(entry.old), _on_disk(project, path), entry.old_path)
        for path, entry in entries.items()
    }
    for path in set(snapshot.flagged(project)).difference(change):
        old = git.run(project.root, "cat-file", "blob", f"{base}:{path}", accept=(0, 128))
        change[path] = FileChange(path, old, _on_disk(project, path))
    ordered = (change[path] for path in sorted(change))
    return tuple(file for file in ordered if (file.old_path, file.old) != (file.path, file.new))


def digest(change: Change) -> str:
    """The subject of a verdict on what is staged."""
    total = hashlib.sha256()
    for file in change:
        total.update(b"%s\0%s\0" % (os.fsencode(file.path), file.new or b""))
    return f"staged:{total.hexdigest()[:16]}"


def commit_id(project: Project, name: str) -> str:
    """Where HEAD's history left that of `name`. Empty in a repository without a commit."""
    if name == "HEAD":
        arguments = ["rev-parse", "--quiet", "--verify", "HEAD"]
    else:
        arguments = ["merge-base", "--end-of-options", name, "HEAD"]
    id = git.run(project.root, *arguments, accept=(0, 1, 128)).decode().strip()
    if not id and name != "HEAD":
        raise BadInput(
            f"{name} is no commit that shares history with HEAD. "
            "In a shallow clone, fetch more history first."
        )
    return id


def is_merging(project: Project) -> bool:
    return os.path.exists(os.path.join(project.git_dir, "MERGE_HEAD"))


def _diff(project: Project, *sides: str, env: dict[str, str] | None = None) -> Iterator[_Entry]:
    records = iter(git.records(git.run(project.root, "diff", *_RAW, *sides, "--", env=env)))
    for record in records:
        _, _, old, new, status = record.split()
        old_path = next(records)
        yield _Entry(old_path, next(records) if status[0] in "RC" else old_path, old, new)


def _on_disk(project: Project, path: str) -> bytes | None:
    """As git would store it: of a link, where it points."""
    full = os.path.join(project.root, path)
    if os.path.islink(full):
        return os.fsencode(os.readlink(full))
    return files.read(full) if os.path.isfile(full) else None
