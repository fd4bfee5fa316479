"""`verify`."""

import os
import sys

import click

from agentix import files
from agentix.cli.gate import by_verdict, show_states
from agentix.cli.options import since_option, targets_argument, timeout_option
from agentix.cli.reporting import reports, target, workspace
from agentix.cli.terminal import say, warn
from agentix.gates import formats
from agentix.gates import verify as verifying
from agentix.gates.receipts import Receipt
from agentix.workers.autostart import wake

_report = click.Path(dir_okay=False, writable=True)


def _show(receipt: Receipt) -> None:
    for ran in receipt.checks:
        if ran.output:
            say(f"$ {ran.command}", ran.output, "")
    show_states(receipt.gates)
    say(*receipt.notes)
    stored = f"receipt {receipt.id[:12]}" if receipt.id else "not stored, as the store is read-only"
    say("", f"{receipt.verdict}  {receipt.reason}", f"subject {receipt.subject[:12]}, {stored}")


def _announce(command: str) -> None:
    if sys.stderr.isatty():
        warn(f"$ {command}"[:200])


@click.command()
@targets_argument
@since_option
@click.option("--record", is_flag=True, help="Run all tests, and note what each file's tests run.")
@timeout_option("For each command.")
@click.option("--junit", type=_report, metavar="FILE", help="Also write a JUnit XML report.")
@click.option("--sarif", type=_report, metavar="FILE", help="Also write a SARIF report.")
@reports(_show, by_verdict)
def verify(
    targets: tuple[str, ...],
    since: str | None,
    record: bool,
    timeout: float | None,
    junit: str | None,
    sarif: str | None,
) -> Receipt:
    """Run the tests, type checker and linter that the change needs, then the gates.

    The tests are those that may be affected by what changed since the last whole run. With a
    TARGET (PATH or PATH::symbol) or --since, they are those of that and of uncommitted files.
    Exits 0 only on PASS.
    """
    here = workspace()
    reports_wanted = [
        (path, write) for path, write in ((junit, formats.junit), (sarif, formats.sarif)) if path
    ]
    for path, _ in reports_wanted:
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    asked = [target(here, each) for each in targets]
    receipt = verifying.verify(
        here, asked, since=since, record=record, timeout=timeout, starting=_announce
    )
    if receipt.id:
        wake(here)  # So that the runs are learned from.
    for path, write in reports_wanted:
        files.replace(os.path.abspath(path), write(receipt), mode=0o666)
    return receipt
