"""What the working tree holds right now, in the time of two git commands.

The subject is a sum of one hash per file, so it can be had from HEAD's sum, which is cached, and
the files that differ from HEAD. Committing a file moves its term and leaves the sum as it was.
"""

import os
import stat
from _blake2 import blake2b  # What hashlib gives, without the milliseconds of loading OpenSSL.
from collections.abc import Iterator

from agentix import files, git
from agentix import project as projects
from agentix.activity import Activity, Blob, ChangedFile, Snapshot, Type
from agentix.privacy.redactor import Redactor, built_in
from agentix.project import Project
from agentix.workspace import Workspace

MAX_FILE_BYTES = 512_000
MAX_TOTAL_BYTES = 2_000_000
MAX_LISTED = 500
_MAX_HASHED_BYTES = 32_000_000
_GIT_SECONDS = 2.5
_MODULUS = 1 << 256
# Running a check writes these, also in a project that forgot to ignore them.
_BY_PRODUCTS = frozenset(
    "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .coverage htmlcov "
    "node_modules .DS_Store".split()
)
UNLISTED = ChangedFile("", "", "")  # Ends a list of changed files that was cut.


def attached(workspace: Workspace, check: Activity) -> Activity:
    """A check with its snapshot, and once it has run, with the changed files.

    One whose snapshot fails is still kept, and passes no gate.
    """
    with workspace.noting_trouble("snapshot"):
        check = check._replace(snapshot=(taken := take(workspace.project)))
        if check.type is Type.COMMAND:
            check = check._replace(blobs=contents(workspace.project, taken, workspace.redactor))
    return check


def take(project: Project) -> Snapshot:
    head, branch, bases = _status(project.root)
    bases = flagged(project) | bases
    blobs = _blob_ids(project, list(bases), "sha256" if len(head) == 64 else "sha1")
    changed = [
        ChangedFile(p, blobs[p], base) for p, base in sorted(bases.items()) if blobs[p] != base
    ]
    total = _head_sum(project, head)
    total += sum(_term(path, blob) - _term(path, base) for path, blob, base in changed)
    subject = blake2b((total % _MODULUS).to_bytes(32), digest_size=16).hexdigest()
    changed.sort(key=lambda file: not file.base)  # If the list is cut, new files go first.
    listed = [file for file in changed[:MAX_LISTED] if file.path.isprintable()]
    whole = len(listed) == len(changed)
    return Snapshot(subject, head, branch, tuple(listed if whole else [*listed, UNLISTED]))


def flagged(project: Project) -> dict[str, str]:
    """The index's blob of each file that `git status` passes over, as it is marked
    assume-unchanged or skip-worktree. The marks are in the index, and are read when that changes.
    """
    if (index := _stat(os.path.join(project.git_dir, "index"))) is None:
        return {}
    stamp = f"{index.st_ino} {index.st_size} {index.st_ctime_ns}\n".encode()
    if not (kept := files.read(project.cache("flagged")) or b"").startswith(stamp):
        listing = git.run(project.root, "ls-files", "-z", "-v", "--stage", timeout=_GIT_SECONDS)
        marked = [entry for entry in listing.split(b"\0") if entry.startswith((b"h", b"s", b"S"))]
        asking = ("config", "--type=bool", "core.sparseCheckout")
        if marked and git.run(project.root, *asking, accept=(0, 1)).strip() == b"true":
            marked = [entry for entry in marked if entry.startswith(b"h")]  # The rest is left out.
        project.keep("flagged", kept := stamp + b"".join(entry + b"\0" for entry in marked))
    entries = (record.partition("\t") for record in git.records(kept[len(stamp) :]))
    return {path: about.split()[2] for about, _, path in entries}


def contents(project: Project, snapshot: Snapshot, redactor: Redactor) -> tuple[Blob, ...]:
    """The redacted text of the changed files, the latest edits first, while the budget lasts."""
    candidates = []
    for file in snapshot.changed:
        info = _stat(os.path.join(project.root, file.path)) if file.blob else None
        if info and stat.S_ISREG(info.st_mode) and info.st_size <= MAX_FILE_BYTES:
            candidates.append((info.st_mtime_ns, info.st_size, file))
    blobs, budget = [], MAX_TOTAL_BYTES
    for _, size, file in sorted(candidates, reverse=True):
        if (
            size <= budget
            and (content := files.read(os.path.join(project.root, file.path))) is not None
        ):
            budget -= size
            if (text := redactor.source(file.path, content)) is not None:
                blobs.append(Blob(file.blob, text))
    return tuple(blobs)


