"""`status`, `doctor`, `update` and `db`."""

from typing import TYPE_CHECKING

import click

from agentix import project, settings
from agentix.cli.changes import show_changes, show_steps
from agentix.cli.options import PATH
from agentix.cli.reporting import reports
from agentix.cli.terminal import fields, progress, say
from agentix.health import status as summaries

if TYPE_CHECKING:
    from agentix.health.doctor import Diagnosis
    from agentix.health.update import Updated
    from agentix.store.backup import Backup, Restored


def _show_status(now: summaries.Summary) -> None:
    jobs = now.jobs and (
        ", ".join(f"{n:,} {state}" for state, n in now.jobs.items() if n) or "none"
    )
    fields(
        project=now.project,
        hosts=", ".join(now.hosts) or "none; run `agentix init`",
        capture="on" if now.capturing else "off; run `agentix on`",
        search=now.search.detail,
        service=f"running, pid {now.service.pid}" if now.service.running else "not running",
        spooled=now.spooled,
        jobs=jobs,
        activities=now.activities,
        observations=now.observations,
        knowledge=now.knowledge,
    )
    say(*(f"! {problem}" for problem in now.trouble))


@click.command()
@reports(_show_status)
def status() -> summaries.Summary:
    """Show what is stored, what waits and what is wrong."""
    return summaries.status(project.here())


def _show_diagnosis(diagnosis: "Diagnosis") -> None:
    say(*(f"fixed: {what}" for what in diagnosis.fixed))
    fields(**{part.name: f"{part.state:6}  {part.detail}" for part in diagnosis.items})
    show_steps(diagnosis.next_steps)


@click.command()
@click.option("--fix", is_flag=True, help="Rebuild the caches and reinstall the hooks first.")
@reports(_show_diagnosis)
def doctor(fix: bool) -> "Diagnosis":
    """Check each part for real. Exits 1 if any is broken."""
    from agentix.health.doctor import doctor

    with progress("Checking"):
        return doctor(project.here(), fix=fix)


def _show_update(result: "Updated") -> None:
    names = ", ".join(result.migrations)
    if not names:
        say(f"The store is current for agentix {result.version}.")
    elif result.checked_only:
        say(f"`agentix update` would apply {names}.")
    else:
        say(f"Applied {names}; the rows compare equal. The backup is {result.backup}.")
    heading = "`agentix update` would:" if result.checked_only else "Files:"
    show_changes(result.hooks, heading, dry_run=result.checked_only)
    show_steps(result.next_steps)


@click.command()
@click.option("--check", is_flag=True, help="Only say what is due. Exits 1 if a migration is.")
@reports(_show_update)
def update(check: bool) -> "Updated":
    """Back up and migrate the store, and refresh the hooks. On failure the store is as it was."""
    from agentix.health.update import update

    with progress("Updating"):
        return update(project.here(), check=check)


@click.group()
def db() -> None:
    """Back up and restore the store."""


def _show_backup(made: "Backup") -> None:
    say(f"Backed up and verified: {made.path} ({made.bytes / 1e6:.1f} MB)")


@db.command()
@click.argument("file", required=False, type=PATH)
@reports(_show_backup)
def backup(file: str | None) -> "Backup":
    """Copy the store, to FILE or into the state folder. The service may keep running."""
    from agentix.store import backup

    here = project.here()
    keep = settings.load(here).retention.backups
    with progress("Backing up"):
        made = backup.create(here, file)
    backup.prune(here, keep)
    return made


def _show_restore(result: "Restored") -> None:
    say(f"Restored {result.source}.")
    if result.rescue:
        say(f"What the store held is in {result.rescue}.")
    if result.needs_update:
        say("The backup has an older schema. Run `agentix update`.")


@db.command()
@click.argument("file", required=False, type=PATH)
@reports(_show_restore)
def restore(file: str | None) -> "Restored":
    """Replace the store with FILE, or with the newest backup, after a rescue backup."""
    from agentix.health.update import restore

    with progress("Restoring"):
        return restore(project.here(), file)
