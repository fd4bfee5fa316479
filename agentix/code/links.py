"""Resolving each file's imports, and keeping the results until something could change them."""

import json
from array import array
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from agentix.code import languages
from agentix.code.index import CodeIndex

if TYPE_CHECKING:
    from agentix.code.languages.contract import Import
    from agentix.code.layout import Layout

_FILES_REMEMBERED = 3000  # Neighbours ask the same. Keeping more answers only costs memory.


class Linked(NamedTuple):
    """A row of `link`. The lists are JSON."""

    path: str
    edges: str  # [file, line, mode]
    gaps: str  # [line, what was written, mode]
    bindings: str  # [alias, name to look up, files]
    asked: bytes  # Checksums of the questions that were put to the layout.


def catch_up(index: CodeIndex) -> None:
    cache = index.cache
    if not cache.value("SELECT 1 FROM shift LIMIT 1"):
        return
    from agentix.code.layout import everywhere

    with cache.transaction():
        shifts: dict[str, int] = dict(cache.rows("SELECT path, came_or_went FROM shift"))
        layout = layout_of(index)
        moved = {path for path, came_or_went in shifts.items() if came_or_went}
        anything_linked = cache.value("SELECT 1 FROM link LIMIT 1")
        questions = layout.answered_differently(moved) if moved and anything_linked else set()
        for path in (path for path in shifts if not languages.name_of(path)):  # Manifests.
            questions |= {path, everywhere(path)}
        stale = {*filter(languages.name_of, shifts), *_that_asked(index, questions)}
        cache.run_many("REPLACE INTO link VALUES (?,?,?,?,?)", _link_all(index, layout, stale))
        cache.run("DELETE FROM shift")


def as_if_present(index: CodeIndex, deleted: set[str]) -> list[Linked]:
    """The links that would differ with these files back, which shows who imported them."""
    layout = layout_of(index, deleted)
    return list(_link_all(index, layout, _that_asked(index, layout.answered_differently(deleted))))


def layout_of(index: CodeIndex, extra: Iterable[str] = ()) -> "Layout":
    from agentix.code.layout import Layout

    return Layout(
        index.root, [*(path for (path,) in index.cache.rows("SELECT path FROM file")), *extra]
    )


def _that_asked(index: CodeIndex, questions: set[str]) -> set[str]:
    sums = {crc32(question.encode()) for question in questions}
    rows = index.cache.rows("SELECT path, asked FROM link") if sums else []
    return {path for path, asked in rows if not sums.isdisjoint(array("I", asked))}


def _link_all(index: CodeIndex, layout: "Layout", paths: set[str]) -> Iterator[Linked]:
    from agentix.code.languages.contract import Import, Mode

    modes = {mode.value: mode for mode in Mode}
    for number, path in enumerate(sorted(paths)):
        if number % _FILES_REMEMBERED == 0:
            layout.forget()
        if stored := index.cache.value("SELECT imports FROM usage WHERE path = ?", path):
            imports = [Import(m, n, a, at, modes[mode]) for m, n, a, at, mode in json.loads(stored)]
            yield _link(layout, path, imports)


def _link(layout: "Layout", path: str, imports: list["Import"]) -> Linked:
    from agentix.code.languages.contract import Import, Link, Mode

    language = languages.of(path)
    assert language
    place = path if language.resolves_by_file else path.rpartition("/")[0]
    layout.asked = set()
    edges: dict[str, tuple[str, int, Mode]] = {}
    gaps: dict[tuple[int, str, Mode], None] = {}
    bindings, implied = [], [*language.implied(layout, path)]
    for module, name, alias, line, mode in imports:
        if module or mode is Mode.COMPUTED:
            how = mode if mode is Mode.COMPUTED else Mode.STATIC
            link = layout.once(language.resolve, place, Import(module, name, "", 0, how))
        else:
            link = Link((path,), name)
        if link is None:
            gaps[line, module, mode] = None
            continue
        implied += link.on_the_way
        for file in link.files:
            if (
                file not in edges
                or (mode is Mode.STATIC and edges[file][2] is not mode)
                or edges[file][2] is Mode.IMPLIED
            ):
                edges[file] = file, line, mode
        if link.files and (alias or link.name):
            bindings.append((alias, link.name, link.files))
    for file in implied:
        edges.setdefault(file, (file, 0, Mode.IMPLIED))
    edges.pop(path, None)
    lists = (
        json.dumps(each, separators=(",", ":"))
        for each in (sorted(edges.values()), list(gaps), bindings)
    )
    asked = array("I", sorted(map(crc32, map(str.encode, layout.asked))))
    return Linked._make((path, *lists, asked.tobytes()))
