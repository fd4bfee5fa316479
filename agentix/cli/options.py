"""Options and kinds of value that several commands take, so that they read the same everywhere."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from agentix import person
from agentix.errors import Refused

Function = TypeVar("Function", bound=Callable[..., Any])

# Any text, as it may end in `::symbol` or name a deleted file. Shells complete it as a path.
PATH = click.Path(readable=False)


class Number(click.ParamType[float]):
    """Unlike click's ranges, it refuses `nan` and keeps its bounds out of the help."""

    name = "n"

    def __init__(self, least: float, most: float = 2**53, kind: type[float] = int) -> None:
        self._least, self._most, self._kind = least, most, kind

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        try:
            number = self._kind(value)
        except ValueError:
            self.fail(f"{value!r} is not a {'whole ' * (self._kind is int)}number.", param, ctx)
        if not self._least <= number <= self._most:
            bound = f"most {self._most:,}" if number > self._most else f"least {self._least:,}"
            self.fail(f"it must be at {bound}, got {value}.", param, ctx)
        return number


as_user_option = click.option(
    "--as-user", is_flag=True, help="A person says so, though not at a terminal."
)
since_option = click.option(
    "--since", metavar="REF", help="Take all that changed since this commit or branch."
)
targets_argument = click.argument("targets", nargs=-1, type=PATH, metavar="[TARGET]...")
task_option = click.option(
    "--task", metavar="NAME", help="Calls with the same name share one budget."
)


def paths_option(help: str) -> Callable[[Function], Function]:
    return click.option("--path", "paths", multiple=True, type=PATH, help=f"{help} Repeatable.")


def budget_option(default: int | None = None) -> Callable[[Function], Function]:
    help = f"At most this many tokens{f' ({default})' if default else ''}."
    return click.option(
        "--budget", type=Number(1, 10**9), default=default, metavar="TOKENS", help=help
    )


def timeout_option(help: str, least: float = 0.001) -> Callable[[Function], Function]:
    return click.option("--timeout", type=Number(least, 10**6, float), metavar="SECONDS", help=help)


def require_person(*, as_user: bool) -> None:
    if not person.is_person(as_user=as_user):
        raise Refused(
            f"Only a person may run `{click.get_current_context().command_path}`: in a terminal "
            "of their own, or with --as-user in their own script. An agent asks the user to."
        )
