"""A recall set from any repository with a CHANGES.rst: each entry asks for its commit."""

import re
import subprocess

CHANGELOGS = ("CHANGES.rst", "CHANGES")
MEMORIES = 2000


def derive(repository):
    """Memories and queries, in the form of the sets under AGENTIX_BENCH_RECALL."""
    commits = _log(repository, f"-n{MEMORIES}", "--format=%x00%H %aI %B")
    memories = {}
    for commit in commits:
        id, at, message = commit.split(" ", 2)
        memories[id] = {"id": id, "text": _plain(message), "paths": [], "created_at": at}
    queries = []
    for patch in _log(repository, "-p", "-U0", "--format=%x00%H", "--", *CHANGELOGS):
        id, *lines = patch.splitlines()
        added = [line[1:] for line in lines if line.startswith("+") and line[:3] != "+++"]
        removed = [line for line in lines if re.match(r"-(?!--).*\w", line)]
        entries = [line for line in added if re.match(r"[-*] +\S", line)]
        if id in memories and len(entries) == 1 and not removed:
            words = _plain(" ".join(added[added.index(entries[0]) :])[1:])
            if len(words.split()) >= 5 and len(memories[id]["text"].split()) >= 3:
                queries.append({"query": words, "relevant": [id]})
    return [memory for memory in memories.values() if memory["text"]], queries


def _log(repository, *options):
    command = ["git", "-C", repository, "log", "--no-merges", *options]
    return subprocess.check_output(command, text=True, errors="replace").split("\0")[1:]


def _plain(text):
    """Without issue numbers, which would give the answer away, and without markup and names."""
    noise = r":(issue|pr|ghsa):`[^`]*`|#\d+|https?://\S+|(?im:^[\w-]+-by:.*)|:\w+:(?=`)|[`~]"
    return " ".join(re.sub(noise, "", text).split())
