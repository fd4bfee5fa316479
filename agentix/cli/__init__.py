"""The command line: parse, call a use case, print its result."""

import gc
import io
import json
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from agentix.cli.root import agentix
from agentix.cli.terminal import warn
from agentix.errors import AgentixError, BadInput

# What a shell reports for SIGINT and SIGPIPE.
INTERRUPTED, PIPE_CLOSED = 130, 141
_JSON_LAST = "--json goes after the whole command, as in `agentix queue status --json`."


def main() -> NoReturn:
    gc.set_threshold(20_000, 3, 3)  # At Python's 700, collecting takes half of a large code query.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For what the locale has no letter.
    if "_AGENTIX_COMPLETE" in os.environ:
        agentix.main(prog_name="agentix")
    try:
        code = run(sys.argv[1:])
    except (KeyboardInterrupt, click.Abort):
        warn("")  # It ends the terminal's ^C.
        code = INTERRUPTED
    except OSError as error:  # Standard output takes no more.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Python flushes it once more as it exits.
        code = PIPE_CLOSED if isinstance(error, BrokenPipeError) else AgentixError.exit_code
    gc.freeze()  # Python's last collection would take as long as its start.
    sys.exit(code)


def run(arguments: Sequence[str]) -> int:
    """Gives the exit code. No error ends in a traceback, unless AGENTIX_DEBUG is set."""
    own = arguments[: arguments.index("--")] if "--" in arguments else arguments
    try:
        # Not click's `main`: it answers a closed pipe with 1, which would read as a verdict.
        with agentix.make_context("agentix", list(arguments)) as context:
            return int(agentix.invoke(context) or 0)
    except click.exceptions.Exit as leaving:
        return leaving.exit_code
    except (BrokenPipeError, click.Abort):
        raise
    except click.ClickException as error:
        if "--json" not in own:
            error.show()
            return BadInput.exit_code
        misplaced = isinstance(error, click.NoSuchOption) and error.option_name == "--json"
        problem: AgentixError = BadInput(_JSON_LAST if misplaced else error.format_message())
    except Exception as error:
        if os.environ.get("AGENTIX_DEBUG") and not isinstance(error, AgentixError):
            raise
        from agentix.cli.sandbox import refusal
        from agentix.store.faults import as_problem

        problem = _unreadable(error, own) or refusal(error, own) or as_problem(error)
    if "--json" in own:
        click.echo(json.dumps({"status": problem.status, "error": str(problem)}))
    else:
        warn(str(problem))
    return problem.exit_code


def _unreadable(error: Exception, arguments: Sequence[str]) -> BadInput | None:
    """A file's name may hold any byte, so such an argument is refused only once it has failed."""
    if isinstance(error, UnicodeEncodeError):
        for argument in arguments:
            if error.object[error.start] in argument:
                return BadInput(f"The argument {argument!r} is not UTF-8 text.")
    return None
