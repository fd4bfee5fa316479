"""`recall`."""

from typing import Any

import click

from agentix.cli.options import PATH, budget_option, paths_option, task_option
from agentix.cli.reporting import choice, limit_option, reader, reports, target
from agentix.cli.terminal import say
from agentix.errors import Status
from agentix.memory.finding import Kind, State
from agentix.recall import layers
from agentix.recall.model import Mode
from agentix.recall.search import Filter
from agentix.results import age


def _show(result: layers.Recalled) -> None:
    if result.status is Status.INSUFFICIENT_BUDGET:
        say(f"{result.status}: {result.needed} tokens are needed and {result.remaining} are left.")
        return
    for item in result.items:
        say(*(_details(item) if isinstance(item, layers.Detail) else _entry(item)))
    if not result.total:
        say("Nothing matches.")
    elif len(result.items) < result.total:
        more = "--limit" if result.remaining is None else "--limit or --budget"
        say(f"{len(result.items):,} of {result.total:,} shown. Raise {more} for more.")
    if result.remaining is not None:
        say(f"{result.remaining:,} tokens of the budget are left.")


def _entry(item: Any) -> list[str]:
    when = f"{age(item.at):>10}  " if isinstance(item, layers.Neighbour) else ""
    lines = [f"{item.id}  {when}{item.kind:9} {item.state:9} {item.tokens:4} tokens  {item.title}"]
    if isinstance(item, layers.Explained):
        meaning = "unknown" if item.meaning is None else item.meaning
        shares = "".join(f", {name} {share:+.0%}" for name, share in item.adjustments.items())
        lines.append(f"{'':14}score {item.score}: words {item.words}, meaning {meaning}{shares}")
    return lines


def _details(item: layers.Detail) -> list[str]:
    return [
        f"[{item.kind} {item.id}, {item.state}, {age(item.updated_at)}] {' '.join(item.paths)}",
        item.text,
        *(f"Changed since: {place}" for place in item.changed),
        *(f"Evidence ({role}): agentix recover {reference}" for reference, role in item.evidence),
        "",
    ]


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("query", nargs=-1)
@limit_option(10)
@click.option("--mode", type=choice(Mode), default=Mode.HYBRID, help="By words, meaning or both.")
@click.option("--kind", "kinds", type=choice(Kind), multiple=True, help="Only of this kind.")
@click.option(
    "--state",
    type=choice([State.PROPOSED, State.VALIDATED, State.SUSPECT]),
    help="Only in this state.",
)
@paths_option("Only about this file or folder.")
@click.option("--near", multiple=True, type=PATH, help="Prefer what is about this file.")
@click.option("--explain", is_flag=True, help="Show how each score came about.")
@click.option(
    "--id", "ids", multiple=True, metavar="ID", help="Show this node's full text instead."
)
@click.option("--around", metavar="ID", help="Show what was learned just before and after it.")
@budget_option()
@task_option
@click.help_option("--help")  # Without -h, which a query such as `-Wshadow` would set off.
@reports(_show)
def recall(
    query: tuple[str, ...],
    kinds: tuple[Kind, ...],
    state: State | None,
    paths: tuple[str, ...],
    near: tuple[str, ...],
    **options: Any,
) -> layers.Recalled:
    """Search what has been learned. QUERY is plain text: nothing in it is an operator."""
    if query == ("-h",):
        context = click.get_current_context()
        say(context.get_help())
        context.exit()
    here = reader()
    if not (query or options["ids"] or options["around"]):
        raise click.UsageError("Give a QUERY, --id or --around.")
    only = Filter(kinds, state, [target(here, path).partition("::")[0] for path in paths])
    in_hand = [target(here, path) for path in near]
    return layers.recall(here, " ".join(query), only=only, near=in_hand, **options)
