"""Calling a use case with arguments from outside, checked against its own signature."""

import inspect
import os
from collections.abc import Callable, Mapping
from typing import Any

from pydantic import ConfigDict, ValidationError, create_model

from agentix.errors import BadInput, Refused
from agentix.workspace import Workspace


class Call:
    """The function takes a workspace first, and annotates the rest."""

    def __init__(self, function: Callable[..., Any]) -> None:
        _workspace, *parameters = inspect.signature(function).parameters.values()
        fields: dict[str, Any] = {
            each.name: (each.annotation, ... if each.default is each.empty else each.default)
            for each in parameters
        }
        self.function = function
        self.arguments = create_model(
            function.__name__, __config__=ConfigDict(extra="forbid"), **fields
        )

    def __call__(self, workspace: Workspace, given: Mapping[str, Any]) -> Any:
        try:
            arguments = self.arguments.model_validate(given)
        except ValidationError as error:
            problems = "; ".join(
                f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()
            )
            raise BadInput(f"Wrong arguments for {self.function.__name__}. {problems}.") from error
        return self.function(workspace, **dict(arguments))


def inside(workspace: Workspace, target: str) -> str:
    """`PATH` or `PATH::symbol` from the worktree's root. Every path argument goes through this."""
    given, separator, symbol = target.partition("::")
    if "\0" in given:
        raise BadInput("A path cannot hold a NUL character.")
    project = workspace.project
    path = project.relative(os.path.realpath(os.path.join(project.root, given)))
    if os.path.isabs(path) or ".git" in path.lower().split("/"):
        raise Refused(f"{given} is outside the project's files. Give a path in {project.root}.")
    return path + separator + symbol
