"""Which symbol a call or a base names, followed through imports, re-exports and inheritance.

There is no type inference. A call on a receiver of unknown type is reported as a possible use.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

from agentix.code.graph import Graph, Target
from agentix.code.languages.contract import EVERYTHING
from agentix.code.symbols import CALLABLE, Symbol

_SELF = ("self", "this", "cls", "Self")
_CONSTRUCTORS = ("__init__", "__new__", "constructor")
_MOST_KEPT = 2000  # Of each kind of answer, as a map asks about every file.
_IN_PACKAGES = (".go", ".java")
_MODULES = ("module", "namespace")
_MENTIONING = (
    "SELECT path FROM usage WHERE instr(calls, ?1) OR instr(bases, ?1) OR instr(imports, ?1)"
)
# SQLite passes over the other calls of a file several times faster than Python decodes them.
_WRITTEN = (
    "SELECT owner.key, name.value FROM usage, json_each({}) owner, json_each(owner.value) name "
    "WHERE usage.path = ?1 AND instr(owner.value, ?2) "
    "AND instr('.' || name.value || '.', '.' || ?2 || '.')"
)
_Seen = set[tuple[str, str]]


class How(StrEnum):
    """From the surest to the least sure."""

    EXTENDS = "extends"
    CALLS = "calls"
    IMPORTS = "imports"
    MAY_CALL = "may call"


_COLUMNS = (("bases", How.EXTENDS), ("calls", How.CALLS))


class Use(NamedTuple):
    target: Target
    how: How


class References:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        kept = lru_cache(_MOST_KEPT)
        self._stored = kept(self._load)
        self._symbols = kept(self._symbols_of)
        self._in_file = kept(self._from_file)
        self._outside = kept(self._outside_names)
        self._package = kept(self._package_of)
        self._dependants = lru_cache(8)(graph.dependants)
        self._bindings = kept(self._bindings_by_head)

    def imported(self, path: str) -> Iterator[Target]:
        """The symbols of other files that a file names, in its imports or in calls through them."""
        aliases = {alias for alias, _, _ in self._stored("bindings", path)}
        called = {name for names in self._stored("calls", path).values() for name in names}
        for name in aliases | {
            n for n in called if "" in aliases or n.partition(".")[0] in aliases
        }:
            if name and (found := self._in_file(path, name)) and found.path != path:
                yield found

    def dependencies(self, target: Target) -> list[Use]:
        """What it calls and extends outside itself; for a file, the files that it imports."""
        if not target.symbol:
            return [Use(Target(path), how) for path, how in self._files_used(target.path).items()]
        found = {
            Use(used, how): None
            for owner, name, how in self._written(target.path)
            if _within(owner, target.symbol.name)
            if (used := self.resolve(target.path, owner, name)) and not _holds(target, used)
        }
        return list(found)

    def consumers(self, target: Target) -> list[Use]:
        """The surest first, and tests after other code."""
        graph = self._graph
        if target.symbol:
            uses = set(self._users(target, target.symbol))
        else:
            uses = {
                Use(Target(path), how)
                for path in graph.importers.get(target.path, ())
                if (how := self._files_used(path).get(target.path))
            }
        calling = {use.target.path for use in uses if use.how in (How.CALLS, How.EXTENDS)}
        order = list(How).index
        return sorted(
            (use for use in uses if use.how is not How.IMPORTS or use.target.path not in calling),
            key=lambda use: (order(use.how), graph.is_test(use.target), str(use.target)),
        )

    def resolve(self, path: str, owner: str, name: str) -> Target | None:
        """What a name means when it is written inside `owner`."""
        head, _, rest = name.partition(".")
        symbols, scope = self._symbols(path), owner
        while scope and head:
            around = symbols.get(scope)
            is_type = around is None or around.kind not in CALLABLE
            if head in _SELF and is_type and rest:
                return self._member(path, scope, rest, set())
            # Only in Java does a method see the members of its class without `this`.
            sees = not is_type or path.endswith(".java") or (around and around.kind in _MODULES)
            if sees and (inner := symbols.get(f"{scope}.{name}")):
                return Target(path, inner)
            scope = scope.rpartition(".")[0]
        return self._in_file(path, name) if head else None

    def _files_used(self, path: str) -> dict[str, How]:
        """The files of one package need no import, so there the calls tell."""
        used = {edge.target: How.IMPORTS for edge in self._graph.edges(path) if edge.line}
        for target in self.imported(path) if path.endswith(_IN_PACKAGES) else ():
            used.setdefault(target.path, How.CALLS)
        return dict(sorted(used.items()))

    def _users(self, target: Target, symbol: Symbol) -> Iterator[Use]:
        owner, _, leaf = symbol.name.rpartition(".")
        if leaf in _CONSTRUCTORS and (made := self._symbols(target.path).get(owner)):
            for user, how in self._users(Target(target.path, made), made):
                if how is How.EXTENDS:
                    yield Use(user, How.MAY_CALL)
                elif how is How.CALLS and self._makes(user, Target(target.path, made)):
                    yield Use(user, how)
        reachable = self._dependants(target.path)
        # A base class, which this file imports, may call a method.
        bases = self._graph.dependencies(target.path) if symbol.kind == "method" else {}
        names, known = [leaf], {leaf}
        for wanted in names:  # It grows by each name under which the symbol is imported.
            for (path,) in self._graph.index.cache.rows(_MENTIONING, wanted):
                if path not in reachable and path not in bases:
                    continue
                for alias, name, _ in self._stored("bindings", path):
                    if wanted in (name, alias) and _same(self._in_file(path, alias), target):
                        names += [] if alias in known else [alias]
                        known.add(alias)
                        if path != target.path:
                            yield Use(Target(path), How.IMPORTS)
                yield from self._calls_in(path, wanted, target, may=path in reachable)

    def _makes(self, user: Target, made: Target) -> bool:
        """It calls the class itself, and not only something in it."""
        owner = user.symbol.name if user.symbol else ""
        names = self._stored("calls", user.path).get(owner, ())
        return any(_same(self.resolve(user.path, owner, name), made) for name in names)

    def _calls_in(self, path: str, wanted: str, target: Target, *, may: bool) -> Iterator[Use]:
        assert target.symbol
        for owner, name, how in self._naming(path, wanted):
            user = Target(path, self._symbols(path).get(owner))
            if _holds(target, user):
                continue
            used = self.resolve(path, owner, name)
            if used and _holds(target, used):
                yield Use(user, how)
            elif target.symbol.kind == "method" and name.endswith(f".{wanted}"):
                # A base class calls the methods that override its own.
                overridden = used and name.startswith(_SELF) and self._inherits(target, used)
                # Of `made.run()`, only the variable may have been found.
                found = used and f"{used}".endswith((f".{wanted}", f":{wanted}"))
                if overridden or (may and not found and not self._is_foreign(path, name)):
                    yield Use(user, How.MAY_CALL)

    def _is_foreign(self, path: str, name: str) -> bool:
        """It is called on a type, or on something that was imported from outside the project."""
        if re.fullmatch(r"[A-Z][a-z]\w*\.\w+", name) and not path.endswith(".go"):
            return True
        return name.startswith(self._outside(path))

    def _outside_names(self, path: str) -> tuple[str, ...]:
        ours = {"", *(alias for alias, _, _ in self._stored("bindings", path))}
        aliases = {alias for _, _, alias, *_ in self._stored("imports", path)}
        return tuple(f"{alias}." for alias in aliases - ours)

    def _inherits(self, method: Target, other: Target) -> bool:
        assert method.symbol
        owner, _, leaf = method.symbol.name.rpartition(".")
        return _same(self._inherited(method.path, owner, leaf, set()), other)

    def _written(self, path: str) -> Iterator[tuple[str, str, How]]:
        for column, how in _COLUMNS:
            for owner, names in self._stored(column, path).items():
                yield from ((owner, name, how) for name in names)

    def _naming(self, path: str, part: str) -> Iterator[tuple[str, str, How]]:
        for column, how in _COLUMNS:
            for owner, name in self._graph.index.cache.rows(_WRITTEN.format(column), path, part):
                yield owner, name, how

    def _from_file(self, path: str, name: str) -> Target | None:
        return self._lookup([path], name, set())

    def _lookup(self, paths: list[str], name: str, seen: _Seen) -> Target | None:
        """Several paths are one package. `seen` ends circles of re-exports."""
        paths = [path for path in paths if (path, name) not in seen]
        seen.update((path, name) for path in paths)
        for path in paths:
            if symbol := self._symbols(path).get(name):
                return Target(path, symbol)
        head, _, rest = name.partition(".")
        for path in paths:
            if symbol := self._symbols(path).get(head):
                return self._member(path, head, rest, seen) or Target(path, symbol)
        for path in paths if name.count(".") < 12 else ():
            bindings = self._bindings(path)
            for alias, bound, files in (*bindings.get(head, ()), *bindings.get(EVERYTHING, ())):
                if bound == EVERYTHING:
                    inner = name
                elif alias and _within(name, alias):
                    inner = (bound + name[len(alias) :]).strip(".") or head
                else:
                    continue
                if found := self._lookup(files, inner, seen):
                    return found
        return None

    def _member(self, path: str, owner: str, name: str, seen: _Seen) -> Target | None:
        for file in self._package(path):
            if symbol := self._symbols(file).get(f"{owner}.{name}"):
                return Target(file, symbol)
        home = next((file for file in self._package(path) if owner in self._symbols(file)), path)
        return self._inherited(home, owner, name, seen)

    def _package_of(self, path: str) -> list[str]:
        """The files that may hold members of a type of this one."""
        bindings = self._bindings(path).get(EVERYTHING, []) if path.endswith(".go") else []
        return [path, *(file for _, _, files in bindings if path in files for file in files)]

    def _inherited(self, path: str, owner: str, name: str, seen: _Seen) -> Target | None:
        if (key := (path, f"{owner}:{name}")) in seen:
            return None
        seen.add(key)
        for written in self._stored("bases", path).get(owner, ()):
            base = self._lookup([path], written, seen)
            if (
                base
                and base.symbol
                and (found := self._member(base.path, base.symbol.name, name, seen))
            ):
                return found
        return None

    def _bindings_by_head(self, path: str) -> dict[str, list[Any]]:
        found = defaultdict(list)
        for alias, bound, files in self._stored("bindings", path):
            found[bound if bound == EVERYTHING else alias.partition(".")[0]].append(
                (alias, bound, files)
            )
        return found

    def _symbols_of(self, path: str) -> dict[str, Symbol]:
        return {symbol.name: symbol for symbol in self._graph.index.stored_symbols(path)}

    def _load(self, column: str, path: str) -> Any:
        table = "link" if column == "bindings" else "usage"
        sql = f"SELECT {column} FROM {table} WHERE path = ?"
        return json.loads(self._graph.index.cache.value(sql, path) or "{}")


def _within(name: str, outer: str) -> bool:
    return name == outer or name.startswith(f"{outer}.")


def _holds(outer: Target, inner: Target) -> bool:
    if outer.path != inner.path or not outer.symbol or not inner.symbol:
        return False
    return _within(inner.symbol.name, outer.symbol.name)


def _same(one: Target | None, other: Target) -> bool:
    return str(one) == str(other)
