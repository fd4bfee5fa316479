"""Edits to other programs' files, for people."""

from collections.abc import Sequence

from agentix.cli.terminal import say
from agentix.install.journal import Change, Outcome

_INTENDED = {Outcome.CREATED: "create", Outcome.UPDATED: "update", Outcome.SKIPPED: "skip"}


def show_changes(changes: list[Change], heading: str, *, dry_run: bool = False) -> None:
    if changed := [change for change in changes if change.outcome is not Outcome.UNCHANGED]:
        say(heading)
    for path, outcome, reason in changed:
        verb = _INTENDED[outcome] if dry_run else outcome
        say(f"  {verb:9} {path}" + (f": {reason}" if reason else ""))


def show_steps(steps: Sequence[str]) -> None:
    if steps:
        say("", "Still to do:", *(f"  - {step}" for step in steps))
