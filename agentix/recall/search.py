"""Searching knowledge by words and by meaning."""

import contextlib
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from agentix import trouble
from agentix.errors import BadInput
from agentix.memory import nodes
from agentix.memory.finding import Kind, State
from agentix.memory.nodes import Node
from agentix.memory.visibility import Visible, visible
from agentix.project import Project
from agentix.recall import model, ranking
from agentix.recall.embedding import embed_waiting
from agentix.recall.index import SearchIndex, WordMatches
from agentix.recall.model import Mode
from agentix.recall.ranking import Match
from agentix.recall.terms import query_terms
from agentix.store.connection import BUSY_SECONDS, UNAVAILABLE
from agentix.workspace import Workspace

if TYPE_CHECKING:
    from agentix.recall.encoder import Encoder

_HOOK_CATCH_UP = 6000  # More changes than this are left to the service.
_CANDIDATES = 60
_ADJUSTED = 15  # How far past the limit a node may start and still be lifted into it.
_EMBEDDED_BY_A_QUERY = 8
_ALL_WORDS = 8  # What has all of more words than this scores high anyway.


class Filter(NamedTuple):
    kinds: Sequence[Kind] = ()
    state: State | None = None
    paths: Sequence[str] = ()  # Files or folders.


class Ranked(NamedTuple):
    node: Node
    score: float
    match: Match
    adjustments: dict[str, float]


class Found(NamedTuple):
    ranked: list[Ranked]
    total: int
    mode: Mode  # As it turned out.
    strong: int = 0  # How many match well enough to be shown unasked.


class _Resident:
    """The model of a process that serves many hooks. No hook waits for it to load."""

    def __init__(self) -> None:
        self.allowed = False
        self._encoder: Encoder | None = None
        self._started = threading.Lock()

    def encoder(self, project: Project, folder: str) -> "Encoder | None":
        if self.allowed and self._started.acquire(blocking=False):
            threading.Thread(target=self._load, args=(project, folder), daemon=True).start()
        return self._encoder

    def _load(self, project: Project, folder: str) -> None:
        self._encoder = _load(project, folder)


_RESIDENT = _Resident()
EVERYTHING = Filter()


def keep_model_loaded() -> None:
    """Lets this process's hooks search by meaning. Elsewhere a hook goes by words alone."""
    _RESIDENT.allowed = True


def warm_up(project: Project) -> "Encoder | None":
    """The model for a hook, if it is ready. If it is not, it may be for the next one."""
    folder = model.location(project) if _RESIDENT.allowed else None
    return _RESIDENT.encoder(project, folder) if folder else None


def search(
    workspace: Workspace,
    query: str,
    *,
    limit: int,
    mode: Mode = Mode.HYBRID,
    only: Filter = EVERYTHING,
    near: Sequence[str] = (),
    unasked: bool = False,
    in_hook: bool = False,
) -> Found:
    """The best matches first, or none if even the best is poor. `unasked` sets a higher bar."""
    terms = query_terms(query, unasked=unasked)
    if not terms:
        return Found([], 0, Mode.LEXICAL)
    index = _current(workspace, in_hook=in_hook)
    encoder = warm_up(workspace.project) if in_hook else _encoder(workspace, index, mode)
    among = _entries(workspace, index, only)
    count = max(_CANDIDATES, limit + _ADJUSTED)
    vector = encoder.embed(query) if encoder and index.has_vectors() else None
    mode = Mode.LEXICAL if vector is None else mode
    words = WordMatches({}, 0) if mode is Mode.SEMANTIC else index.search(terms, count, among)
    cosines = {}
    if vector is not None:
        cosines = index.vectors().cosines(vector, also=words.scores, at_least=count, among=among)
    complete = index.having_all(terms) if words.total and 2 <= len(terms) <= _ALL_WORDS else set()
    matches = ranking.fuse(words.scores, cosines, complete, index.size())
    if unasked:
        convincing = any(match.is_strong for _, match in matches[:3])
    else:  # Whoever asks for a word or two gets what has them, however common they are.
        convincing = len(terms) <= 2 and words.total > 0
        convincing = convincing or any(match.is_plausible for _, match in matches[:10])
    if not convincing:
        return Found([], 0, mode)
    best = matches[: limit + _ADJUSTED]
    ranked = _ranked(workspace, index, best, near)
    total = max(words.total, len(matches)) - (len(best) - len(ranked))
    strong = complete.union(entry for entry, match in matches if match.is_strong)
    return Found(ranked[:limit], total, mode, len(strong))


