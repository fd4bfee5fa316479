"""`import`: read, check and redact now; record through the queue."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from agentix.activity import Activity, Origin
from agentix.capture import ingest, preparation
from agentix.errors import BadInput, Status
from agentix.importers import commits, history, repository, sources, staging
from agentix.importers.item import Entries, Item, Policy, Rejected, Skipped
from agentix.importers.transcripts import reading as transcripts
from agentix.memory import knowledge
from agentix.queue.job import Priority
from agentix.settings.patterns import checked
from agentix.workspace import Workspace

_ERRORS_LISTED = 100
_PREVIEWED = 20


class Imported(NamedTuple):
    status: Status
    dry_run: bool
    imported: int  # Pieces of knowledge.
    activities: int  # From transcripts. The learning rules read them like any others.
    duplicate: int
    skipped: dict[str, int]
    rejected: int
    errors: list[Rejected]
    preview: list[str]
    policies: list[Policy]  # For the guard, if a person vouches for them.
    enforced: bool = False


def run(
    workspace: Workspace,
    paths: Sequence[str],
    *,
    git: bool = False,
    past_conversations: bool = False,
    validated: bool = False,
    dry_run: bool = False,
    progress: Callable[[int], None] = lambda _: None,
) -> Imported:
    """Importing the same thing again adds nothing."""
    intake = _Intake(workspace, validated, dry_run, progress)
    files = [
        (file, file == path, False) for path in paths for file in sources.expand(workspace, path)
    ]
    if past_conversations:
        folders = transcripts.folders()
        files += [
            (f, False, True)
            for each in folders
            for f in sources.expand(workspace, each)
            if ".json" in f
        ]
    for file, named, only_transcripts in files:
        try:
            intake.take(
                sources.read(workspace, file, named=named, only_transcripts=only_transcripts), file
            )
        except (BadInput, ValueError, OSError) as error:
            if len(files) == 1 and isinstance(error, BadInput):
                raise
            intake.take(iter([Rejected("", workspace.redactor.text(str(error)))]), file)
    if (git or any(sources.is_project(workspace, path) for path in paths)) and (
        sha := repository.head(workspace)
    ):
        intake.validated = False  # Nobody has read these.
        intake.take(
            history.lessons(commits.log(workspace.project.common_dir, sha, repository.DEPTH)), "git"
        )
        if not dry_run:
            repository.request(workspace, history.RECENT)
    return intake.result()


class _Intake:
    def __init__(
        self, workspace: Workspace, validated: bool, dry_run: bool, progress: Callable[[int], None]
    ) -> None:
        self.validated = validated
        self._workspace, self._dry_run, self._progress = workspace, dry_run, progress
        self._items: list[Item] = []
        self._activities: list[Activity] = []
        self._seen: set[tuple[str, str]] = set()
        self._hooked_since: dict[str, float] = {}
        self._counts, self._skipped = Counter[str](), Counter[str]()
        self._errors: list[Rejected] = []
        self._preview: list[str] = []
        self._policies: list[Policy] = []

    def take(self, entries: Entries, origin: str) -> None:
        try:
            for entry in entries:
                if isinstance(entry, Item) and not entry.text.strip():
                    entry = Skipped("no text")
                if isinstance(entry, Item):
                    self._item(staging.redacted(self._workspace, entry))
                elif isinstance(entry, Activity):
                    self._activity(preparation.redacted(self._workspace, entry))
                elif isinstance(entry, Policy):
                    self._policy(entry, origin)
                elif isinstance(entry, Skipped):
                    self._skipped[entry.reason] += 1
                else:
                    self._reject(f"{origin}, {entry.place}".rstrip(", "), entry.error)
                if len(self._items) + len(self._activities) >= 10 * staging.BATCH:
                    self._flush()
        finally:
            self._flush()

    def result(self) -> Imported:
        counts = self._counts
        return Imported(
            Status.ERROR if counts["rejected"] else Status.OK,
            self._dry_run,
            counts["items"],
            counts["activities"],
            counts["duplicate"],
            dict(self._skipped),
            counts["rejected"],
            self._errors,
            self._preview,
            self._policies,
        )

    def _item(self, item: Item) -> None:
        found = staging.finding(item, validated=self.validated)
        store, key = self._workspace.store, (found.node_id, found.source)
        if knowledge.is_purged(store, found.node_id, item.text):
            self._skipped["purged"] += 1
            return
        if item.dump is not None:  # Loading it again is harmless, and it may have grown.
            known = store.value("SELECT 1 FROM node WHERE id = ?", item.ref)
            self._counts.update(duplicate=bool(known), items=-bool(known))
        elif key in self._seen or staging.is_recorded(store, found):
            self._counts["duplicate"] += 1
            return
        self._seen.add(key)
        self._items.append(item)
        if self._dry_run and len(self._preview) < _PREVIEWED:
            self._preview.append(f"{item.kind}: {found.draft.title}")

    def _activity(self, activity: Activity) -> None:
        """From the moment that hooks saw a conversation, they saw it better than its transcript."""
        store, session = self._workspace.store, activity.session
        if session not in self._hooked_since:
            sql = "SELECT min(at) FROM activity WHERE session = ? AND body NOT LIKE ?"
            first = store.value(sql, session, f'%"origin": "{Origin.IMPORT}"%')
            self._hooked_since[session] = float("inf") if first is None else first - 5
        if activity.at >= self._hooked_since[session] or ingest.is_stored(store, activity):
            self._counts["duplicate"] += 1
        else:
            self._activities.append(activity)

    def _policy(self, policy: Policy, origin: str) -> None:
        pattern, decision, reason, instead = map(self._workspace.redactor.text, policy)
        try:
            self._policies.append(Policy(checked(pattern), decision, reason[:500], instead[:200]))
        except ValueError as error:
            self._reject(origin, f"the pattern {pattern!r:.200} {error}")

    def _reject(self, place: str, error: str) -> None:
        self._counts["rejected"] += 1
        if len(self._errors) < _ERRORS_LISTED:
            self._errors.append(Rejected(place, self._workspace.redactor.text(error)))

    def _flush(self) -> None:
        items, activities, self._items, self._activities = self._items, self._activities, [], []
        if not self._dry_run and (items or activities):
            staging.stage(self._workspace.store, items, validated=self.validated)
            ingest.ingest(self._workspace.store, activities, priority=Priority.BULK)
        self._counts.update(items=len(items), activities=len(activities))
        self._progress(len(items) + len(activities))
