"""Activities that another program hands in as JSON Lines."""

import os
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import IO, Annotated, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from agentix import files
from agentix.activity import Activity, Blob, Origin, Type
from agentix.capture import ingest, jsonlines, preparation, snapshot
from agentix.errors import Status
from agentix.queue import producer
from agentix.queue.job import Priority
from agentix.workspace import Workspace

_OUTPUT_PER_TRANSACTION = 32_000_000
_PER_TRANSACTION = 2000
_REJECTIONS_LISTED = 1000

Name = Annotated[str, Field(min_length=1, max_length=300)]


class _Line(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    host: Name
    session: Name
    id: Name
    at: datetime | None = None
    cwd: str = ""


class _Statement(_Line):
    type: Literal["prompt", "decision"]
    text: str


class _Boundary(_Line):
    type: Literal["session_start", "session_end", "stop"]
    text: str = ""


class _Command(_Line):
    type: Literal["command"]
    command: str
    exit_code: Annotated[int, Field(ge=-(2**32), le=2**32)] | None = None
    output: str | None = None


class _Edit(_Line):
    type: Literal["edit"]
    path: Annotated[str, Field(min_length=1, max_length=preparation.MAX_PATH)]
    old: str | None = None
    new: str


class _Read(_Line):
    type: Literal["read"]
    path: Annotated[str, Field(min_length=1, max_length=preparation.MAX_PATH)]


_LINE: TypeAdapter[_Line] = TypeAdapter(
    Annotated[_Statement | _Boundary | _Command | _Edit | _Read, Field(discriminator="type")]
)


class Rejection(NamedTuple):
    line: int
    error: str


class Captured(NamedTuple):
    status: Status
    captured: int
    duplicate: int
    rejected: int
    refused: int  # Good lines for which the queue had no room. Send them again.
    errors: list[Rejection]


def capture(workspace: Workspace, stream: IO[bytes], origin: Origin) -> Captured:
    store = workspace.store
    capacity = workspace.settings.queue.capacity
    room = producer.room(store, ingest.OBSERVE, capacity=capacity, priority=Priority.NORMAL)
    reader = _Reader(workspace, origin)
    good = captured = refused = size = 0
    pending: list[Activity] = []
    for activity in reader.activities(stream):
        good += 1
        if captured >= room:
            refused += not ingest.is_stored(store, activity)
            continue
        pending.append(activity)
        size += len(activity.output)
        if len(pending) >= min(_PER_TRANSACTION, room - captured) or size > _OUTPUT_PER_TRANSACTION:
            captured += ingest.ingest(store, pending, priority=Priority.NORMAL)
            pending, size = [], 0
    if pending:
        captured += ingest.ingest(store, pending, priority=Priority.NORMAL)
    status = Status.BACKPRESSURE if refused else Status.ERROR if reader.rejected else Status.OK
    duplicate = good - captured - refused
    return Captured(status, captured, duplicate, reader.rejected, refused, reader.errors)


class _Reader:
    def __init__(self, workspace: Workspace, origin: Origin) -> None:
        self.workspace, self.origin = workspace, origin
        self.rejected = 0
        self.errors: list[Rejection] = []
        self._given = self._last = 0.0
        self._files: dict[str, Blob | None] = {}

    def activities(self, stream: IO[bytes]) -> Iterator[Activity]:
        for number, row in jsonlines.rows(stream):
            try:
                if isinstance(row, jsonlines.Unreadable):
                    raise ValueError(row.why)
                yield self._activity(_LINE.validate_python(row))
            except ValueError as error:
                self.rejected += 1
                if len(self.errors) < _REJECTIONS_LISTED:
                    why = self.workspace.redactor.text(jsonlines.describe(error))
                    self.errors.append(Rejection(number, why))

    def _activity(self, line: _Line) -> Activity:
        fields = {name: value for name, value in vars(line).items() if value is not None}
        fields.update(type=Type(fields["type"]), at=self._time(line.at), origin=self.origin)
        activity = preparation.located(self.workspace.project, Activity(**fields))
        activity = preparation.redacted(self.workspace, activity)
        return self._with_file(activity) if activity.type is Type.EDIT else activity

    def _time(self, given: datetime | None) -> float:
        """Lines with no time, or with the same one, keep the order of the file."""
        if given is None:
            self._last = max(time.time(), self._last + 1e-6)
        else:
            at = (given if given.tzinfo else given.replace(tzinfo=UTC)).timestamp()
            if not 0 <= at < time.time() + 86400:  # Later events would be ordered before it.
                raise ValueError(f"`at` is {given:%Y-%m-%d}, before 1970 or in the future")
            self._last = self._last + 1e-6 if at == self._given else at
            self._given = at
        return self._last

    def _with_file(self, edit: Activity) -> Activity:
        """If the file shows the edit, its content lets knowledge be anchored to it."""
        first_time = edit.path not in self._files
        if first_time:
            self._files[edit.path] = self._read(edit.path)
        blob = self._files[edit.path]
        if blob is None or edit.private:
            return edit
        shown = bool(edit.new) and edit.new in blob.text
        return edit._replace(blob=blob.id if shown else "", blobs=(blob,) if first_time else ())

    def _read(self, path: str) -> Blob | None:
        full = os.path.join(self.workspace.project.root, path)
        if os.path.isabs(path) or os.path.islink(full) or not os.path.isfile(full):
            return None
        content = files.read(full) if files.size(full) <= snapshot.MAX_FILE_BYTES else None
        if content is None or (text := self.workspace.redactor.source(path, content)) is None:
            return None
        return Blob(snapshot.blob_id(content), text)
