"""The signatures that a project leans on most, within a budget."""

from typing import NamedTuple

from agentix.code.graph import Graph
from agentix.code.index import CodeIndex
from agentix.code.search import central
from agentix.code.symbols import Symbol
from agentix.errors import Status
from agentix.recall.budget import tokens
from agentix.workspace import Workspace

_MAX_SIGNATURE = 100


class Map(NamedTuple):
    text: str
    tokens: int
    shown: int
    total: int

    @property
    def status(self) -> Status:
        if not self.total:
            return Status.NO_RESULTS
        return Status.OK if self.shown else Status.INSUFFICIENT_BUDGET


def code_map(workspace: Workspace, under: str = ".", *, budget: int) -> Map:
    with CodeIndex(workspace) as index:
        graph = Graph(index)
        graph.require(under)
        ranked = central(graph, under)
    chosen: dict[str, list[Symbol]] = {}
    for path, symbol in ranked:
        budget -= tokens(_line(symbol) + ("" if path in chosen else f"{path}\n"))
        if budget < 0:
            break
        chosen.setdefault(path, []).append(symbol)
    text = "".join(
        f"{path}\n" + "".join(map(_line, sorted(each, key=lambda symbol: symbol.start_line)))
        for path, each in chosen.items()
    )
    return Map(text, tokens(text), sum(map(len, chosen.values())), len(ranked))


def _line(symbol: Symbol) -> str:
    cut = "..." if len(symbol.signature) > _MAX_SIGNATURE else ""
    return f"  {symbol.start_line}: {symbol.signature[:_MAX_SIGNATURE]}{cut}\n"
