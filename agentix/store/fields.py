"""Column types. Defaults are the database's own, so plain SQL gets them too."""

from typing import Any

from peewee import SQL, BigAutoField, BigIntegerField, DoubleField, NodeList, TextField


class _Id(BigAutoField):
    """Never used twice, so a stale holder of an id cannot reach a newer row."""

    def ddl(self, ctx: Any) -> Any:
        definition = super().ddl(ctx)
        on_sqlite = ctx.state.field_types["BIGAUTO"] == "INTEGER"
        return NodeList((definition, SQL("AUTOINCREMENT"))) if on_sqlite else definition


def serial() -> Any:
    return _Id()


def text(default: str | None = None, **options: Any) -> Any:
    constraints: list[Any] = [] if default is None else [SQL(f"DEFAULT '{default}'")]
    return TextField(constraints=constraints, **options)


def integer(default: int | None = None, **options: Any) -> Any:
    constraints: list[Any] = [] if default is None else [SQL(f"DEFAULT {default}")]
    return BigIntegerField(constraints=constraints, **options)


def seconds(**options: Any) -> Any:
    """A time, in seconds since 1970."""
    return DoubleField(**options)
