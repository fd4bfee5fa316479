"""Reading git's log, with each path as it is called today."""

import os
from typing import NamedTuple

from agentix import git


class Commit(NamedTuple):
    sha: str
    at: float
    message: str
    paths: tuple[str, ...]  # Of the files that it changed, those that still exist.
    size: int  # How many it changed in all.


def log(git_dir: str, tip: str, limit: int) -> list[Commit]:
    """The latest first, without merges."""
    options = (
        "-z",
        "--name-status",
        "--no-merges",
        "--no-show-signature",
        "--encoding=UTF-8",
        "-M",
    )
    output = git.run(
        git_dir, "log", *options, "--format=%x00%x01%H %at%n%B", f"-{limit}", tip, "--"
    )
    alive = git.records(git.run(git_dir, "ls-tree", "-r", "-z", "--name-only", tip))
    today = {path: path for path in alive if path.isprintable()}
    commits = []
    for record in output.split(b"\0\x01")[1:]:
        head, _, changes = record.partition(b"\0")
        header, _, message = head.decode(errors="replace").partition("\n")
        sha, at = header.split()
        fields, paths, size = iter(os.fsdecode(changes).strip("\0\n").split("\0")), [], 0
        for status in filter(None, fields):
            old = new = next(fields)
            if status[0] in "RC":
                new = next(fields)
            if new in today:
                paths.append(today[new])
                if status[0] == "R":
                    today[old] = today.pop(new)
            size += 1
        commits.append(Commit(sha, float(at), message.strip(), tuple(paths), size))
    return commits
