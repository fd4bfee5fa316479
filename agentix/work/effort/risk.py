"""What a change to some files puts at stake."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain

from agentix import files
from agentix.capture.snapshot import MAX_FILE_BYTES
from agentix.checks.paths import is_test
from agentix.code.graph import Graph, matching
from agentix.code.impact import Risk, impact_in
from agentix.code.index import CodeIndex
from agentix.gates.change import text_of
from agentix.gates.contracts.reach import at_stake
from agentix.gates.contracts.standing import State
from agentix.memory import nodes
from agentix.work.effort import factors, signs
from agentix.work.effort.factors import Factor
from agentix.work.tier import Tier
from agentix.workspace import Workspace

_MOST_TRACED = 10  # More files than this are HIGH by their number.
_MOST_READ = 200
_MOST_INDEXED_IN_A_HOOK = 100
_MANY_CONTRACTS = 25


def risk(workspace: Workspace, task: str, targets: Sequence[str]) -> Iterator[Factor]:
    """`targets` are files, or `PATH::symbol`."""
    paths = list(dict.fromkeys(target.partition("::")[0] for target in targets))
    for path in sorted(matching(workspace.settings.guard.protected, paths)):
        yield Factor(Tier.HIGH, f"{path} is protected")
    if factors.only_prose(paths):
        return
    yield from (factors.of_sign(sign, "the task") for sign in signs.in_words(task))
    if not targets:
        yield Factor(Tier.MEDIUM, "no file is named, so what tests cover it is unknown")
        return
    code = [each for each in targets if not factors.is_prose(each.partition("::")[0])]
    for target in code:
        for sign in signs.in_path(target):
            yield factors.of_sign(sign, target, decisive=not is_test(target.partition("::")[0]))
    for path in [each for each in paths if not factors.is_prose(each)][:_MOST_READ]:
        for sign in signs.in_source(source(workspace, path)):
            yield factors.of_sign(sign, path, decisive=not is_test(path))
    yield from _fragile(workspace, paths)
    yield from _traced(workspace, code[:_MOST_TRACED])


def source(workspace: Workspace, path: str) -> str:
    full = os.path.join(workspace.project.root, path)
    readable = os.path.isfile(full) and files.size(full) <= MAX_FILE_BYTES
    return text_of(files.read(full)) if readable else ""


def _fragile(workspace: Workspace, paths: Sequence[str]) -> Iterator[Factor]:
    known = nodes.in_use(workspace, "kind = 'fragile'", limit=_MOST_READ).items
    for path in sorted({path for node in known for path in node.paths}.intersection(paths)):
        yield Factor(Tier.MEDIUM, f"{path} is fragile: many of its changes were fixes")


def _traced(workspace: Workspace, targets: Sequence[str]) -> Iterator[Factor]:
    with CodeIndex(workspace) as index:
        most = _MOST_INDEXED_IN_A_HOOK
        if workspace.in_hook and index.sweep(most=most).changed >= most:
            yield Factor(Tier.MEDIUM, "the code index is not built yet, so coverage is unknown")
            return
        graph = Graph(index)
        known = [each for each in targets if each.partition("::")[0] in graph.files]
        traced = [list(_in_graph(graph, target)) for target in known]
    for each in (target for target in targets if target not in known):
        yield Factor(Tier.MEDIUM, f"{each} is new, gone or ignored, so its coverage is unknown")
    yield from chain.from_iterable(traced)
    firm = at_stake(workspace, targets)
    protected = sum(each.state is State.PROTECTED for each in firm)
    # Where every test imports the whole package, their number alone tells nothing about a file.
    if protected >= _MANY_CONTRACTS and any(users.tier is not Tier.LOW for users, *_ in traced):
        yield Factor(Tier.HIGH, f"{protected} protected contracts depend on it")
    elif protected:
        yield Factor(Tier.MEDIUM, f"protected contracts that depend on it: {protected}")
    elif firm:
        yield Factor(Tier.LOW, f"verified contracts that depend on it: {len(firm)}")


def _in_graph(graph: Graph, given: str) -> Iterator[Factor]:
    """The first is about the files that use it."""
    target = graph.target(given)
    impact = impact_in(graph, target, limit=0)
    users, *others = impact.reasons
    yield Factor(Tier(impact.at_least), f"{given}: {users}")
    if not impact.test_files:
        yield Factor(Tier.MEDIUM, f"no test imports {given}")
    elif impact.risk is Risk.UNKNOWN:
        yield Factor(Tier.MEDIUM, f"coverage is unknown: {others[0]}")
    if not target.symbol:
        names = " . ".join(symbol.name for symbol in graph.index.stored_symbols(target.path))
        for sign in signs.in_words(names):
            if sign.sure:  # The task may be about another part of the file.
                yield factors.of_sign(sign, given, decisive=False)
