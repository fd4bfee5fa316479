"""The `memory` commands that change a node's standing. Only a person may use them."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from agentix.cli.options import as_user_option, paths_option, require_person
from agentix.cli.reporting import reports, target, workspace
from agentix.cli.terminal import say
from agentix.memory import lifecycle, nodes
from agentix.memory.nodes import Node
from agentix.results import iso_time
from agentix.workspace import Workspace

COMMANDS: list[click.Command] = []

about_option = paths_option("The code it is about: PATH or PATH::symbol.")


def standing(node: Node) -> str:
    """A node's state with all that qualifies it."""
    notes = {
        "pinned": node.pinned,
        f"quarantined: {node.quarantine}": node.quarantine,
        f"changed since: {', '.join(node.changed)}": node.changed,
        f"replaced by {node.successor}": node.successor,
        f"until {iso_time(node.expires_at or 0)[:16]} UTC": node.expires_at is not None,
    }
    said = "; ".join(note for note, applies in notes.items() if applies)
    return f"{node.state} ({said})" if said else node.state


def show_standing(node: Node) -> None:
    say(f"{node.kind} {node.id} is {standing(node)}.")


def _act(*arguments: str) -> Callable[[Callable[..., Node]], click.Command]:
    """Declare a command that only a person may use. An argument that ends in `?` is optional."""

    def decorate(function: Callable[..., Node]) -> click.Command:
        @click.option("--reason", default="", help="Why, for `memory history`.")
        @as_user_option
        @reports(show_standing)
        @wraps(function)
        def command(*, as_user: bool, **options: Any) -> Node:
            here = workspace()
            require_person(as_user=as_user)
            return function(here, **options)

        for name in reversed(arguments):
            click.argument(name.rstrip("?"), required=not name.endswith("?"))(command)
        COMMANDS.append(click.command()(command))
        return COMMANDS[-1]

    return decorate


@_act("id")
def validate(here: Workspace, id: str, reason: str) -> Node:
    """Vouch for a node and its code as they are now. Lifts a quarantine."""
    return lifecycle.validate(here, id, reason=reason)


@_act("id", "text?")
@about_option
def edit(here: Workspace, id: str, text: str | None, paths: tuple[str, ...], reason: str) -> Node:
    """Replace a node's text or paths. With neither, open it in your editor."""
    if text is None and not paths and sys.stdin.isatty():
        text = click.edit(nodes.one(here, id).text)
    return lifecycle.edit(here, id, text, targets=[target(here, p) for p in paths], reason=reason)


@_act("id")
def pin(here: Workspace, id: str, reason: str) -> Node:
    """Put a node first in briefs, and never retire it."""
    return lifecycle.pin(here, id, reason=reason)


@_act("id")
def unpin(here: Workspace, id: str, reason: str) -> Node:
    """Take a pin off."""
    return lifecycle.unpin(here, id, reason=reason)


@_act("id", "when")
def expire(here: Workspace, id: str, when: str, reason: str) -> Node:
    """Make a node obsolete at WHEN: 12h, 30d, 2w, a date, or never."""
    return lifecycle.expire(here, id, lifecycle.moment(when), reason=reason)


@_act("id")
def forget(here: Workspace, id: str, reason: str) -> Node:
    """Stop telling agents of a node. `restore` undoes it; `purge` erases."""
    return lifecycle.forget(here, id, reason=reason)


@_act("id")
def restore(here: Workspace, id: str, reason: str) -> Node:
    """Bring an obsolete node back."""
    return lifecycle.restore(here, id, reason=reason)


@_act("old", "new")
def supersede(here: Workspace, old: str, new: str, reason: str) -> Node:
    """Retire node OLD, since node NEW is right instead."""
    return lifecycle.supersede(here, old, new, reason=reason)


@_act("id", "into")
def merge(here: Workspace, id: str, into: str, reason: str) -> Node:
    """Fold node ID into node INTO, which says the same."""
    return lifecycle.merge(here, id, into, reason=reason)


@_act("id", "other")
def keep_both(here: Workspace, id: str, other: str, reason: str) -> Node:
    """Say that two nodes which look alike or opposed are both meant."""
    return lifecycle.keep_both(here, id, other, reason=reason)
