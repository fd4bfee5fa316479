"""Querying the code graph."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field

from agentix.calling import inside
from agentix.errors import BadInput
from agentix.mcp.tool import Limit, reader
from agentix.workspace import Workspace

Action = Literal[
    "find", "symbols", "map", "inspect", "context", "impact", "affected", "graph", "rules"
]


@reader
def code(
    here: Workspace,
    action: Action,
    target: str = "",
    since: str | None = None,
    budget: Annotated[int, Field(ge=1, le=20_000)] = 2000,
    limit: Limit = 30,
) -> object:
    """Live code graph. `target` is PATH or PATH::name; for find, a name. map: central symbols.
    inspect: callers, tests, knowledge. context: source with its test, in `budget` tokens, instead
    of reading files. impact: blast radius and risk. affected: tests to run for target, or for all
    changes `since` a git ref (HEAD). graph: imports, cycles. rules: layer violations."""
    from agentix.code import affected, impact, rules, search, structure
    from agentix.recall import code_map, code_pack

    if action == "find":
        return search.find(here, target, limit=limit)
    if not target and action in ("symbols", "inspect", "context", "impact"):
        raise BadInput(f"{action} needs a `target`: PATH or PATH::name.")
    path = inside(here, target)
    queries: dict[str, Callable[[], object]] = {
        "symbols": lambda: search.symbols(here, path, limit=limit),
        "map": lambda: code_map.code_map(here, path, budget=budget),
        "inspect": lambda: code_pack.inspect(here, path),
        "context": lambda: code_pack.context(here, path, budget=budget),
        "impact": lambda: impact.impact(here, path, limit=limit),
        "affected": lambda: affected.asked(
            here, [path] if target else [], since=since, limit=limit
        ),
        "graph": lambda: structure.file_graph(here, path, limit=limit),
        "rules": lambda: rules.check(here, limit=limit),
    }
    return queries[action]()
