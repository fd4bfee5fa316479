"""`memory review`: a list in a pipe, and a walk through the items at a terminal."""

import sys
import textwrap
from collections.abc import Callable

import click

from agentix import person
from agentix.cli.lifecycle import show_standing
from agentix.cli.reporting import choice, json_option, paged, report, workspace
from agentix.cli.terminal import listing, say
from agentix.errors import BadInput, Refused
from agentix.memory import lifecycle
from agentix.memory import review as waiting
from agentix.memory.nodes import Node
from agentix.memory.review import Item, Reason
from agentix.privacy import hazards
from agentix.results import Page
from agentix.workspace import Workspace

_NOTHING = "Nothing needs you."


def _show_list(page: Page[Item]) -> None:
    def row(item: Item) -> tuple[str, ...]:
        other = f" | {item.other.id} {item.other.title}" if item.other else ""
        return item.reason, item.id, item.kind, item.detail, hazards.revealed(item.title + other)

    listing(page, ("needs", "id", "kind", "why", "title"), row, empty=_NOTHING)


@click.command()
@click.option("--reason", type=choice(Reason), help="Only items that are here for this reason.")
@click.option("--list", "only_list", is_flag=True, help="List them, even at a terminal.")
@paged
@json_option
def review(reason: Reason | None, only_list: bool, limit: int, offset: int, as_json: bool) -> int:
    """Go through what needs a person: quarantine, conflicts, suspects, duplicates, proposals."""
    here = workspace()
    if as_json or only_list or not (person.is_person(as_user=False) and sys.stdout.isatty()):
        page = waiting.pending(
            here, reason=reason, limit=limit, offset=offset, for_agent=person.inside_host()
        )
        report(page, _show_list, as_json=as_json)
        return 0
    asked = waiting.questions(here, reason)
    for number, question in enumerate(asked[offset : offset + limit], offset + 1):
        for item in waiting.items(here, [question]):
            say("", f"[{number} of {len(asked)}] {item.reason}: {item.detail}")
            if not _ask(here, item):
                return 0
    left = len(waiting.questions(here, reason))
    say("", f"{left:,} left. Run it again for those." if left else _NOTHING)
    return 0


def _ask(here: Workspace, item: Item) -> bool:
    """False if the person has had enough."""
    shown: list[Item | Node] = [item, item.other] if item.other else [item]
    for number, node in enumerate(shown, 1):
        about = f" about {', '.join(node.paths)}" if node.paths else ""
        say(f"{f'({number}) ' if item.other else ''}{node.kind} {node.id}, {node.state}{about}")
        say(textwrap.indent(hazards.revealed(node.text), "    "))
    acts = _acts(here, item)
    menu = ", ".join([*(f"{key} {name}" for key, (name, _) in acts.items()), "s skip", "q quit"])
    while True:
        key = click.prompt(
            menu, type=click.Choice([*acts, "s", "q"]), default="s", show_choices=False
        )
        if key not in acts:
            return bool(key == "s")
        try:
            show_standing(acts[key][1]())
        except (BadInput, Refused) as error:
            say(str(error))
        else:
            return True


def _acts(here: Workspace, item: Item) -> dict[str, tuple[str, Callable[[], Node]]]:
    id = item.id
    if item.other:
        other = item.other.id
        replace = lifecycle.merge if item.reason is Reason.DUPLICATE else lifecycle.supersede
        return {
            "1": ("keep the first", lambda: replace(here, other, id)),
            "2": ("keep the second", lambda: replace(here, id, other)),
            "b": ("keep both", lambda: lifecycle.keep_both(here, id, other)),
        }
    return {
        "v": ("validate", lambda: lifecycle.validate(here, id)),
        "e": ("edit", lambda: lifecycle.edit(here, id, click.edit(item.text))),
        "p": ("pin", lambda: lifecycle.pin(here, id)),
        "f": ("forget", lambda: lifecycle.forget(here, id)),
    }
