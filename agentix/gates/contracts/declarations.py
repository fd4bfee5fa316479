"""The tests of many files, from a cache by content, as a large suite takes seconds to parse."""

import json
from _blake2 import blake2b
from collections.abc import Iterable
from contextlib import closing, suppress

from agentix import __version__
from agentix.gates import testcases
from agentix.gates.testcases import Declared
from agentix.store.cache import open_cache
from agentix.store.connection import UNAVAILABLE, Store
from agentix.workspace import Workspace

_SCHEMA = f"""-- Read by agentix {__version__}
CREATE TABLE file (id INTEGER PRIMARY KEY, digest TEXT UNIQUE, path TEXT, tests TEXT);
CREATE INDEX file_path ON file (path)
"""
_VERSIONS_KEPT = 3  # Of each path: the committed one, the staged one and the one on disk.
_BATCH = 100  # Files. A hook that runs out of time has still done some of the next one's work.


def of(workspace: Workspace, sources: Iterable[tuple[str, str]]) -> list[Declared]:
    """From pairs of a path and its text. The names are redacted, as a title is free text."""
    found: list[Declared] = []
    new: list[tuple[str, str, str]] = []
    with closing(open_cache(workspace.project.cache("tests.db"), _SCHEMA)) as cache:
        for path, source in sources:
            ending = path.rpartition(".")[2]
            digest = blake2b(f"{ending} {source}".encode(), digest_size=16).hexdigest()
            if (tests := cache.value("SELECT tests FROM file WHERE digest = ?", digest)) is None:
                read = testcases.declared(path, source)
                tests = json.dumps([(workspace.redactor.text(t.name), *t[2:]) for t in read])
                new.append((digest, ascii(path), tests))
            found += (Declared(path, *fields) for fields in json.loads(tests))
            if len(new) == _BATCH:
                _keep(cache, new)
                new.clear()
        if new:
            _keep(cache, new)
    return found


def _keep(cache: Store, new: list[tuple[str, str, str]]) -> None:
    with suppress(*UNAVAILABLE), cache.transaction():  # They are only parsed again.
        cache.run_many("INSERT OR IGNORE INTO file VALUES (NULL, ?, ?, ?)", new)
        cache.run_many(
            "DELETE FROM file WHERE id IN "
            "(SELECT id FROM file WHERE path = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
            [(path, _VERSIONS_KEPT) for _, path, _ in new],
        )
