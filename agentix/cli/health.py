"""`status`, `doctor`, `update` and `db`."""

from typing import TYPE_CHECKING

import click

from agentix import project, settings
from agentix.cli.reporting import reports
from agentix.cli.terminal import fields, say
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


@click.command()
@click.option("--fix", is_flag=True, help="Rebuild the caches and reinstall the hooks first.")
@reports(_show_diagnosis)
def doctor(fix: bool) -> "Diagnosis":
    """Check each part for real. Exits 1 if any is broken."""
    from agentix.health.doctor import doctor

    return doctor(project.here(), fix=fix)


def _show_update(result: "Updated") -> None:
    from agentix.cli.setup import show_changes

    names = ", ".join(result.migrations)
    if not names:
        say(f"The store is current for agentix {result.version}.")
    elif result.checked_only:
        say(f"`agentix update` would apply {names}.")
    else:
        say(f"Applied {names}; the rows compare equal. The backup is {result.backup}.")
    if result.checked_only and any(change.outcome != "unchanged" for change in result.hooks):
        say("`agentix update` would refresh these:")
    show_changes(result.hooks)


@click.command()
@click.option("--check", is_flag=True, help="Only say what is due. Exits 1 if a migration is.")
@reports(_show_update)
def update(check: bool) -> "Updated":
    """Back up and migrate the store, and refresh the hooks. On failure the store is as it was."""
    from agentix.health.update import update

    return update(project.here(), check=check)


@click.group()
def db() -> None:
    """Back up and restore the store."""


def _show_backup(made: "Backup") -> None:
    say(f"Backed up and verified: {made.path} ({made.bytes / 1e6:.1f} MB)")


@db.command()
@click.argument("file", required=False)
@reports(_show_backup)
def backup(file: str | None) -> "Backup":
    """Copy the store, to FILE or into the state folder. The service may keep running."""
    from agentix.store import backup

    here = project.here()
    keep = settings.load(here).retention.backups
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
@click.argument("file", required=False)
@reports(_show_restore)
def restore(file: str | None) -> "Restored":
    """Replace the store with FILE, or with the newest backup, after a rescue backup."""
    from agentix.health.update import restore

    return restore(project.here(), file)
