"""Which tests are contracts now, and which of them are broken or gone."""

import os
import re
import shlex
import time
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from agentix import files, git
from agentix.checks.result import Verdict, within
from agentix.errors import BadInput, Refused
from agentix.gates import ledger, policy, testcases
from agentix.gates.change import text_of
from agentix.gates.contracts import declarations
from agentix.gates.contracts.book import Book, Ended, Row
from agentix.gates.contracts.naming import Names
from agentix.gates.contracts.renames import successors
from agentix.gates.testcases import Declared
from agentix.results import Page
from agentix.workspace import Workspace

if TYPE_CHECKING:
    from agentix.gates.runs import Run

BROKEN = (Ended.FAILED, Ended.SKIPPED, Ended.MISSING)


class State(StrEnum):
    PROTECTED = "protected"
    VERIFIED = "verified"
    CANDIDATE = "candidate"
    FLAKY = "flaky"


class Contract(NamedTuple):
    id: str
    path: str
    state: State
    passes: int  # Counted up to 30.
    last: Ended | None  # In this worktree.
    passed_at: float
    override: str  # Why a person last set it aside.


class Standing:
    """The stored contracts, with the runs that no worker has counted yet."""

    def __init__(self, workspace: Workspace, uncounted: Sequence["Run"] = ()) -> None:
        self._workspace, self._histories = workspace, dict[str, bytes]()
        self.book = Book(workspace.store, workspace.project.worktree)
        if uncounted:
            from agentix.gates.contracts.counting import catch_up

            catch_up(workspace, self.book, uncounted)

    @cached_property
    def contracts(self) -> dict[str, Contract]:
        from agentix.memory.failures import flaky_tests

        rows, last = self.book.rows, self.book.last
        printed = flaky_tests(self._workspace.store) if rows else ()
        names = Names(rows.values() if printed else ())
        flaky = {row.id for name in printed for row in names.find(name)}
        protected = policy.protected_after(self._workspace)
        verified = self._workspace.settings.gates.verified_after

        def state(row: Row) -> State:
            if row.id in flaky:
                return State.FLAKY
            if row.passes >= protected:
                return State.PROTECTED
            return State.VERIFIED if row.passes >= verified else State.CANDIDATE

        return {
            id: Contract(
                *(id, row.path, state(row), row.passes, last[id].outcome if id in last else None),
                *(row.passed_at, row.override),
            )
            for id, row in rows.items()
        }

    @cached_property
    def protected(self) -> list[Contract]:
        return [each for each in self.contracts.values() if each.state is State.PROTECTED]

    def broken_files(self) -> set[str]:
        root = self._workspace.project.root
        paths = {each.path for each in self.protected if each.last in BROKEN}
        return {path for path in paths if os.path.isfile(os.path.join(root, path))}

    @cached_property
    def absent(self) -> list[Row]:
        """The protected tests that the working tree does not have under their name."""
        present = {test.id for test in self._on_disk({each.path for each in self.protected})}
        present |= {f"agentix.toml::{f.name}" for f in self._workspace.settings.frontend.flows}
        return [self.book.rows[each.id] for each in self.protected if each.id not in present]

    def vanished(self, branch: str) -> list[Contract]:
        """Those that were not renamed or moved either, and are no other branch's."""
        if not self.absent:
            return []
        everything = git.listed_files(self._workspace.project.root)
        new = [test for test in self._on_disk(everything) if test.id not in self.book.rows]
        renamed = successors(self.absent, new)
        gone = (row for row in self.absent if row.id not in renamed)
        return [self.contracts[row.id] for row in gone if self._was_here(row, branch)]

    def _was_here(self, row: Row, branch: str) -> bool:
        if (last := self.book.last.get(row.id)) and last.branch == branch:
            return True
        if row.path not in self._histories:
            asked = (
                "log",
                "-p",
                "-U0",
                "--no-ext-diff",
                "--format=",
                "--",
                f":(literal){row.path}",
            )
            root = self._workspace.project.root
            self._histories[row.path] = git.run(root, *asked, accept=(0, 128))
        name = re.escape(row.id.rpartition("::")[2].encode())
        return re.search(rb"(?<!\w)%s(?!\w)" % name, self._histories[row.path]) is not None

    def _on_disk(self, paths: Iterable[str]) -> list[Declared]:
        root = self._workspace.project.root
        held = filter(testcases.may_hold_tests, paths)
        sources = ((path, text_of(files.read(os.path.join(root, path)))) for path in held)
        return declarations.of(self._workspace, sources)


