"""Loading a tree-sitter grammar quickly enough for a hook."""

from functools import cache
from importlib.machinery import PathFinder
from typing import Any

from tree_sitter import Language


@cache
def load(name: str, function: str = "language") -> Language:
    """Only the extension module: the package's `__init__` imports `importlib.resources`,
    which takes as long as the rest of a guard hook."""
    package: Any = PathFinder.find_spec(f"tree_sitter_{name}")
    spec: Any = PathFinder.find_spec(f"{package.name}._binding", package.submodule_search_locations)
    binding = spec.loader.create_module(spec)
    spec.loader.exec_module(binding)
    return Language(getattr(binding, function)())
