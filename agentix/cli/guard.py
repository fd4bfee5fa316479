"""`guard` and `approve`."""

import os
from typing import TYPE_CHECKING

import click

from agentix import person
from agentix import project as projects
from agentix.cli.options import as_user_option, require_person
from agentix.cli.reporting import choice, page_of, paged, reports, set_up_project, workspace
from agentix.cli.terminal import listing, say, warn
from agentix.errors import Refused
from agentix.gates import acceptance
from agentix.gates.acceptance import Loosening
from agentix.gates.guard import approvals, judging
from agentix.gates.guard.approvals import Approval
from agentix.gates.guard.judging import Judgement
from agentix.gates.guard.model import Decision
from agentix.results import Page, age, duration
from agentix.workspace import Workspace

if TYPE_CHECKING:
    from agentix.gates.guard.policies import Listed

_MAX_READ = 5_000_000  # Past the guard's own limit, so that it asks about a longer command.


@click.group()
def guard() -> None:
    """Judge a command, and manage the project's policies."""


def _show_judgement(judgement: Judgement) -> None:
    say(f"{judgement.decision}: {judgement.reason}" if judgement.reason else judgement.decision)
    say(*(f"warning: {each}" for each in judgement.warnings))


@guard.command()
@click.argument("command")
@reports(_show_judgement, lambda judgement: int(judgement.decision is not Decision.ALLOW))
def check(command: str) -> Judgement:
    """Say what the guard would do with COMMAND, without running it. `-` reads it from stdin.

    It exits 0 for allow, and 1 for ask or deny.
    """
    if command == "-":
        command = click.open_file("-", encoding="utf-8", errors="replace").read(_MAX_READ)
    project = projects.find(os.getcwd())
    here = Workspace(project) if project else None
    judgement = judging.judge_command(here, command, os.getcwd())
    if here and here.settings_error:
        return judgement._replace(warnings=(*judgement.warnings, here.settings_error))
    return judgement


def _show_policies(page: Page["Listed"]) -> None:
    listing(
        page,
        ("decision", "pattern", "instead", "reason"),
        lambda p: (p.decision + " (not accepted)" * (not p.active), p.pattern, p.instead, p.reason),
        empty="The project has no policies of its own. `agentix guard add` makes one.",
    )


@guard.command("list")
@paged
@reports(_show_policies)
def list_(limit: int, offset: int) -> Page["Listed"]:
    """List the project's policies."""
    from agentix.gates.guard import policies

    return page_of(policies.listed(workspace()), limit, offset)


def _show_added(policy: "Listed") -> None:
    note = "" if policy.active else " It counts once a person runs `agentix guard accept`."
    say(f"agentix.toml now says {policy.decision} for `{policy.pattern}`.{note}")


@guard.command()
@click.argument("decision", type=choice(Decision))
@click.argument("pattern")
@click.option("--reason", default="", help="Why, as the agent is told.")
@click.option("--instead", default="", metavar="COMMAND", help="The command to use instead.")
@as_user_option
@reports(_show_added)
def add(decision: Decision, pattern: str, reason: str, instead: str, as_user: bool) -> "Listed":
    """Add a policy. PATTERN is a regular expression for the start of a command."""
    from agentix.gates.guard import editing

    by_person = person.is_person(as_user=as_user)
    return editing.add(
        workspace(), pattern, decision, reason=reason, instead=instead, by_person=by_person
    )


def _show_removed(policy: "Listed") -> None:
    say(f"Removed the policy for `{policy.pattern}`.")


@guard.command()
@click.argument("pattern")
@as_user_option
@reports(_show_removed)
def remove(pattern: str, as_user: bool) -> "Listed":
    """Remove the policy with exactly this pattern."""
    from agentix.gates.guard import editing

    require_person(as_user=as_user)
    return editing.remove(workspace(), pattern)


def _show_accepted(page: Page[Loosening]) -> None:
    say(
        f"Accepted {page.total} on this machine." if page.total else "Nothing waits to be accepted."
    )


@guard.command()
@as_user_option
@reports(_show_accepted)
def accept(as_user: bool) -> Page[Loosening]:
    """Accept, on this machine, the settings in agentix.toml that loosen a built-in rule."""
    require_person(as_user=as_user)
    here = workspace()
    waiting = acceptance.waiting(here)
    for each in waiting:
        warn(f"{each.setting}: {each.value!r}")
    if waiting and not (as_user or click.confirm("Accept these?", err=True)):
        raise Refused("Nothing was accepted.")
    acceptance.accept(here, waiting)
    return Page(waiting, len(waiting))


def _show_pending(page: Page[Approval]) -> None:
    listing(
        page,
        ("id", "asked", "host", "command"),
        lambda each: (each.id, age(each.asked_at), each.host, each.subject),
        empty="Nothing waits for approval.",
    )


@guard.command()
@paged
@reports(_show_pending)
def pending(limit: int, offset: int) -> Page[Approval]:
    """List the stopped calls that wait for `agentix approve`."""
    return page_of(approvals.pending(projects.here()), limit, offset)


def _show_approved(approval: Approval) -> None:
    within = duration(approvals.VALID_SECONDS)
    say(f"Approved once, for the next {within}:", f"  {approval.subject}", approval.reason)


@click.command()
@click.argument("id")
@as_user_option
@reports(_show_approved)
def approve(id: str, as_user: bool) -> Approval:
    """Let the call that was stopped under ID through, once."""
    project = set_up_project()
    require_person(as_user=as_user)
    return approvals.approve(project, id)
