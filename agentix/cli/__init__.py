"""The command line: parse, call a use case, print its result."""

import io
import json
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from agentix.cli.root import agentix
from agentix.cli.terminal import printable
from agentix.errors import AgentixError, BadInput


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For what the locale has no letter.
    sys.exit(run(sys.argv[1:]))


def run(arguments: Sequence[str]) -> int:
    """Gives the exit code. No error ends in a traceback, unless AGENTIX_DEBUG is set."""
    own = arguments[: arguments.index("--")] if "--" in arguments else arguments
    try:
        return int(agentix.main(list(arguments), "agentix", standalone_mode=False) or 0)
    except click.Abort:
        return 130
    except click.ClickException as error:
        if "--json" not in own:
            error.show()
            return BadInput.exit_code
        problem: AgentixError = BadInput(error.format_message())
    except Exception as error:
        if os.environ.get("AGENTIX_DEBUG") and not isinstance(error, AgentixError):
            raise
        from agentix.cli.sandbox import refusal
        from agentix.store.faults import as_problem

        problem = refusal(error, own) or as_problem(error)
    if "--json" in own:
        click.echo(json.dumps({"status": problem.status, "error": str(problem)}))
    else:
        click.echo(printable(str(problem)), err=True)
    return problem.exit_code
