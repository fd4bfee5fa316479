"""The one redactor. Whatever agentix writes down has been through it."""

from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from agentix.activity import Activity, Type
from agentix.privacy import assignments
from agentix.privacy.paths import PrivatePaths
from agentix.privacy.secrets import Scanner

if TYPE_CHECKING:
    from agentix.settings.pipeline import Privacy

DROPPED = "[dropped: redaction failed]"
MAX_TEXT = 64_000
MAX_OUTPUT = 16_000
_MAX_DEPTH = 12
_MAX_ITEMS = 100
_MAX_ARGUMENTS = 256_000
_MAX_COMMAND = 1_000_000  # Looking through more would leave a hook no time to guard it.
_MAX_NAME = 1000
_MAY_HOLD_CONTENT = (">", "<<", " -i", "tee ", "(")  # A redirect, an edit or inline code.
_NAMES = ("host", "session", "id", "turn", "agent", "call", "tool")


class Redactor:
    def __init__(self, deny_paths: Sequence[str] = (), deny_fields: Sequence[str] = ()) -> None:
        self.private_paths = PrivatePaths(deny_paths)
        self.scanner = Scanner(deny_fields)
        self._deny_fields = {field.lower() for field in deny_fields}

    def text(self, text: str) -> str:
        """Text without its secrets, on the same lines, and fit for any database."""
        if not text:
            return text
        try:
            data = text.encode(errors="replace").replace(b"\0", b"?")
            pieces, position = [], 0
            for start, end, name in self.scanner.scan(data):
                lines = b"\n" * data.count(b"\n", start, end)
                pieces += [data[position:start], f"[redacted:{name}]".encode(), lines]
                position = end
            return b"".join([*pieces, data[position:]]).decode(errors="replace")
        except Exception:
            return DROPPED  # Fail closed. The marker is the record.

    def source(self, path: str, content: bytes) -> str | None:
        """A file's redacted text, or None for a private or binary file."""
        if path in self.private_paths or b"\0" in content[:8192]:
            return None
        return self.text(content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n"))

    def structure(self, value: Any, key: str = "", depth: int = 0) -> Any:
        """JSON values, bounded, with secrets told by their key as well as by their content."""
        if key.lower() in self._deny_fields:
            return "[redacted:denied]"
        if depth > _MAX_DEPTH:
            return "[nested too deeply]"
        if isinstance(value, dict):
            entries = list(value.items())[:_MAX_ITEMS]
            return {self.text(k)[:200]: self.structure(v, k, depth + 1) for k, v in entries}
        if isinstance(value, list):
            return [self.structure(item, key, depth + 1) for item in value[:_MAX_ITEMS]]
        if isinstance(value, str | int) and assignments.is_secret_key(key, str(value)):
            return "[redacted:secret]"
        return cut(self.text(value), 2000) if isinstance(value, str) else value

    def activity(self, activity: Activity, *, max_output: int = MAX_OUTPUT) -> Activity:
        """The activity as it may be stored. Cutting comes last, so no secret is cut in half."""
        activity = self._without_private_files(self.names(activity))
        changes: dict[str, Any] = {}
        for name in ("text", "command", "output", "old", "new", "path", "cwd"):
            if value := getattr(activity, name):
                value = "[redacted:denied]" if name in self._deny_fields else self.text(value)
                changes[name] = cut(value, max_output if name == "output" else MAX_TEXT)
                if changes[name] is not value:
                    changes["truncated"] = True
        if activity.arguments is not None:
            changes["arguments"] = self.structure(activity.arguments)
            if len(repr(changes["arguments"])) > _MAX_ARGUMENTS:
                changes.update(arguments=None, truncated=True)
        return activity._replace(**changes)

    def names(self, activity: Activity) -> Activity:
        """With a digest in place of each id that holds a secret, or that is no short line.

        A mere redaction would make two conversations or events one.
        """
        given = {field: getattr(activity, field) for field in _NAMES}
        if self._are_plain(*given.values()):
            return activity
        names: dict[str, Any] = {field: self._name(value) for field, value in given.items()}
        if activity.call and activity.id.startswith(activity.call):  # An intent is found by this.
            names["id"] = names["call"] + self._name(activity.id.removeprefix(activity.call))
        return activity._replace(**names)

    def _name(self, given: str) -> str:
        if self._are_plain(given):
            return given
        from hashlib import sha256

        return f"withheld-{sha256(ascii(given).encode()).hexdigest()[:24]}"

    def _are_plain(self, *names: str) -> bool:
        lines = "\n".join(names)
        short = len(lines) <= _MAX_NAME and all(map(str.isprintable, names))
        return short and self.text(lines) == lines

    def _without_private_files(self, activity: Activity) -> Activity:
        paths = self.private_paths
        if len(activity.command) > _MAX_COMMAND:
            return activity._replace(command="[withheld: too long]", output="", private=True)
        if activity.command and (shown := paths.shown_by(activity.command, activity.cwd)):
            command = activity.command
            if any(sign in command.replace("2>", "") for sign in _MAY_HOLD_CONTENT):
                command = f"{command.split()[0]} [withheld] {shown}"
            return activity._replace(command=command, output="", private=True)
        if self._names_private_file([activity.path, activity.arguments]):
            return activity._replace(old="", new="", output="", arguments=None, private=True)
        if activity.output and activity.type in (Type.COMMAND, Type.TOOL):
            return activity._replace(output=paths.withheld_from(activity.output))
        return activity

    def _names_private_file(self, value: Any, key: str = "", depth: int = 0) -> bool:
        """Anywhere in the part of a tool's input that `structure` keeps."""
        if isinstance(value, str):
            if key in ("command", "cmd"):
                return len(value) > _MAX_COMMAND or bool(self.private_paths.shown_by(value))
            return 0 < len(value) < 500 and value in self.private_paths
        if depth > _MAX_DEPTH + 1 or not isinstance(value, dict | list):
            return False
        entries = value.items() if isinstance(value, dict) else ((key, item) for item in value)
        return any(
            self._names_private_file(v, k, depth + 1) for k, v in islice(entries, _MAX_ITEMS)
        )


def redactor_for(privacy: "Privacy") -> Redactor:
    return _shared(tuple(privacy.deny_paths), tuple(privacy.deny_fields))


def built_in() -> Redactor:
    """For code that has no project's settings at hand."""
    return _shared((), ())


_shared = cache(Redactor)


def cut(text: str, limit: int) -> str:
    """At most about `limit` characters. The end of an output says most, so it gets two thirds."""
    if len(text) <= limit:
        return text
    head, tail = limit // 3, limit - limit // 3
    return f"{text[:head]}\n[{len(text) - limit:,} characters cut]\n{text[-tail:]}"
