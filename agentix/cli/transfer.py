"""`import` and `export`."""

import json
import os
from contextlib import closing
from typing import Any, NamedTuple

import click

from agentix.cli.options import PATH
from agentix.cli.reporting import json_option, report, reports, workspace
from agentix.cli.terminal import progress, say
from agentix.errors import BadInput
from agentix.importers import export as exports
from agentix.importers import importing
from agentix.importers.importing import Imported
from agentix.recall.jobs import request_embedding
from agentix.workers.autostart import wake

_IMPORT_KINDS = ("import", "read_history", "observe", "learn")


def _show_imported(result: Imported) -> None:
    say(
        *(f"{place}: {error}" for place, error in result.errors),
        *(f"  {line}" for line in result.preview),
    )
    say(*(f"{count} skipped: {reason}" for reason, count in result.skipped.items()))
    told = f"{result.imported:,} items" + (
        f" and {result.activities:,} activities" if result.activities else ""
    )
    verb = "Would import" if result.dry_run else "Imported"
    say(f"{verb} {told}; {result.duplicate:,} known already, {result.rejected:,} rejected.")
    if result.policies and not result.enforced:
        count = len(result.policies)
        say(f"The guard will enforce its {count:,} command policies if you import with --as-user.")
    else:
        say(*(f"agentix.toml says {p.decision} for `{p.pattern}`." for p in result.policies))


@click.command("import")
@click.argument("paths", nargs=-1, type=PATH)
@click.option("--git", is_flag=True, help="The repository's history.")
@click.option(
    "--transcripts",
    is_flag=True,
    help="Your past Claude Code, Codex and Gemini conversations here.",
)
@click.option(
    "--as-user", is_flag=True, help="A person vouches for these files: validate what they say."
)
@click.option("--dry-run", is_flag=True, help="Show what would be imported.")
@click.option("--background", is_flag=True, help="Leave the recording to the service.")
@reports(_show_imported, lambda result: BadInput.exit_code if result.rejected else 0)
def import_(
    paths: tuple[str, ...],
    git: bool,
    transcripts: bool,
    as_user: bool,
    dry_run: bool,
    background: bool,
) -> Imported:
    """Bring knowledge in, as proposed. Importing the same thing again adds nothing.

    Each of PATHS is a Markdown file, a log, JSON Lines, a transcript, another tool's store, or a
    folder of them. The project's own folder means its history, instruction files and decision
    records.
    """
    from agentix.workers import drain

    here = workspace()
    if not (paths or git or transcripts):
        raise BadInput("Say what to import: a file, a folder such as `.`, --git or --transcripts.")
    with progress("Reading") as advance:
        result = importing.run(
            here,
            paths,
            git=git,
            past_conversations=transcripts,
            validated=as_user,
            dry_run=dry_run,
            progress=advance,
        )
    if result.policies and as_user and not dry_run:
        from agentix.gates.guard import editing

        editing.adopt(here, [policy._asdict() for policy in result.policies])
        result = result._replace(enforced=True)
    if not (dry_run or background):
        with progress("Recording", drain.waiting(here)) as advance:
            drain.drain(here, advance, only=_IMPORT_KINDS)
    if not dry_run:
        request_embedding(here.store)
        wake(here)
    return result


class Exported(NamedTuple):
    total: int
    path: str | None = None
    items: list[Any] | None = None  # With no file to write to.


@click.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False))
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "markdown"]),
    help="Default: jsonl, or by FILE's ending.",
)
@json_option
def export(file: str | None, form: str | None, as_json: bool) -> None:
    """Write all knowledge to FILE, or to standard output.

    `agentix import FILE --as-user` reads JSON Lines back with nothing lost.
    """
    here = workspace()
    for_people = form == "markdown" if form else bool(file and file.lower().endswith(".md"))
    lines = (exports.markdown if for_people else exports.json_lines)(here)
    if file:
        total = exports.write(path := os.path.abspath(file), lines)
        report(
            Exported(total, path),
            lambda _: say(f"Wrote {total:,} nodes to {path}."),
            as_json=as_json,
        )
    elif as_json:
        items = list(lines if for_people else map(json.loads, lines))
        report(Exported(len(items), items=items), print, as_json=True)
    else:
        with closing(lines):  # Before the store is, should the reader of a pipe leave early.
            for line in lines:
                say(line)