def current(workspace: Workspace) -> Standing:
    from agentix.gates import runs

    return Standing(workspace, runs.known(workspace).uncounted)


def protected_among(workspace: Workspace, tests: Sequence[Declared]) -> dict[str, Contract]:
    """By the id of each of these tests that is protected, also under an earlier name."""
    standing = current(workspace)
    protected = {each.id: each for each in standing.protected}
    found = {test.id: protected[test.id] for test in tests if test.id in protected}
    if protected and (new := [test for test in tests if test.id not in standing.contracts]):
        gone = [row for row in standing.absent if row.id not in found]
        found |= {test.id: protected[id] for id, test in successors(gone, new).items()}
    return found


def listed(
    workspace: Workspace, *, state: State | None = None, limit: int, offset: int = 0
) -> Page[Contract]:
    """The protected first. Candidates are listed only when they are asked for."""
    wanted = (state,) if state else (State.PROTECTED, State.VERIFIED, State.FLAKY)
    found = ranked(each for each in current(workspace).contracts.values() if each.state in wanted)
    return Page(found[offset : offset + limit], len(found), offset)


def ranked(contracts: Iterable[Contract]) -> list[Contract]:
    order = list(State)
    return sorted(contracts, key=lambda c: (order.index(c.state), c.last not in BROKEN, c.id))


def matching(standing: Standing, name: str) -> list[Contract]:
    """By id, by file or folder, or by a test's own name where only one has it."""
    contracts = standing.contracts
    if name in contracts:
        return [contracts[name]]
    if found := [each for id, each in contracts.items() if within(id, name)]:
        return found
    found = [each for id, each in contracts.items() if id.endswith(f"::{name}")]
    if len(found) > 1:
        raise BadInput(
            f"{len(found)} contracts are named {name}, such as {found[0].id}. Give the id."
        )
    if not found:
        raise BadInput(f"No contract is named {name}. See `agentix contracts list`.")
    return found


def override(workspace: Workspace, name: str, reason: str, *, by_person: bool) -> Page[Contract]:
    """Let tests fail or go. They lose their passes, and can earn them again."""
    if not by_person:
        raise Refused(
            "Only a person can override a contract. Ask the user to run this in a terminal."
        )
    if not (reason := workspace.redactor.text(reason.strip())):
        raise BadInput("An override needs a reason, which the ledger keeps.")
    standing, store = current(workspace), workspace.store
    ids = [each.id for each in matching(standing, name)]
    with store.transaction():
        book = Book(store, workspace.project.worktree)
        book.rows |= {id: standing.book.rows[id] for id in ids if id not in book.rows}
        book.override(ids, reason, time.time())
        book.save()
        told = f"{len(ids)} contracts were set aside" if len(ids) > 1 else "it was set aside"
        entry = ledger.Entry("preservation", Verdict.SKIP, ids[0] if len(ids) == 1 else name, told)
        ledger.write(workspace, entry._replace(override=f"a person: {reason}"))
    contracts = Standing(workspace).contracts
    return Page([contracts[id] for id in ids[:50]], len(ids))


def advice(broken: list[Contract]) -> str:
    command = f"agentix contracts override {shlex.quote(broken[0].id)} --reason ..."
    if len(broken) == 1:
        return f"A protected test is broken. Mend that, or have a person run `{command}`."
    told = f"{len(broken):,} protected tests are broken. Mend that, or have a person run"
    return f"{told} `{command}`, which also takes a whole file."
