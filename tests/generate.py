"""Files that follow from the code. `make generate` writes them; a test fails if they are stale."""

import json
import tempfile
import textwrap
from contextlib import closing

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


GENERATED = {
    "queue/schema.sql": queue_schema,
    "config/agentix.toml": example_config,
    "config/agentix.schema.json": config_schema,
}

if __name__ == "__main__":
    for path, content in GENERATED.items():
        (ROOT / path).write_text(content())