def _ranked(
    workspace: Workspace, index: SearchIndex, matches: list[tuple[int, Match]], near: Sequence[str]
) -> list[Ranked]:
    ids = index.node_ids([entry for entry, _ in matches])
    by_id = {ids[entry]: match for entry, match in matches if entry in ids}
    ranked = []
    for node in nodes.load(workspace, list(by_id)):
        if visible(node) is not Visible.NOTHING:
            match, shares = by_id[node.id], ranking.adjustments(node, near)
            ranked.append(Ranked(node, match.relevance * (1 + sum(shares.values())), match, shares))
    return sorted(ranked, key=lambda each: -each.score)


def _current(workspace: Workspace, *, in_hook: bool) -> SearchIndex:
    """A hook would rather search a stale index than wait."""
    index = workspace.kept(SearchIndex)
    if not in_hook:
        index.update()
    elif 0 < index.behind() <= _HOOK_CATCH_UP:
        index.cache.connection.set_busy_timeout(100)
        with contextlib.suppress(*UNAVAILABLE):
            index.update()
        index.cache.connection.set_busy_timeout(int(BUSY_SECONDS * 1000))
    return index


def _encoder(workspace: Workspace, index: SearchIndex, mode: Mode) -> "Encoder | None":
    folder = None if mode is Mode.LEXICAL else model.location(workspace.project)
    encoder = _load(workspace.project, folder) if folder and index.size() else None
    if mode is Mode.SEMANTIC and not folder:
        raise BadInput(f"Search here is {model.describe(workspace.project).detail}")
    # What was remembered a moment ago need not wait for the job; a backlog does.
    if encoder and len(index.unembedded(_EMBEDDED_BY_A_QUERY + 1)) <= _EMBEDDED_BY_A_QUERY:
        with contextlib.suppress(*UNAVAILABLE):  # Then the job does it.
            embed_waiting(index, encoder, _EMBEDDED_BY_A_QUERY)
    return encoder


def _load(project: Project, folder: str) -> "Encoder | None":
    try:
        from agentix.recall import encoder

        return encoder.loaded(folder)
    except Exception as error:  # onnxruntime's errors have no common class.
        message = f"The model cannot be loaded ({type(error).__name__}), so search is lexical."
        trouble.record(project, "model", f"{message} Run `agentix init --model`.")
        return None


def _entries(workspace: Workspace, index: SearchIndex, only: Filter) -> list[int] | None:
    if not any(only):
        return None
    ids = None
    if only.paths:
        sql = "SELECT node_id FROM anchor WHERE path = ? OR (path > ? AND path < ?) OR ? = '.'"
        rows = (workspace.store.rows(sql, p, f"{p}/", f"{p}0", p) for p in only.paths)
        ids = {id for found in rows for (id,) in found}
    if only.state not in (State.VALIDATED, State.SUSPECT):
        return index.entries(only.kinds, only.state, ids)
    doubted = nodes.suspect_ids(workspace)  # Only the worktree can tell these two apart.
    suspect = index.entries(only.kinds, State.VALIDATED, doubted if ids is None else doubted & ids)
    if only.state is State.SUSPECT:
        return suspect
    return list(set(index.entries(only.kinds, State.VALIDATED, ids)).difference(suspect))
