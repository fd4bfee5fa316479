"""One thing that happened in a conversation, in a form that is the same for every host."""

import json
from enum import StrEnum
from typing import Any, NamedTuple


class Type(StrEnum):
    SESSION_START = "session_start"
    SESSION_END = "session_end"
    PROMPT = "prompt"
    STOP = "stop"
    DECISION = "decision"
    INTENT = "intent"  # A tool is about to run; `action` says which sort.
    COMMAND = "command"
    BACKGROUND_RESULT = "background_result"
    EDIT = "edit"
    READ = "read"
    TOOL = "tool"
    # What agentix itself did in a hook, which cannot write to the store. `arguments` tells it.
    SHOWN = "shown"
    VERDICT = "verdict"


class Origin(StrEnum):
    """Who says that it happened."""

    HOOK = "hook"
    CAPTURE = "capture"
    IMPORT = "import"
    PERSON = "person"
    AGENT = "agent"


class ChangedFile(NamedTuple):
    """A file that differs from HEAD, by git's ids of its contents. An absent file has ""."""

    path: str
    blob: str
    base: str


class Snapshot(NamedTuple):
    """The working tree at one moment. `subject` digests every file, committed or not."""

    subject: str
    head: str
    branch: str
    changed: tuple[ChangedFile, ...]


class Blob(NamedTuple):
    """The redacted text of one version of a file."""

    id: str
    text: str


class Activity(NamedTuple):
    """Unique by `host`, `session` and `id`. Fields that do not apply to its type stay empty."""

    host: str
    session: str
    id: str
    type: Type
    at: float
    worktree: str = ""
    origin: Origin = Origin.HOOK

    turn: str = ""
    agent: str = ""  # The subagent, if one did it.
    call: str = ""  # Shared by a tool's intent and its result.
    tool: str = ""
    action: str = ""
    cwd: str = ""

    text: str = ""
    command: str = ""
    exit_code: int | None = None  # None while the command still runs, or if the host hides it.
    output: str = ""
    background: bool = False  # The command still runs; at a stop, some task does.
    repeated: bool = False  # This stop follows a send-back.
    truncated: bool = False  # The host or agentix cut the text.
    failed: bool = False  # The tool itself failed, and `output` says why; or a turn was aborted.
    path: str = ""
    old: str = ""
    new: str = ""
    deleted: bool = False  # The edit removes the file.
    arguments: Any = None  # The input of any other tool, as JSON values.
    private: bool = False  # The content was withheld.

    snapshot: Snapshot | None = None
    blob: str = ""  # The edited file's content afterwards, where no snapshot holds it.
    blobs: tuple[Blob, ...] = ()  # In transit only: the store keeps each once, apart.


_DEFAULTS = [Activity._field_defaults.get(name, ...) for name in Activity._fields]


def dumps(activity: Activity) -> str:
    fields = zip(Activity._fields, activity, _DEFAULTS, strict=True)
    return json.dumps({name: value for name, value, default in fields if value != default})


def loads(text: str | bytes) -> Activity:
    fields = json.loads(text)
    fields["type"] = Type(fields["type"])
    if "origin" in fields:
        fields["origin"] = Origin(fields["origin"])
    if "snapshot" in fields:
        subject, head, branch, changed = fields["snapshot"]
        fields["snapshot"] = Snapshot(subject, head, branch, tuple(map(ChangedFile._make, changed)))
    if "blobs" in fields:
        fields["blobs"] = tuple(map(Blob._make, fields["blobs"]))
    return Activity(**fields)


def headline(activity: Activity) -> str:
    """One line that says what happened."""
    subject = activity.command or activity.path or activity.text or activity.tool
    line = subject.strip().partition("\n")[0][:160]
    return line if activity.exit_code is None else f"{line} (exit {activity.exit_code})"


def intent_id(call: str) -> str:
    """The id of the activity that announced a tool call."""
    return f"{call}:before"
