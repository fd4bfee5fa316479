"""The settings of a worktree, from a copy that is validated again only when its source changes.

Importing pydantic takes fifteen times as long as starting Python, so readers get plain objects
with the attributes that `schema.Settings` declares.
"""

import json
import os
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple, cast
from zlib import crc32

from agentix import files
from agentix.errors import BadInput
from agentix.project import Project

if TYPE_CHECKING:
    from agentix.settings.schema import Settings
else:
    # A quoted field type would make `NamedTuple` start Python's compiler, 1.5 ms of every hook.
    Settings = SimpleNamespace

FILE_NAME = "agentix.toml"
MAX_BYTES = 1_000_000
_CACHE = "settings.json"


class Loaded(NamedTuple):
    """With an `error`, each broken section of `settings` is as it last was valid."""

    settings: Settings
    error: str


def load(project: Project) -> Settings:
    settings, error = load_leniently(project)
    if error:
        raise BadInput(error)
    return settings


def load_leniently(project: Project) -> Loaded:
    """For hooks and workers, which must go on while the file is broken."""
    source = _source(os.path.join(project.root, FILE_NAME))
    stamp = f"{_schema_stamp()}:{len(source)}:{crc32(source)}"
    copy = _read_copy(project)
    if copy.get("stamp") != stamp:
        from agentix.settings.validation import validate

        values, error = validate(source, last_valid=copy.get("values", {}))
        copy = {"stamp": stamp, "values": values, "error": error}
        project.keep(_CACHE, json.dumps(copy).encode())
    return Loaded(cast(Settings, _with_attributes(copy["values"])), copy["error"])


def file_stamp(project: Project) -> tuple[int, int, int] | None:
    try:
        info = os.stat(os.path.join(project.root, FILE_NAME))
    except OSError:
        return None
    return info.st_ino, info.st_size, info.st_ctime_ns


def _source(path: str) -> bytes:
    """A clone may bring a huge file, or a link to a device."""
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read(MAX_BYTES + 1)


def _schema_stamp() -> int:
    with os.scandir(os.path.dirname(__file__)) as entries:
        return sum(entry.stat().st_mtime_ns for entry in entries if entry.name.endswith(".py"))


def _read_copy(project: Project) -> dict[str, Any]:
    try:
        return dict(json.loads(files.read(project.cache(_CACHE)) or b"{}"))
    except (ValueError, TypeError, OSError):
        return {}  # A damaged cache is made again.


def _with_attributes(value: Any) -> Any:
    if isinstance(value, dict):
        return SimpleNamespace(**{key: _with_attributes(item) for key, item in value.items()})
    return [_with_attributes(item) for item in value] if isinstance(value, list) else value
