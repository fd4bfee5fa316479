"""Declaring a tool: a function from a workspace and typed arguments to a use case's result.

Its name and docstring are what the model reads, and its signature is the input schema.
"""

import pkgutil
from collections.abc import Callable
from importlib import import_module
from typing import Annotated, Any, NamedTuple

from pydantic import Field
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from agentix.calling import Call
from agentix.mcp import tools

Limit = Annotated[int, Field(ge=0, le=200)]
Offset = Annotated[int, Field(ge=0, le=2**53)]

# Bounds are still checked. Listing them would cost every conversation context for nothing.
_UNLISTED = {"title", "additionalProperties", "minimum", "maximum", "minLength", "maxLength"}


class Tool(NamedTuple):
    name: str
    description: str
    call: Call
    writes: bool
    destructive: bool

    def schema(self) -> JsonSchemaValue:
        schema = self.call.arguments.model_json_schema(schema_generator=_OptionalWithoutNull)
        return _lean(schema, schema.pop("$defs", {}))


def reader(function: Callable[..., Any]) -> Tool:
    """A tool that changes nothing but caches. Hosts may run it without asking."""
    return _declare(function, writes=False, destructive=False)


def writer(function: Callable[..., Any]) -> Tool:
    """A tool that only adds. `[mcp] read_only` withdraws it."""
    return _declare(function, writes=True, destructive=False)


def destructive_writer(function: Callable[..., Any]) -> Tool:
    """A writer that can replace or remove something."""
    return _declare(function, writes=True, destructive=True)


def discover() -> dict[str, Tool]:
    names = (module.name for module in pkgutil.iter_modules(tools.__path__))
    modules = (import_module(f"{tools.__name__}.{name}") for name in names)
    return {t.name: t for module in modules for t in vars(module).values() if isinstance(t, Tool)}


def _declare(function: Callable[..., Any], *, writes: bool, destructive: bool) -> Tool:
    description = " ".join((function.__doc__ or "").split())
    return Tool(function.__name__, description, Call(function), writes, destructive)


class _OptionalWithoutNull(GenerateJsonSchema):
    def nullable_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])


def _lean(schema: JsonSchemaValue, definitions: JsonSchemaValue) -> JsonSchemaValue:
    """Without references, which not every model's API takes, and without what says nothing."""
    if reference := schema.get("$ref"):
        defined = definitions[reference.rpartition("/")[2]]
        schema = {key: defined[key] for key in defined if key != "description"} | schema
    lean = {key: value for key, value in schema.items() if key not in {*_UNLISTED, "$ref"}}
    if not lean.get("default"):
        lean.pop("default", None)
    if "items" in lean:
        lean["items"] = _lean(lean["items"], definitions)
    if "properties" in lean:
        lean["properties"] = {k: _lean(v, definitions) for k, v in lean["properties"].items()}
    return lean
