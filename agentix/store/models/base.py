"""What all tables share."""

from peewee import Model

from agentix.store.fields import integer, text


class Table(Model):
    """Bound to no database: pass its queries to `Store.select` or `Store.execute`."""

    class Meta:
        legacy_table_names = False


class StoreMeta(Table):
    name = text(primary_key=True)
    value = integer()

    class Meta:
        table_name = "meta"
