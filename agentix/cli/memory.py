"""`remember` and `memory`."""

import click

from agentix import person
from agentix.cli.reporting import choice, paged, reports, target, workspace
from agentix.cli.terminal import fields, left_out, listing, say
from agentix.memory import nodes, trace
from agentix.memory import remember as statements
from agentix.memory.finding import Kind, State
from agentix.memory.nodes import Node
from agentix.results import Page, age, iso_time


def _show_remembered(node: Node) -> None:
    again = f", stated {node.occurrences} times" if node.occurrences > 1 else ""
    say(f"Remembered {node.kind} {node.id} ({node.state}{again}).")


@click.command()
@click.argument("text")
@click.option("--kind", type=choice(Kind), default=Kind.NOTE.value, help="What it is (note).")
@click.option(
    "--path", "paths", multiple=True, metavar="PATH[::SYMBOL]", help="The code it is about."
)
@click.option("--as-user", is_flag=True, help="A person says so, though not at a terminal.")
@reports(_show_remembered)
def remember(text: str, kind: Kind, paths: tuple[str, ...], as_user: bool) -> Node:
    """Add TEXT to memory. It is validated if a person says it, and proposed otherwise."""
    here = workspace()
    targets = [target(here, path) for path in paths]
    by_person = person.is_person(as_user=as_user)
    return statements.remember(here, text, kind=kind, targets=targets, by_person=by_person)


@click.group()
def memory() -> None:
    """List knowledge and trace it to its evidence. An ID may be shortened."""


def _show_list(page: Page[Node]) -> None:
    listing(
        page,
        ("id", "kind", "state", "seen", "title"),
        lambda node: (node.id, node.kind, node.state, node.occurrences, node.title),
        empty="Nothing here yet. Fix a failing test with your agent, or use `agentix remember`.",
    )


@memory.command("list")
@click.option("--kind", type=choice(Kind), help="Only this kind.")
@click.option("--state", type=choice(State), help="Only this state.")
@paged
@reports(_show_list)
def list_(kind: Kind | None, state: State | None, limit: int, offset: int) -> Page[Node]:
    """List knowledge, the latest first."""
    return nodes.list_nodes(workspace(), kind=kind, state=state, limit=limit, offset=offset)


def _show_node(node: Node) -> None:
    fields(
        id=node.id,
        kind=node.kind,
        state=node.state + (f" (changed since: {', '.join(node.changed)})" if node.changed else ""),
        origin=node.origin,
        occurrences=f"{node.occurrences}, first {age(node.created_at)}",
        paths=", ".join(node.paths) or "none",
    )
    say("", node.text)


@memory.command()
@click.argument("id")
@reports(_show_node)
def show(id: str) -> Node:
    """Show one node in full."""
    return nodes.show(workspace(), id)


def _show_timeline(page: Page[trace.Step]) -> None:
    listing(
        page,
        ("time", "activity", "host", "session", "role", "what"),
        lambda s: (iso_time(s.at), s.activity_id, s.host, s.session[:8], s.role, s.summary),
        empty="It was stated outright, not learned from activities.",
    )


@memory.command()
@click.argument("id")
@paged
@reports(_show_timeline)
def timeline(id: str, limit: int, offset: int) -> Page[trace.Step]:
    """Show the activities that a node was learned from."""
    return trace.timeline(workspace().store, id, limit=limit, offset=offset)


def _show_evidence(page: trace.Evidences) -> None:
    for item in page.items:
        check = "intact" if item.intact else "CHANGED since it was stored"
        say(f"== {item.role}: sha256 {item.sha256[:16]}, {check}", item.content, "")
    if not page.total:
        say("It has no evidence.")
    left_out(page)


@memory.command()
@click.argument("id")
@paged
@reports(_show_evidence)
def evidence(id: str, limit: int, offset: int) -> trace.Evidences:
    """Show a node's evidence, each piece checked against its hash."""
    return trace.evidence(workspace().store, id, limit=limit, offset=offset)
