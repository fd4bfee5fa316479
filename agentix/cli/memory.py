"""`remember` and `memory`."""

import os
import sys

import click

from agentix import person
from agentix.cli import curation, purge, review
from agentix.cli import lifecycle as acts
from agentix.cli.options import as_user_option
from agentix.cli.reporting import choice, paged, reader, reports, target, workspace
from agentix.cli.terminal import fields, left_out, listing, say
from agentix.errors import Refused
from agentix.memory import lifecycle, nodes, trace
from agentix.memory import remember as statements
from agentix.memory.finding import Kind, State
from agentix.memory.nodes import Node
from agentix.memory.visibility import withheld
from agentix.privacy import hazards
from agentix.results import Page, age, iso_time
from agentix.store.connection import Store


def _for_caller(node: Node) -> Node:
    return withheld(node) if person.inside_host() else node


def _store_behind(id: str) -> Store:
    """What a quarantined node came from says the same, so an agent gets that neither."""
    here = workspace()
    if person.inside_host() and (node := nodes.one(here, id)).quarantine:
        raise Refused(f"{node.id} is quarantined ({node.quarantine}). A person can review it.")
    return here.store


def _show_likeness(node: Node) -> None:
    for verb, ids in (("conflicts with", node.conflicts), ("is similar to", node.similar)):
        if ids:
            say(f"It {verb} {', '.join(ids[:5])}. Both are kept; see `agentix memory review`.")


def _show_remembered(node: Node) -> None:
    again = f", stated {node.occurrences} times" if node.occurrences > 1 else ""
    say(f"Remembered {node.kind} {node.id}: {acts.standing(node)}{again}.")
    root = workspace().project.root
    for path in (path for path in node.paths if not os.path.lexists(os.path.join(root, path))):
        say(f"There is no {path} yet. If that is a slip: agentix memory edit {node.id} --path PATH")
    _show_likeness(node)


@click.command()
@click.argument("text")
@click.option("--kind", type=choice(Kind), default=Kind.NOTE.value, help="What it is (note).")
@acts.about_option
@click.option("--when", "trigger", default="", help="For a lesson: when it applies.")
@click.option("--test", default="", help="For a lesson: the command or test that shows it worked.")
@click.option("--expires", default="never", metavar="WHEN", help="12h, 30d, 2w or a date.")
@as_user_option
@reports(_show_remembered)
def remember(
    text: str,
    kind: Kind,
    paths: tuple[str, ...],
    trigger: str,
    test: str,
    expires: str,
    as_user: bool,
) -> Node:
    """Add TEXT to memory; - reads it from stdin.

    It is validated if a person says it, and proposed otherwise.
    """
    if text == "-":
        text = sys.stdin.buffer.read().decode("utf-8-sig", errors="surrogateescape")
    here = workspace()
    return statements.remember(
        here,
        text,
        kind=kind,
        targets=[target(here, path) for path in paths],
        by_person=person.is_person(as_user=as_user),
        trigger=trigger,
        test=test,
        expires_at=lifecycle.moment(expires),
    )


@click.group(commands=[*acts.COMMANDS, *curation.COMMANDS, review.review, purge.purge])
def memory() -> None:
    """List, trace and review knowledge. An ID may be shortened."""


def _show_list(page: Page[Node]) -> None:
    asked = click.get_current_context().params
    start = "Nothing here yet. Fix a failing test with your agent, or use `agentix remember`."
    listing(
        page,
        ("id", "kind", "state", "seen", "title"),
        lambda n: (
            n.id,
            n.kind,
            "quarantined" if n.quarantine else n.state,
            n.occurrences,
            n.title,
        ),
        empty="Nothing matches." if asked["kind"] or asked["state"] else start,
    )


@memory.command("list")
@click.option("--kind", type=choice(Kind), help="Only this kind.")
@click.option("--state", type=choice(State), help="Only this state.")
@paged
@reports(_show_list)
def list_(kind: Kind | None, state: State | None, limit: int, offset: int) -> Page[Node]:
    """List knowledge, the latest first."""
    page = nodes.list_nodes(reader(), kind=kind, state=state, limit=limit, offset=offset)
    return page._replace(items=list(map(_for_caller, page.items)))


def _show_node(node: Node) -> None:
    fields(
        id=node.id,
        kind=node.kind,
        state=acts.standing(node),
        origin=node.origin,
        occurrences=f"{node.occurrences}, first {age(node.created_at)}",
        paths=", ".join(node.paths) or "none",
        record=f"helped {node.helped}, harmed {node.harmed}",
    )
    _show_likeness(node)
    say("", hazards.revealed(node.text))


@memory.command()
@click.argument("id")
@reports(_show_node)
def show(id: str) -> Node:
    """Show one node in full."""
    return _for_caller(nodes.show(reader(), id))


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
    return trace.timeline(_store_behind(id), id, limit=limit, offset=offset)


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
    return trace.evidence(_store_behind(id), id, limit=limit, offset=offset)


def _show_history(page: Page[trace.Decided]) -> None:
    def row(each: trace.Decided) -> tuple[str, ...]:
        until = iso_time(each.expires_at) if each.expires_at else ""
        detail = "; ".join(filter(None, [each.other, until, each.reason, each.text]))
        return iso_time(each.at), each.id, each.actor, each.action, detail

    listing(page, ("time", "id", "by", "action", "detail"), row, empty="Nothing was decided yet.")


@memory.command()
@click.argument("id", required=False)
@paged
@reports(_show_history)
def history(id: str | None, limit: int, offset: int) -> Page[trace.Decided]:
    """Show what people and upkeep decided, about one node or all."""
    page = trace.history(workspace().store, id, limit=limit, offset=offset)
    if not person.inside_host():
        return page
    return page._replace(items=[each._replace(text=None) for each in page.items])
