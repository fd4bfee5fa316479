"""`contracts`."""

import click

from agentix.cli.options import as_user_option, targets_argument
from agentix.cli.reporting import choice, page_of, paged, reports, target, workspace
from agentix.cli.terminal import fields, listing, say
from agentix.gates.contracts import reach, standing
from agentix.gates.contracts.reach import Shown
from agentix.gates.contracts.standing import Contract, State
from agentix.person import is_person
from agentix.results import Page, age


class _ListsByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        bare = not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names)
        return super().parse_args(ctx, ["list", *args] if bare else args)


@click.group(cls=_ListsByDefault)
def contracts() -> None:
    """Tests that kept passing while the code that they depend on changed.

    Without a command, it lists them.
    """


def _show_page(page: Page[Contract], empty: str) -> None:
    columns = ("state", "passes", "last", "test")
    listing(page, columns, lambda each: (each.state, each.passes, each.last, each.id), empty=empty)


def _show_listed(page: Page[Contract]) -> None:
    empty = "None. A test is a candidate once it has passed, and a contract after several passes."
    _show_page(page, empty)


@contracts.command("list")
@click.option("--state", type=choice(State), help="Only these. Candidates are listed only so.")
@paged
@reports(_show_listed)
def list_(state: State | None, limit: int, offset: int) -> Page[Contract]:
    """List the contracts, the protected first."""
    return standing.listed(workspace(), state=state, limit=limit, offset=offset)


def _show_one(shown: Shown) -> None:
    more = shown.dependencies - len(shown.depends_on)
    fields(
        test=shown.id,
        state=shown.state,
        passes=f"{shown.passes} (protected after {shown.protected_after})",
        last=shown.last,
        last_passed=age(shown.passed_at),
        depends_on=", ".join(shown.depends_on) + f" and {more:,} more" * (more > 0) or None,
        **({"overridden": shown.override} if shown.override else {}),
    )


@contracts.command()
@click.argument("test")
@reports(_show_one)
def show(test: str) -> Shown:
    """Show one contract, by its id or its test's name."""
    return reach.show(workspace(), test)


def _show_blast(page: Page[Contract]) -> None:
    _show_page(page, "No contract depends on that.")


@contracts.command()
@targets_argument
@paged
@reports(_show_blast)
def blast(targets: tuple[str, ...], limit: int, offset: int) -> Page[Contract]:
    """List the contracts that a change to PATH or PATH::symbol could break.

    Without a TARGET, those that the uncommitted change could.
    """
    here = workspace()
    found = reach.blast(here, [target(here, each) for each in targets])
    return page_of(found, limit, offset)


def _show_overridden(page: Page[Contract]) -> None:
    which = page.items[0].id if page.total == 1 else f"{page.total:,} tests"
    say(f"{which} may now fail or go. The ledger has the reason.")


@contracts.command()
@click.argument("test")
@click.option("--reason", required=True, help="Why it may fail or go.")
@as_user_option
@reports(_show_overridden)
def override(test: str, reason: str, as_user: bool) -> Page[Contract]:
    """Let a protected test, or all in a file, fail or go. For people only."""
    return standing.override(workspace(), test, reason, by_person=is_person(as_user=as_user))
