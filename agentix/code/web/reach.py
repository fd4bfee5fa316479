"""The pages, components and forms that a stylesheet, a selector or a token reaches."""

import re
from collections.abc import Iterator
from posixpath import basename

from agentix.code import web
from agentix.code.graph import Graph, Target
from agentix.code.web import styles


def users(graph: Graph, target: Target) -> Iterator[tuple[str, int, str]]:
    """Each as `PATH` or `PATH::form`, with its distance and the reason."""
    own = [target.symbol] if target.symbol else graph.index.stored_symbols(target.path)
    names = [
        name for each in own if each.kind in ("selector", "token") for name in _ends(each.name)
    ]
    if target.path.endswith(web.STYLES) and not target.symbol:
        names.insert(0, f"/{basename(target.path)}")
    queue, seen = [(name, 1) for name in dict.fromkeys(names)], {str(target)}
    asked = set(names)
    for name, distance in queue:
        sql = "SELECT path, line, form FROM web_use WHERE name = ? ORDER BY path, line"
        for path, line, form in graph.index.cache.rows(sql, name):
            if target.path.endswith(web.HTML) and path != target.path and name[:2] != "--":
                continue  # A page's own rules style no other page.
            if (place := f"{path}::{form}" if form else path) not in seen:
                seen.add(place)
                what = f"loads {name[1:]}" if name[0] == "/" else f"uses {name}"
                yield place, distance, f"{what} at line {line}"
            if path.endswith(web.STYLES):
                further = [n for n in _carriers(graph, path, name, line) if n not in asked]
                asked.update(further)
                queue += ((each, distance + 1) for each in further)


def _carriers(graph: Graph, path: str, name: str, line: int) -> list[str]:
    """What takes a use in a stylesheet on to the pages: the sheet itself, or the rule around it."""
    if name[0] == "/":
        return [f"/{basename(path)}"]
    around = (s for s in graph.index.stored_symbols(path) if s.start_line <= line <= s.end_line)
    return list(dict.fromkeys(end for symbol in around for end in _ends(symbol.name)))


def _ends(selector: str) -> list[str]:
    """The names by which markup meets a selector: its classes and ids, or else its last tag."""
    if selector.startswith("--"):
        return [selector]
    named = [*(f".{name}" for name in styles.classes(selector)), *re.findall(r"#[\w-]+", selector)]
    return named or re.findall(r"(?<![\w:-])[a-z][a-z0-9]*", re.sub(r"\[.*?\]", "", selector))[-1:]
