"""What a list of targets, or the work since a commit, changes."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from agentix import files, git
from agentix.code.graph import Graph, is_under
from agentix.code.recording import function_hashes, outermost_functions
from agentix.code.symbols import outline_of
from agentix.errors import BadInput

_MAX_COMPARED = 200


class Change(NamedTuple):
    path: str
    functions: frozenset[str] = frozenset()  # The bodies that changed, if nothing else did.
    why_whole: str = ""


def was_tracked(root: str, path: str) -> bool:
    literal = {"GIT_LITERAL_PATHSPECS": "1"}
    return bool(
        git.run(root, "log", "-1", "--all", "--format=%h", "--", path, env=literal, accept=(0, 128))
    )


def commit_of(root: str, reference: str) -> str:
    """Empty if there is no such commit."""
    arguments = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{reference}^{{commit}}")
    return git.run(root, *arguments, accept=(0, 1, 128)).decode().strip()


def paths_since(root: str, reference: str) -> list[str]:
    """Committed or not. A renamed file counts under both its names."""
    if not (commit := commit_of(root, reference)):
        raise BadInput(f"{reference!r} is not a commit of this repository.")
    changed = git.run(root, "diff", "-z", "--name-only", "--no-renames", commit, "--")
    untracked = git.run(root, "ls-files", "-z", "--others", "--exclude-standard")
    # Git lists another worktree that lies in this one, as a folder.
    paths = git.records(changed + untracked)
    return [p for p in paths if not (p.endswith("/") and os.path.isfile(f"{root}/{p}.git"))]


def of_targets(graph: Graph, targets: Iterable[str], base: str | None) -> Iterator[Change]:
    """A folder stands for its files. A file stands for how it differs from `base`, if it does."""
    paths: dict[str, None] = {}
    for given in targets:
        if "::" in given:
            yield _of_symbol(graph, given)
        elif given not in graph.files and os.path.isdir(os.path.join(graph.index.root, given)):
            inside = [p for p in graph.files if is_under(p, given)]
            paths |= dict.fromkeys(inside or [given])
        else:
            paths[given] = None
    compared = [path for path in paths if path.endswith(".py") and path in graph.files]
    old = (
        _versions(graph.index.root, base, compared)
        if base and len(compared) <= _MAX_COMPARED
        else None
    )
    for path in paths:
        if old is None or path not in compared:
            yield Change(path, why_whole="counts as a whole" if path in graph.files else "is gone")
        else:
            yield _compared(graph, path, old.get(path))


def _of_symbol(graph: Graph, given: str) -> Change:
    path, symbol = graph.target(given)
    for function in outermost_functions(graph.index.stored_symbols(path)):
        if (
            symbol
            and function.start_line <= symbol.start_line <= symbol.end_line <= function.end_line
        ):
            return Change(path, frozenset([function.name]))
    return Change(path, why_whole="is changed outside a function")


def _versions(root: str, base: str, paths: Sequence[str]) -> dict[str, bytes]:
    if not paths or not (commit := commit_of(root, base)):
        return {}
    listed = git.run(
        root, "ls-tree", "-z", commit, "--", *paths, env={"GIT_LITERAL_PATHSPECS": "1"}
    )
    ids = {
        path: info.split()[2] for info, _, path in (r.partition("\t") for r in git.records(listed))
    }
    blobs = git.read_blobs(root, ids.values())
    return {path: blobs[id] for path, id in ids.items() if id in blobs}


def _compared(graph: Graph, path: str, content: bytes | None) -> Change:
    if content is None:
        return Change(path, why_whole="is new")
    redactor = graph.index.workspace.redactor
    now = files.read(os.path.join(graph.index.root, path)) or b""
    text = redactor.source(path, content)
    if text is None or _hidden(graph, content) != _hidden(graph, now):
        return Change(path, why_whole="changed in text that is withheld as private")
    old = outline_of(path, text)
    if old.frame != graph.files[path].frame:
        return Change(path, why_whole="changed outside the bodies of its functions")
    before, after = function_hashes(old.symbols), function_hashes(graph.index.stored_symbols(path))
    changed = frozenset(name for name in after if after[name] != before.get(name))
    return Change(path, changed, "" if changed else "is named as a whole")


def _hidden(graph: Graph, content: bytes) -> list[bytes]:
    """Hashes are blind to what is redacted, but a test is not."""
    return [
        content[start:end] for start, end, _ in graph.index.workspace.redactor.scanner.scan(content)
    ]
