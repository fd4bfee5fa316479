"""Records of `id`, `text`, `paths`, `created_at` and `kind`, as JSON Lines or as a JSON list."""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from agentix.capture.jsonlines import Unreadable, describe
from agentix.importers.item import Entries, Item, Rejected, when
from agentix.memory.dumps import Dump
from agentix.memory.finding import Kind


def _as_list(value: Any) -> Any:
    return [] if value in (None, "") else [value] if isinstance(value, str) else value


class _Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: Annotated[str, Field(max_length=500)] | None = None
    text: str
    kind: Kind | None = None
    paths: Annotated[list[str], BeforeValidator(_as_list)] = Field(default=[])
    created_at: Annotated[float | None, BeforeValidator(when)] = None
    agentix: Dump | None = None


def read(rows: Iterable[tuple[str, Any]]) -> Entries:
    for place, row in rows:
        if isinstance(row, Unreadable):
            yield Rejected(place, row.why)
            continue
        try:
            record = _Record.model_validate(row)
        except ValidationError as error:
            looks_captured = isinstance(row, dict) and {"host", "session", "type"} <= set(row)
            yield Rejected(
                place, "an activity; use `agentix capture`" if looks_captured else describe(error)
            )
        else:
            kind = record.kind or Kind.NOTE
            yield Item(
                kind,
                record.text,
                record.id,
                tuple(record.paths),
                record.created_at,
                dump=row.get("agentix"),
            )
