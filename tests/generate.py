"""Files that follow from the code. `make generate` writes them; a test fails if they are stale."""

import json
import tempfile
import textwrap
from contextlib import closing

import click

from agentix.cli.root import agentix
from agentix.settings.schema import Settings
from agentix.store import migrate
from agentix.store.connection import Store
from tests.support import ROOT

QUEUE_TABLES = ("job", "attempt", "lease", "queue_kind", "queue_tick")


def queue_schema():
    with tempfile.TemporaryDirectory() as folder:
        migrate.create(f"{folder}/store.db")
        with closing(Store(f"{folder}/store.db")) as store:
            sql = "SELECT sql FROM sqlite_master WHERE tbl_name = ? AND sql NOT NULL ORDER BY rowid"
            statements = [s for table in QUEUE_TABLES for (s,) in store.rows(sql, table)]
    header = "-- The queue's tables in a migrated SQLite store. Written by `make generate`."
    return "\n\n".join([header, *map(_laid_out, statements)]) + "\n"


def _laid_out(statement):
    if not statement.startswith("CREATE TABLE"):
        return f"{statement};"
    head, _, columns = statement.partition("(")
    return head + "(\n    " + columns[:-1].replace(', "', ',\n    "') + "\n);"


def example_config():
    lines = [
        "#:schema ./agentix.schema.json",
        "# Every setting at its default. Copy what you need to agentix.toml at your repository's "
        "root.",
    ]
    for name, section in Settings():
        lines += ["", *_comment(type(section).__doc__), f"[{name}]"]
        values = section.model_dump(mode="json")
        for key, field in type(section).model_fields.items():
            unset = "# " * (values[key] is None)
            lines += [*_comment(field.description), f"{unset}{key} = {json.dumps(values[key])}"]
    return "\n".join(lines) + "\n"


def _comment(text):
    return textwrap.wrap(" ".join(text.split()), 100, initial_indent="# ", subsequent_indent="# ")


def config_schema():
    return json.dumps(Settings.model_json_schema(), indent=2) + "\n"


def cli_reference():
    intro = "# Commands\n\nWritten from `--help` by `make generate`. Each also takes `--json`.\n"
    return "\n".join([intro, *_helps(agentix, None, "agentix")])


def _helps(command, parent, name):
    context = click.Context(command, parent, name, terminal_width=100, **command.context_settings)
    if isinstance(command, click.Group):
        if parent:
            yield f"## {name}\n\n{command.get_short_help_str(200)}\n"
        for each in command.list_commands(context):
            yield from _helps(command.get_command(context, each), context, each)
    elif not command.hidden:
        lines = command.get_help(context).splitlines()
        shown = "\n".join(
            line
            for line in lines
            if not line.startswith(("  --json", "  -h, --help", "  --help", "Options:"))
        )
        path = context.command_path.removeprefix("agentix ")
        yield f"{'###' if ' ' in path else '##'} {path}\n\n```text\n{shown.rstrip()}\n```\n"


GENERATED = {
    "docs/cli.md": cli_reference,
    "queue/schema.sql": queue_schema,
    "config/agentix.toml": example_config,
    "config/agentix.schema.json": config_schema,
}

if __name__ == "__main__":
    for path, content in GENERATED.items():
        (ROOT / path).write_text(content())
