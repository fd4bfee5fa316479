"""Watching the worktrees. Events say that something may have changed; the job finds what."""

import os
import threading
import time
from collections.abc import Callable, Iterator

import structlog
from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver, ObservedWatch

from agentix import git
from agentix import project as projects
from agentix.code.jobs import request_reindex
from agentix.queue import doorbell
from agentix.workspace import Workspace

_QUIET_SECONDS = 0.01
_LONGEST_BURST_SECONDS = 0.5
_RESCAN_SECONDS = 30
_FALLBACK_SECONDS = 10
_MAX_WATCHES = 200  # Each is a thread.
_SMALL_TREE = 10  # Folders in an ignored tree that is cheaper to watch than to go around.
_WANTED = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.EventsLostEvent,
]

log = structlog.get_logger(__name__)


class Watcher:
    def __init__(
        self, workspace: Workspace, on_request: Callable[[str], None] | None = None
    ) -> None:
        self._workspace = workspace
        self._on_request = on_request or (
            lambda _: doorbell.ring(workspace.project, doorbell.Lane.ANY)
        )
        self._observer = Observer()
        self._stirred = threading.Event()
        self._trees: dict[str, _Tree] = {}

    def run(self) -> None:
        self._observer.start()
        while self._workspace.project.initialised:
            self._follow_worktrees()
            for tree in self._trees.values():
                if (paths := tree.to_reindex()) is not None:
                    request_reindex(self._workspace.store, tree.root, paths)
                    self._on_request(tree.root)
            blind = any(tree.blind for tree in self._trees.values())
            if self._stirred.wait(_FALLBACK_SECONDS if blind else _RESCAN_SECONDS):
                self._let_settle()

    def _let_settle(self) -> None:
        ends = time.monotonic() + _LONGEST_BURST_SECONDS
        self._stirred.clear()
        while time.monotonic() < ends and self._stirred.wait(_QUIET_SECONDS):
            self._stirred.clear()

    def _follow_worktrees(self) -> None:
        roots = {each.root for each in projects.worktrees(self._workspace.project)}
        for root in set(self._trees) - roots:
            self._trees.pop(root).watch(set())
        for root in roots - set(self._trees):
            self._trees[root] = _Tree(root, self._observer, self._stirred)


class _Tree(events.FileSystemEventHandler):
    """One worktree. It starts out dirty, so a sweep finds what changed while nobody watched."""

    def __init__(self, root: str, observer: BaseObserver, stirred: threading.Event) -> None:
        self.root = root
        self.blind = False  # The system gave us too few watches, so we sweep now and then.
        self._observer, self._stirred = observer, stirred
        self._lock = threading.Lock()
        self._watches: dict[tuple[str, bool], ObservedWatch] = {}
        self._ignored: tuple[str, ...] = (".git/",)
        self._touched: set[str] = set()
        self._reshaped = self._unknown = True

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        full = (os.fsdecode(path) for path in (event.src_path, event.dest_path) if path)
        ending = "/" if event.is_directory else ""
        paths = [path[len(self.root) + 1 :].replace(os.sep, "/") + ending for path in full]
        lost = isinstance(event, events.EventsLostEvent)
        if (paths := [path for path in paths if not path.startswith(self._ignored)]) or lost:
            rules = any(path.endswith(".gitignore") for path in paths)
            with self._lock:
                self._touched.update(paths)
                self._reshaped |= event.is_directory or rules or lost
                self._unknown |= rules or lost
            self._stirred.set()

    def to_reindex(self) -> set[str] | None:
        """The files that events named, an empty set for a sweep, or None for nothing."""
        with self._lock:
            touched, reshaped, unknown = self._touched, self._reshaped, self._unknown
            self._touched, self._reshaped, self._unknown = set(), False, False
        try:
            if reshaped:
                self._plan()
            if unknown or self.blind:
                return set()
            touched.discard("/")
            if touched and (wanted := touched - self._ignored_among(touched)):
                return set() if reshaped else wanted
            return None
        except git.GitError as error:
            log.warning("sweeping, as git cannot say what is ignored", error=str(error))
            return set() if os.path.isdir(self.root) else None

    def watch(self, wanted: set[tuple[str, bool]]) -> None:
        self.blind = len(wanted) > _MAX_WATCHES
        for folder, recursive in sorted(wanted - set(self._watches))[
            : max(_MAX_WATCHES - len(self._watches), 0)
        ]:
            try:
                path = os.path.join(self.root, folder) if folder else self.root
                watch = self._observer.schedule(
                    self, path, recursive=recursive, event_filter=_WANTED
                )
                self._watches[folder, recursive] = watch
            except FileNotFoundError:
                continue  # It went while we planned, and its parent tells us so.
            except OSError as error:
                log.warning("cannot watch; sweeping instead", folder=folder, error=str(error))
                self.blind = True
                break
        for unwanted in set(self._watches) - wanted:
            self._observer.unschedule(self._watches.pop(unwanted))

    def _plan(self) -> None:
        """Watch around large ignored trees: watchdog would watch every folder in them."""
        listing = "ls-files -z --others --ignored --exclude-standard --directory".split()
        folders = [path for path in git.records(git.run(self.root, *listing)) if path.endswith("/")]
        self._ignored = (".git/", *self._ignored_among(set(folders)))
        avoided = {
            ".git",
            *(f[:-1] for f in self._ignored if _is_large(os.path.join(self.root, f))),
        }
        above = {f.rsplit("/", n)[0] for f in avoided for n in range(1, f.count("/") + 1)} | {""}
        wanted = {(folder, False) for folder in above}
        for folder in above:
            children = set(_subfolders(self.root, folder)) - above - avoided
            wanted |= {(child, True) for child in children if f"{child}/" not in self._ignored}
        # A folder that was replaced has the same name but needs a new watch.
        dead = {emitter.watch for emitter in self._observer.emitters if not emitter.is_alive()}
        self.watch({key for key, watch in self._watches.items() if watch not in dead})
        self.watch(wanted)

    def _ignored_among(self, paths: set[str]) -> set[str]:
        stdin = b"".join(os.fsencode(path) + b"\0" for path in paths)
        output = git.run(self.root, "check-ignore", "-z", "--stdin", stdin=stdin, accept=(0, 1))
        return set(git.records(output))


def _subfolders(root: str, folder: str) -> Iterator[str]:
    _, names, _ = next(os.walk(os.path.join(root, folder)), ("", [], []))
    for name in names:
        if not os.path.islink(os.path.join(root, folder, name)):
            yield f"{folder}/{name}" if folder else name


def _is_large(folder: str) -> bool:
    return any(number >= _SMALL_TREE for number, _ in enumerate(os.walk(folder)))
