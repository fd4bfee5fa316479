"""What the code graph and memory know about one file or symbol, within a size."""

import json
import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from agentix import files
from agentix.code import affected, changes, file_roles, languages
from agentix.code.anchors import Anchor
from agentix.code.graph import Graph, Target
from agentix.code.index import CodeIndex
from agentix.code.reading import Reading
from agentix.code.references import How, References, Use
from agentix.code.symbols import CALLABLE
from agentix.errors import Status
from agentix.memory import nodes
from agentix.memory.visibility import Visible, visible
from agentix.recall.budget import tokens
from agentix.recall.framing import framed
from agentix.results import document
from agentix.store.connection import marks
from agentix.workspace import Workspace

MAX_INSPECTION_BYTES = 8192
_MOST_LISTED = 200


class Related(NamedTuple):
    target: str
    how: str


class Known(NamedTuple):
    id: str
    kind: str
    state: str
    title: str


class Omission(NamedTuple):
    what: str
    number: int
    command: str


class Inspection(NamedTuple):
    target: str
    kind: str
    language: str
    reading: str
    start_line: int | None
    end_line: int | None
    signature: str
    doc: str
    members: list[str]
    dependencies: list[Related]
    consumers: list[Related]
    tests: list[str]  # The most telling first.
    knowledge: list[Known]
    omitted: list[Omission]


class Context(NamedTuple):
    status: Status
    target: str
    text: str
    tokens: int
    omitted: list[Omission]


class _Facts:
    def __init__(self, index: CodeIndex, given: str) -> None:
        self.graph = graph = Graph(index)
        self.target = target = graph.target(given)
        self.lines = cache(self._lines)
        self.quoted = shlex.quote(str(target))
        references = References(graph)
        self.dependencies = references.dependencies(target)
        self.consumers = references.consumers(target)
        prefix = f"{target.symbol.name}." if target.symbol else ""
        self.members = [
            symbol
            for symbol in index.stored_symbols(target.path)
            if symbol.name.startswith(prefix) and "." not in symbol.name.removeprefix(prefix)
        ]
        self.tests = self._tests()
        self.knowledge = _knowledge(index, target)

    def _tests(self) -> list[str]:
        graph, path = self.graph, self.target.path
        tests = affected.select(graph, changes.of_targets(graph, [str(self.target)], None)).tests
        uses = Counter[str]()
        for user, how in self.consumers:
            uses[user.path] += 1 if how is How.MAY_CALL else 5
        stem = path.rpartition("/")[2].partition(".")[0].strip("_").lower()
        near = {each: place for place, each in enumerate(graph.dependants(path))}

        def rank(test: str) -> tuple[object, ...]:
            named = stem in test.lower() and test in near
            return not (named and uses[test]), -uses[test], not named, near.get(test, len(near))

        return sorted(tests, key=rank)

    def _lines(self, path: str) -> list[str]:
        """Redacted. None of a private, binary or huge file."""
        index = self.graph.index
        if self.graph.files[path].reading == Reading.UNREAD:
            return []
        content = files.read(os.path.join(index.root, path)) or b""
        return (index.workspace.redactor.source(path, content) or "").removesuffix("\n").split("\n")


