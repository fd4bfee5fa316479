"""A cure whose code has changed, and whose tests have passed on the new code, holds again."""

from collections.abc import Iterator
from typing import NamedTuple

from agentix import git
from agentix.activity import Activity
from agentix.capture import ingest
from agentix.checks import result as results
from agentix.checks.result import Doubt, Failure, Result
from agentix.checks.scripts import likely_clears
from agentix.code import anchors
from agentix.code.anchors import Anchor
from agentix.code.symbols import symbols_of
from agentix.memory import changes, hunks, knowledge
from agentix.memory import failures as filing
from agentix.memory.finding import FIRST_HAND, Draft, Finding, load_draft
from agentix.memory.history import cited
from agentix.queue.job import Effect, Kind
from agentix.store.connection import Store
from agentix.workspace import Workspace

REVALIDATE = Kind("revalidate", timeout=300, long=True)

_SOURCE = "passed:"
_CURES = 500
_CHECKS = 20


class Cure(NamedTuple):
    id: str
    draft: Draft
    at: float
    failed: Result
    failures: list[Failure]

    @property
    def paths(self) -> list[str]:
        return [anchor.path for anchor in self.draft.anchors if anchor.hash]


class Pass(NamedTuple):
    activity_id: int
    at: float
    result: Result


def revalidate(workspace: Workspace, worktree: str) -> Effect | None:
    """Each cure is anchored to the code of the latest check that passed its tests."""
    store = workspace.store
    with store.reading():
        rows = store.rows(
            "SELECT activity_id, at, detail FROM observation WHERE worktree = ? AND kind = 'check' "
            "ORDER BY at DESC, session DESC, detail DESC LIMIT ?",
            *(worktree, _CHECKS),
        )
        checks = [Pass(id, at, results.loads(detail)) for id, at, detail in rows]
        proofs: dict[int, list[Cure]] = {}
        for cure in _cures(store):
            if proof := next((check for check in checks if _proves(check, cure)), None):
                proofs.setdefault(proof.activity_id, []).append(cure)
        runs = ingest.stored(store, list(proofs))
        sql = "SELECT node_id, source, at, draft FROM occurrence WHERE source BETWEEN ? AND ?"
        earlier = {row[0]: row[1:] for row in store.rows(sql, f"{_SOURCE}0", f"{_SOURCE}a")}
    outdated, findings = [], []
    for id, cures in proofs.items():
        if runs[id].origin not in FIRST_HAND:
            continue
        for cure, draft in _anchored_anew(workspace, runs[id], cures):
            source, at, stored = earlier.get(cure.id, (None, 0, None))
            if at > runs[id].at or (stored and load_draft(stored) == draft):
                continue
            outdated += [(cure.id, source)] if source else []
            findings += [_finding(cure, draft, id, runs[id])] if draft != cure.draft else []

    def write(store: Store) -> str:
        for node_id, source in outdated:
            knowledge.retract(store, node_id, source)
        for finding in findings:
            knowledge.record(store, finding)
        return f"{len(findings)} cures validated again"

    return write if outdated or findings else None


def _cures(store: Store) -> Iterator[Cure]:
    """Each as it was last learned, with the failures that it ended then."""
    seen = set()
    for id, draft, at, detail in store.rows(
        "SELECT cure.id, draft, occurrence.at, detail FROM (SELECT id FROM node "
        "WHERE kind = 'cure' AND state = 'validated' ORDER BY updated_at DESC LIMIT ?) AS cure "
        "JOIN occurrence ON occurrence.node_id = cure.id AND validated = 1 "
        "JOIN citation ON citation.node_id = cure.id AND citation.source = occurrence.source "
        "AND role = 'failing run' "
        "JOIN observation ON observation.activity_id = citation.activity_id "
        "AND observation.kind = 'check' ORDER BY occurrence.at DESC",
        _CURES,
    ):
        if id in seen:
            continue
        failed = results.loads(detail)
        if failures := filing.filed(store, id, failed.failures):
            seen.add(id)
            yield Cure(id, load_draft(draft), at, failed, failures)


