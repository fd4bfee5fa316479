"""The languages that are parsed. Each is a module with a `LANGUAGE`, loaded when it is needed."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agentix.code.languages.contract import Language

_SUFFIXES = {
    "python": "py pyi",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts tsx mts cts",
    "go": "go",
    "rust": "rs",
    "java": "java",
}
_NAMES = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def name_of(path: str) -> str:
    """Empty for a file that is tracked by its hash alone."""
    _, dot, suffix = path.rpartition(".")
    return _NAMES.get(suffix, "") if dot else ""


def of(path: str) -> "Language | None":
    return _load(name) if (name := name_of(path)) else None


def is_test_file(path: str) -> bool:
    """By its name alone. The graph also knows Rust's inline tests and the project's own globs."""
    return bool((language := of(path)) and language.is_test(path))


@cache
def _load(name: str) -> "Language":
    language: Language = import_module(f"{__name__}.{name}").LANGUAGE
    return language