def inspect(workspace: Workspace, target: str) -> Inspection:
    with CodeIndex(workspace) as index:
        facts = _Facts(index, target)
    (path, symbol), quoted = facts.target, facts.quoted
    lists: dict[str, tuple[list[Any], str]] = {
        "members": ([s.name for s in facts.members], f"agentix code symbols {shlex.quote(path)}"),
        "dependencies": (
            _related(facts.dependencies),
            f"agentix code context {quoted} --budget 100000",
        ),
        "consumers": (
            _related(facts.consumers),
            f"agentix code impact {quoted} --limit {len(facts.consumers)}",
        ),
        "tests": (facts.tests, f"agentix code affected {quoted}"),
        "knowledge": (facts.knowledge, f"agentix why {quoted}"),
    }
    identity = (
        str(facts.target),
        symbol.kind if symbol else "file",
        languages.name_of(path),
        facts.graph.files[path].reading,
        *((*symbol[2:4], symbol.signature, symbol.doc) if symbol else (None, None, "", "")),
    )
    shown = {name: items[:_MOST_LISTED] for name, (items, _) in lists.items()}
    while True:
        omitted = [
            Omission(name, len(items) - len(shown[name]), command)
            for name, (items, command) in lists.items()
            if len(shown[name]) < len(items)
        ]
        result = Inspection._make((*identity, *shown.values(), omitted))
        largest = max(shown.values(), key=lambda items: len(json.dumps(items)))
        if len(json.dumps(document(result))) < MAX_INSPECTION_BYTES or not largest:
            return result
        del largest[len(largest) * 9 // 10 :]


class _Section(NamedTuple):
    title: str
    pieces: list[str]  # Each is given whole or not at all.
    what: str
    command: str
    share: float  # Of the budget, which it gets before any section gets more.


def context(workspace: Workspace, target: str, *, budget: int) -> Context:
    """The source, its main test, and the signatures and knowledge around it."""
    with CodeIndex(workspace) as index:
        facts = _Facts(index, target)
        sections = [section for section in _sections(facts) if section.pieces]
    # Room for every heading and every omission comes first, so that none can be cut.
    frames = (f"{_heading(s)}{_note(s, len(s.pieces))}" for s in sections)
    room = budget - tokens("".join(frames) + (f"{framed('')}\n" if facts.knowledge else ""))
    counts, whole = [0] * len(sections), room
    for fair in (True, False):
        for number, section in enumerate(sections):
            allowed = min(room, whole * section.share) if fair else room
            for piece in section.pieces[counts[number] :]:
                if (cost := tokens(f"{piece}\n")) > allowed:
                    break
                allowed, room, counts[number] = allowed - cost, room - cost, counts[number] + 1
    pairs = list(zip(sections, counts, strict=True))
    omitted = [
        Omission(s.what, len(s.pieces) - n, s.command) for s, n in pairs if n < len(s.pieces)
    ]
    if sections and not any(counts):
        return Context(Status.INSUFFICIENT_BUDGET, str(facts.target), "", 0, omitted)
    text = "".join(_written(section, count) for section, count in pairs)
    return Context(Status.OK, str(facts.target), text, tokens(text), omitted)


def _sections(facts: _Facts) -> Iterator[_Section]:
    quoted, target = facts.quoted, facts.target
    more = f"agentix code context {quoted} --budget 100000"
    title, source, command = _source(facts, target)
    withheld = [] if source else ["Its content is private, binary or too large."]
    yield _Section(title, source or withheld, "lines of source", command, 0.55)
    known = [f"[{k.id} {k.kind}, {k.state}] {k.title}" for k in facts.knowledge]
    yield _Section("Knowledge", known, "nodes", f"agentix why {quoted}", 0.08)
    for test in [test for test in facts.tests if test != target.path][:1]:
        if (users := _cases(facts, test)) or target.symbol:
            parts = (_source(facts, user) for user in users)
            cases = ["\n".join([f"# {name}", *lines]) for name, lines, _ in parts]
            cases = cases or ["None of its tests names the target or a caller of it."]
            yield _Section(f"Main test: {test}", cases, "tests", f"cat {shlex.quote(test)}", 0.2)
        else:
            title, source, command = _source(facts, Target(test))
            yield _Section(f"Main test: {title}", source, "lines of test", command, 0.2)
    used = [f"{t}: {t.symbol.signature}" if t.symbol else t.path for t, _ in facts.dependencies]
    yield _Section("Uses", used, "dependencies", more, 0.08)
    callers = [
        f"{user} {how} it"
        for user, how in facts.consumers
        if not file_roles.is_among_tests(user.path)
    ]
    yield _Section("Used by", callers, "consumers", f"agentix code impact {quoted}", 0.05)
    if not target.symbol or target.symbol.end_line - target.symbol.start_line > 100:
        outline = [f"{s.start_line}-{s.end_line} {s.signature}" for s in facts.members]
        yield _Section(
            "Outline", outline, "symbols", f"agentix code symbols {shlex.quote(target.path)}", 0.04
        )


def _cases(facts: _Facts, test: str) -> list[Target]:
    """The file's tests that use the target, or else those that name it or what uses it."""
    users = dict.fromkeys(use.target for use in facts.consumers if use.target.symbol)
    if direct := [user for user in users if user.path == test]:
        return direct
    lines, symbols = facts.lines(test), facts.graph.index.stored_symbols(test)
    bodies = {
        s: "\n".join(lines[s.start_line - 1 : s.end_line]) for s in symbols if s.kind in CALLABLE
    }
    for group in ([facts.target], users):
        names = {each.symbol.name.rpartition(".")[2] for each in group if each.symbol}
        if found := [
            s for s, body in bodies.items() if names.intersection(re.findall(r"\w+", body))
        ]:
            return [Target(test, symbol) for symbol in found]
    return []


def _source(facts: _Facts, target: Target) -> tuple[str, list[str], str]:
    """A title, the lines, and the command that prints them all."""
    lines = facts.lines(target.path)
    start, end = target.symbol[2:4] if target.symbol else (1, len(lines))
    start = _with_decorators(lines, start) if start <= len(lines) else start
    command = f"sed -n {start},{end}p {shlex.quote(target.path)}"
    return f"{target}, lines {start}-{end}", lines[start - 1 : end], command


def _with_decorators(lines: list[str], start: int) -> int:
    """One can go over several lines, which are indented further or close a bracket."""
    indent = lines[start - 1].removesuffix(lines[start - 1].lstrip())
    for number in range(start - 1, 0, -1):
        line = lines[number - 1]
        if line.startswith((f"{indent}@", f"{indent}#[")):
            start = number
        elif line.strip() and not re.match(rf"{indent}[\s#)\]}}]", line):
            break
    return start


def _written(section: _Section, count: int) -> str:
    body = "".join(f"{piece}\n" for piece in section.pieces[:count])
    if body and section.title == "Knowledge":
        body = framed(body.rstrip()) + "\n"
    return _heading(section) + body + _note(section, len(section.pieces) - count)


def _heading(section: _Section) -> str:
    return f"## {section.title}\n"


def _note(section: _Section, left: int) -> str:
    return f"[{left} more {section.what}: {section.command}]\n" if left else ""


def _related(uses: list[Use]) -> list[Related]:
    return [Related(str(target), how) for target, how in uses]


def _knowledge(index: CodeIndex, target: Target) -> list[Known]:
    """About the file, or about this symbol and what is in or around it, wherever it once was."""
    name = target.symbol.name if target.symbol else ""
    names = [symbol.name for symbol in index.stored_symbols(target.path)][:5000]
    sql = "SELECT node_id, path, symbol, hash FROM anchor WHERE path = ? OR hash = ?"
    sql += f" OR symbol IN ({marks(names)})" if names else ""
    rows = index.workspace.store.rows(sql, target.path, index.anchor(target.path).hash, *names)
    anchors = [(id, Anchor(*rest)) for id, *rest in rows]
    places = index.whereabouts([anchor for _, anchor in anchors])
    ids = [
        id
        for id, anchor in sorted(anchors, key=lambda pair: (pair[1].symbol != name, pair[0]))
        if places[anchor] == target.path
        if not (name and anchor.symbol)
        or f"{name}.".startswith(f"{anchor.symbol}.")
        or anchor.symbol.startswith(f"{name}.")
    ]
    found = nodes.load(index.workspace, list(dict.fromkeys(ids)))
    return [
        Known(n.id, n.kind, n.state, n.title) for n in found if visible(n) is not Visible.NOTHING
    ]