def _proves(check: Pass, cure: Cure) -> bool:
    result = check.result
    if check.at < cure.at or Doubt.EDITED_AFTER in result.doubts:
        return False
    # Where the output does not name what it skipped, one more skip may be the cure's own test.
    if (result.skipped or 0) - len(result.skipping) > (cure.failed.skipped or 0):
        return False
    return all(likely_clears(result, failure, cure.failed) for failure in cure.failures)


def _anchored_anew(
    workspace: Workspace, run: Activity, cures: list[Cure]
) -> list[tuple[Cure, Draft]]:
    """Every check asks this of hundreds of cures, so only files that have changed are read."""
    paths = {path for cure in cures for path in cure.paths}
    blobs = _blobs(workspace, run, paths) if paths else {}
    judged = workspace.kept(_judged)
    keys = {cure.id: (cure.draft, tuple(map(blobs.get, cure.paths))) for cure in cures}
    new = [cure for cure in cures if cure.id not in judged or judged[cure.id][0] != keys[cure.id]]
    wanted = {blobs[path]: path for cure in new for path in cure.paths if blobs.get(path)}
    read = changes.texts_of(workspace, wanted) if wanted else {}
    for cure in new:
        texts = {path: read.get(blobs[path]) for path in cure.paths if blobs.get(path)}
        unread = None in texts.values()  # Its text may still arrive.
        judged[cure.id] = None if unread else keys[cure.id], _as_it_holds(cure.draft, texts)
    return [(cure, draft) for cure in cures if (draft := judged[cure.id][1])]


def _judged(_workspace: Workspace) -> dict[str, tuple[object, Draft | None]]:
    """By cure: its draft and its files' blobs when it was last judged, and what came of that."""
    return {}


def _as_it_holds(draft: Draft, texts: dict[str, str | None]) -> Draft | None:
    fresh = [_moved(anchor, texts.get(anchor.path)) for anchor in draft.anchors]
    held = tuple(anchor for anchor in fresh if anchor)
    # If the bug is back and its test passes, that test no longer says anything about it.
    undone = hunks.standing(hunks.of_text(draft.text), texts.get) is hunks.Fix.UNDONE
    return draft._replace(anchors=held) if len(held) == len(fresh) and not undone else None


def _moved(anchor: Anchor, text: str | None) -> Anchor | None:
    """None if the code is gone, or unknown."""
    if not anchor.hash or text is None:
        return None if anchor.hash else anchor
    if not anchor.symbol:
        return anchors.around(anchor.path, text, [0])[0]
    hashes = [each.hash for each in symbols_of(anchor.path, text) if each.name == anchor.symbol]
    if not hashes:
        return None
    return anchor if anchor.hash in hashes else anchor._replace(hash=hashes[0])


def _blobs(workspace: Workspace, run: Activity, paths: set[str]) -> dict[str, str]:
    """The files as the check saw them. Without a snapshot, as the last edit of each left them."""
    if run.snapshot is None:
        return {path: _last_edited(workspace.store, run, path) for path in paths}
    try:
        return changes.blobs_at(workspace.project.common_dir, run.snapshot, paths)
    except git.GitError:  # The commit has been rewritten and collected.
        return {}


def _last_edited(store: Store, run: Activity, path: str) -> str:
    id = store.value(
        "SELECT activity_id FROM observation WHERE worktree = ? AND kind = 'edit' "
        "AND at BETWEEN ? AND ? AND summary = ? ORDER BY at DESC LIMIT 1",
        *(run.worktree, run.at - 3600, run.at, path),
    )
    return ingest.stored(store, [id])[id].blob if id else ""


def _finding(cure: Cure, draft: Draft, activity_id: int, run: Activity) -> Finding:
    proof = cited("passed again", activity_id, run)
    return Finding(cure.id, draft, f"{_SOURCE}{activity_id}", run.at, True, (proof,))