def blob_id(content: bytes, algorithm: str = "sha1") -> str:
    import hashlib

    return hashlib.new(algorithm, b"blob %d\0%s" % (len(content), content)).hexdigest()


def is_by_product(path: str) -> bool:
    return not _BY_PRODUCTS.isdisjoint(path.split("/"))


def _status(root: str) -> tuple[str, str, dict[str, str]]:
    """HEAD, the branch, and HEAD's blob for each path that may differ from it."""
    options = "--porcelain=v2 -z --branch --no-ahead-behind --no-renames --untracked-files=all"
    head, branch, bases = "", "", dict[str, str]()
    for record in git.records(git.run(root, "status", *options.split(), timeout=_GIT_SECONDS)):
        if record.startswith("# branch.oid "):
            head = "" if record.endswith("(initial)") else record.split()[2]
        elif record.startswith("# branch.head "):
            branch = built_in().text(ascii(record.split()[2])[1:-1])
        elif record[0] in "1u":
            fields = record.split(" ", 8 if record[0] == "1" else 10)
            base = fields[6 if record[0] == "1" else 8]
            bases[fields[-1]] = base if base.strip("0") else ""
        elif record[0] == "?" and record[-1] != "/" and not is_by_product(record[2:]):
            bases.setdefault(record[2:], "")
    return head, branch, bases


def _blob_ids(project: Project, paths: list[str], algorithm: str) -> dict[str, str]:
    root, ids, regular = project.root, {}, []
    for path in paths:
        full = os.path.join(root, path)
        if (info := _stat(full)) is None:
            ids[path] = ""
        elif stat.S_ISLNK(info.st_mode):
            ids[path] = blob_id(os.fsencode(os.readlink(full)), algorithm)
        elif stat.S_ISDIR(info.st_mode):
            inner = projects.find(full)
            if inner and inner.common_dir != project.common_dir:
                ids[path] = _submodule_id(inner)
            else:
                ids[path] = ""  # A plain folder, or one of the project's own worktrees.
        elif stat.S_ISREG(info.st_mode) and info.st_size <= _MAX_HASHED_BYTES:
            regular.append(path)
        else:
            ids[path] = f"stat-{info.st_size}-{info.st_mtime_ns}"
    if regular:  # Git hashes them, as only it knows their line-ending rules and filters.
        lines = b"".join(map(_quoted, regular))
        output = git.run(root, "hash-object", "--stdin-paths", stdin=lines, timeout=_GIT_SECONDS)
        ids.update(zip(regular, output.decode().split(), strict=True))
    return ids


def _submodule_id(submodule: Project) -> str:
    snapshot = take(submodule)
    return f"dirty-{snapshot.subject}" if snapshot.changed else snapshot.head


def _head_sum(project: Project, head: str) -> int:
    if not head:
        return 0
    known, _, total = (files.read(project.cache("head-sum")) or b"").partition(b" ")
    if known == head.encode() and total.isdigit():
        return int(total)
    computed = sum(_term(path, blob) for path, blob in tree(project.root, head)) % _MODULUS
    project.keep("head-sum", f"{head} {computed}".encode())
    return computed


def tree(root: str, commit: str) -> Iterator[tuple[str, str]]:
    for record in git.records(git.run(root, "ls-tree", "-r", "-z", commit, timeout=_GIT_SECONDS)):
        description, _, path = record.partition("\t")
        yield path, description.rpartition(" ")[2]


def _term(path: str, blob: str) -> int:
    digest = blake2b(os.fsencode(f"{path}\0{blob}"), digest_size=32).digest()
    return int.from_bytes(digest) if blob else 0


def _quoted(path: str) -> bytes:
    escaped = path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return os.fsencode(f'"{escaped}"\n')


def _stat(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
