"""`code`. Each command imports what it needs, so that `index` with nothing to do ends quickly."""

from functools import partial
from typing import TYPE_CHECKING

import click

from agentix.cli.options import PATH, Number, budget_option, since_option, targets_argument
from agentix.cli.reporting import (
    by_status,
    json_option,
    limit_option,
    report,
    reports,
    target,
    workspace,
)
from agentix.cli.terminal import fields, left_out, listing, progress, say
from agentix.code import links
from agentix.code.index import CodeIndex, Indexed
from agentix.code.symbols import Symbol
from agentix.results import Page

if TYPE_CHECKING:
    from agentix.code.affected import Affected
    from agentix.code.impact import Impact
    from agentix.code.rules import Rules
    from agentix.code.search import Found
    from agentix.code.structure import FileGraph
    from agentix.recall.code_map import Map
    from agentix.recall.code_pack import Context, Inspection

_target_argument = click.argument("given", type=PATH, metavar="TARGET")


@click.group()
def code() -> None:
    """Query the code index. A TARGET is PATH or PATH::qualified.name.

    Each query brings what it reads up to date first.
    """


def _show_indexed(result: Indexed) -> None:
    say(f"{result.files:,} files: {result.changed:,} indexed now, {result.removed:,} removed.")


@code.command()
@reports(_show_indexed)
def index() -> Indexed:
    """Bring the whole index up to date."""
    with CodeIndex(workspace()) as code_index:
        indexed = code_index.sweep(partial(progress, "Indexing"))
        links.catch_up(code_index)
    return indexed


def _show_symbols(page: Page[Symbol]) -> None:
    listing(
        page,
        ("lines", "kind", "name", "signature"),
        lambda s: (f"{s.start_line}-{s.end_line}", s.kind, s.name, s.signature),
        empty="The file has no symbols.",
    )


@code.command()
@click.argument("path", type=PATH)
@limit_option(1000)
@reports(_show_symbols)
def symbols(path: str, limit: int) -> Page[Symbol]:
    """List the symbols of a file."""
    from agentix.code import search

    here = workspace()
    return search.symbols(here, target(here, path), limit=limit)


def _show_found(page: "Page[Found]") -> None:
    for each in page.items:
        say(each.target, f"  {each.start_line}: {each.signature}")
    if not page.total:
        say("No symbol has such a name.")
    left_out(page)


@code.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--kind", help="Only this kind, such as class, function or method.")
@limit_option(20)
@reports(_show_found)
def find(words: tuple[str, ...], kind: str | None, limit: int) -> "Page[Found]":
    """Find symbols by their name, or parts of it."""
    from agentix.code import search

    return search.find(workspace(), " ".join(words), kind=kind, limit=limit)


def _show_map(result: "Map") -> None:
    say(*result.text.splitlines())
    if result.shown < result.total:
        say(f"{result.shown:,} of {result.total:,} symbols shown. Raise --budget for more.")
    elif not result.total:
        say("There are no symbols here.")


@code.command("map")
@click.argument("folder", type=PATH, default=".")
@budget_option(1000)
@reports(_show_map)
def map_(folder: str, budget: int) -> "Map":
    """Show the most central symbols of a folder."""
    from agentix.recall.code_map import code_map

    here = workspace()
    return code_map(here, target(here, folder), budget=budget)


def _show_inspection(result: "Inspection") -> None:
    lines = f", lines {result.start_line}-{result.end_line}" if result.start_line else ""
    state = "" if result.reading == "whole" else f", {result.reading}"
    say(
        f"{result.target} ({result.kind}{lines}{state})",
        *filter(None, [result.signature, result.doc]),
    )
    for title, items in (
        ("Members", result.members),
        ("Depends on", [f"{how} {name}" for name, how in result.dependencies]),
        ("Used by", [f"{name} ({how})" for name, how in result.consumers]),
        ("Tests", result.tests),
        ("Knowledge", [f"{k.id} {k.kind}, {k.state}: {k.title}" for k in result.knowledge]),
        ("Left out", [f"{number:,} {what}: {how}" for what, number, how in result.omitted]),
    ):
        if items:
            say(f"\n{title}", *(f"  {item}" for item in items))


