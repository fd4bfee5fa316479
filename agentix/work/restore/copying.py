"""Putting files into the vault as a tree. Only those that changed since the last time are read."""

import marshal
import os
import re
import stat
from collections.abc import Iterator, Mapping

from agentix import files
from agentix.work.restore.vault import Vault

LAST = "last"  # A worktree's file that holds its latest tree, and the stamps of the files in it.
EMPTY = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
_BYTES_PER_STEP = 16 << 20
# A file can change again within the tick of its timestamp, which may be as long as this.
_RECENT_SECONDS = 2
_START = b"commit refs/unused\ncommitter agentix <agentix@localhost> 0 +0000\ndata 0\n"
_END = b'ls ""\n\nreset refs/unused\n\ndone\n'  # It prints the tree, and makes no ref.

Stamps = dict[str, tuple[int, ...]]


def last(path: str) -> tuple[str, Stamps]:
    try:
        tree, stamps = marshal.loads(files.read(path) or b"")
    except (EOFError, ValueError):
        return EMPTY, {}
    return tree, stamps


def copy(vault: Vault, stats: Mapping[str, os.stat_result], *, seen_at: float) -> str:
    """The tree of these files, which were looked at no earlier than `seen_at`.

    Each step is kept, so a copy that runs out of time is taken up where it stopped.
    """
    vault.make()
    tree, known = last(vault.own(LAST))
    stamps = {p: (i.st_ctime_ns, i.st_mtime_ns, i.st_size, i.st_ino) for p, i in stats.items()}
    gone = known.keys() - stamps.keys()
    changed = [path for path, stamp in stamps.items() if stamp != known.get(path)]
    for paths in _steps([*gone, *changed], stats):
        commands = [_START, b'M 040000 %b ""\n' % tree.encode()]
        for path in paths:
            if path not in gone and (content := _content(vault, path, stats[path])):
                commands.append(content)
                settled = stats[path].st_ctime < seen_at - _RECENT_SECONDS
                known[path] = stamps[path] if settled else ()
            elif known.pop(path, None) is not None:
                commands.append(b"D %b\n" % _quoted(path))
        # Unlike `update-index` and `write-tree`, it writes one pack and not a file for each folder.
        stdin = b"".join([*commands, _END])
        answer = vault.git("fast-import", "--quiet", "--done", "--depth=0", stdin=stdin)
        tree = answer.split()[2].decode() if known else EMPTY
        files.replace(vault.own(LAST), marshal.dumps((tree, known)))
    return tree


def _steps(paths: list[str], stats: Mapping[str, os.stat_result]) -> Iterator[list[str]]:
    start = size = 0
    for end, path in enumerate(paths, 1):
        size += stats[path].st_size if path in stats else 0
        if size >= _BYTES_PER_STEP or end == len(paths):
            yield paths[start:end]
            start, size = end, 0


def _content(vault: Vault, path: str, info: os.stat_result) -> bytes | None:
    """The command that stores a file. None if it has gone meanwhile."""
    full = f"{vault.project.root}/{path}"
    data: bytes | None
    if stat.S_ISLNK(info.st_mode):
        mode, data = b"120000", os.fsencode(os.readlink(full)) if os.path.islink(full) else None
    else:
        mode, data = b"100755" if info.st_mode & 0o100 else b"100644", files.read(full)
    if data is None:
        return None
    return b"M %b inline %b\ndata %d\n%b\n" % (mode, _quoted(path), len(data), data)


def _quoted(path: str) -> bytes:
    return b'"%b"' % re.sub(rb'["\\\n]', lambda found: b"\\%03o" % found[0][0], os.fsencode(path))