@code.command()
@_target_argument
@reports(_show_inspection)
def inspect(given: str) -> "Inspection":
    """Show a target's dependencies, consumers, tests and knowledge, in 8 KiB."""
    from agentix.recall import code_pack

    here = workspace()
    return code_pack.inspect(here, target(here, given))


def _show_context(result: "Context") -> None:
    say(result.text.rstrip() or f"Nothing of {result.target} fits. Raise --budget.")


@code.command()
@_target_argument
@budget_option(4000)
@reports(_show_context)
def context(given: str, budget: int) -> "Context":
    """Print a target's source, its main test and what surrounds it."""
    from agentix.recall import code_pack

    here = workspace()
    return code_pack.context(here, target(here, given), budget=budget)


def _show_impact(result: "Impact") -> None:
    floor = f", at least {result.at_least}" if result.risk != result.at_least else ""
    fields(target=result.target, risk=f"{result.risk}{floor}", test_files=result.test_files)
    say(*(f"  {reason}" for reason in result.reasons), "")
    listing(
        result,
        ("distance", "target", "reason"),
        lambda i: (i.distance, i.target, i.reason),
        empty="Nothing imports it.",
    )


@code.command()
@_target_argument
@limit_option(50)
@reports(_show_impact)
def impact(given: str, limit: int) -> "Impact":
    """Show what a change to a target can reach, and how risky it is."""
    from agentix.code.impact import impact

    here = workspace()
    return impact(here, target(here, given), limit=limit)


def _show_affected(result: "Affected") -> None:
    by = ", narrowed by a recording" if result.narrowed else ""
    say(*result.tests, f"{result.total:,} of {result.of:,} test files{by}.")
    if result.rest:
        say(f"{len(result.tests):,} are shown. For all, and their command: {result.rest}")
    say(*(f"Widened: {reason}" for reason in result.widened))
    if result.everything:
        say("Run the project's whole suite.")
    elif result.command:
        say(f"Run from the project's root: {result.command}")


@code.command()
@targets_argument
@since_option
@click.option("--limit", type=Number(0), help="At most N items (all).")
@reports(_show_affected)
def affected(targets: tuple[str, ...], since: str | None, limit: int | None) -> "Affected":
    """List the tests to run after a change, by default the uncommitted one, and their command."""
    from agentix.code.affected import asked

    here = workspace()
    return asked(here, [target(here, each) for each in targets], since=since, limit=limit)


def _show_graph(result: "FileGraph") -> None:
    for node in sorted(result.items):
        say(
            node.path, *(f"  -> {edge.target}" for edge in result.edges if edge.source == node.path)
        )
    say(*(f"Cycle: {', '.join(cycle)}" for cycle in result.cycles))
    say(*(f"Gap: {gap.reason}" for gap in result.gaps))
    fields(
        nodes=result.total,
        edges=result.total_edges,
        cycles=result.total_cycles,
        gaps=result.total_gaps,
    )
    left_out(result)


@code.command()
@click.argument("path", type=PATH, default=".")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "dot", "mermaid"]),
    default="text",
    help="How to print it (text).",
)
@click.option("--depth", type=Number(1), help="Join files by folder, N levels down.")
@limit_option(200)
@json_option
def graph(path: str, form: str, depth: int | None, limit: int, as_json: bool) -> int:
    """Show which files import which, with cycles: in a folder, or around a file."""
    from agentix.code import structure

    here = workspace()
    result = structure.file_graph(here, target(here, path), depth=depth, limit=limit)
    draw = {"dot": structure.as_dot, "mermaid": structure.as_mermaid}.get(form)
    show = (lambda result: say(draw(result))) if draw else _show_graph
    report(result, show, as_json=as_json or form == "json")
    return by_status(result)


def _show_rules(result: "Rules") -> None:
    say(*(f"{v.source}:{v.line} imports {v.target}: {v.rule}" for v in result.items))
    left_out(result)
    say(*(f"Not checked: {reason}" for reason in result.unchecked))
    hint = ": there are no rules. Set [code] layers or forbid in agentix.toml."
    say(result.verdict + (hint if result.verdict == "SKIP" else ""))


@code.command()
@limit_option(100)
@reports(_show_rules, lambda result: int(result.total > 0))
def rules(limit: int) -> "Rules":
    """Check imports against [code] layers and forbid in agentix.toml."""
    from agentix.code.rules import check

    return check(workspace(), limit=limit)
