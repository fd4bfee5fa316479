"""Our line in each git hook, beside whatever the user has there."""

import os
import re
import shlex
from functools import partial

from agentix import files, git
from agentix.hooks.git import runner
from agentix.install import command
from agentix.install.journal import Edit
from agentix.project import Project

_MARK = "# added by agentix"
_OURS = re.compile(rf"(?m)^.*{_MARK}\r?\n")
_SHELL = re.compile(rb"#!\s*\S*?(/env\s+(-S\s+)?|/)(ba|da|k|z)?sh\b[^\n]*\n")
_PROGRAM = "agentix-git-hook"
_ASIDE = ".before-agentix"
_LEGACY = ".legacy"  # `pre-commit install` moves a hook to this name, and goes on running it.


def edits(project: Project) -> list[Edit]:
    """Empty where git takes its hooks from a folder that is not ours to change."""
    if foreign_folder(project):
        return []
    return [_edit(os.path.join(_folder(project), name), name) for name in runner.names()]


def every_edit(project: Project) -> list[Edit]:
    """Whatever may have been installed, also before `core.hooksPath` was changed."""
    folders = dict.fromkeys([_folder(project), os.path.realpath(_default_folder(project))])
    return [
        _edit(os.path.join(folder, name), name)
        for folder in folders
        if _is_private(project, folder)
        for name in runner.names()
    ]


def foreign_folder(project: Project) -> str | None:
    """The hook folder, if it is in the working tree or shared with other repositories."""
    return None if _is_private(project, folder := _folder(project)) else folder


def lines_to_add(project: Project) -> list[str]:
    """What the user must add to hooks in a foreign folder."""
    return [
        f"Add to {path}: "
        f'! command -v {_PROGRAM} >/dev/null || {_PROGRAM} {os.path.basename(path)} "$@" || exit 1'
        for path, has_line in _foreign_hooks(project).items()
        if not has_line
    ]


def lines_to_remove(project: Project) -> list[str]:
    hooks = _foreign_hooks(project).items()
    return [f"Remove the {_PROGRAM} line from {path}." for path, has_line in hooks if has_line]


def problem(project: Project) -> str | None:
    """For a hook folder that is not foreign."""
    lines = {
        name: _OURS.search(_text(edit.path))
        for name, edit in zip(runner.names(), edits(project), strict=True)
    }
    if missing := [name for name, line in lines.items() if not line]:
        return f"The git hooks {', '.join(missing)} are missing. Run `agentix doctor --fix`."
    if any(line and line[0] != _line(name) for name, line in lines.items()):
        return "They are not the ones that this agentix installs. Run `agentix update`."
    return None


def _foreign_hooks(project: Project) -> dict[str, bool]:
    if not (folder := foreign_folder(project)):
        return {}
    if os.path.basename(folder) == "_":  # Husky generates this one, and runs the scripts above it.
        folder = os.path.dirname(folder)
    paths = (os.path.join(folder, name) for name in runner.names())
    return {project.relative(path): _PROGRAM in _text(path) for path in paths}


def _edit(path: str, name: str) -> Edit:
    if _MARK in _text(path + _LEGACY):
        path += _LEGACY
    chained = os.path.lexists(path + _ASIDE) or _cannot_take_a_line(path)
    theirs = f'"$(dirname "$0")/{os.path.basename(path)}{_ASIDE}"'
    return Edit(
        path,
        add=partial(_add, _line(name)),
        remove=partial(_OURS.sub, ""),
        empty="#!/bin/sh\n" + (f'test ! -x {theirs} || exec {theirs} "$@"\n' if chained else ""),
        executable=True,
        aside=path + _ASIDE if chained else "",
    )


def _cannot_take_a_line(path: str) -> bool:
    """Shell scripts keep their place, as hook managers' scripts rely on their own name."""
    if os.path.islink(path):
        return True  # It may lead to a tracked file.
    content = files.read(path)
    if content is None or _MARK.encode() in content:
        return False
    is_text = content.decode(errors="ignore").encode() == content
    return not (_SHELL.match(content) and is_text and os.access(path, os.X_OK))


def _add(line: str, script: str) -> str:
    """Straight after the `#!`, as the script may end in `exec` or `exit`."""
    first, newline, rest = _OURS.sub("", script).partition("\n")
    return first + newline + line + rest


def _line(name: str) -> str:
    python, *_, script = words = command.isolated(runner.__file__)
    call = shlex.join([*words, *command.libraries(), "--", name])
    skipped = (
        f"echo 'agentix: {name} was skipped, as it could not start. Run `agentix doctor`.' >&2"
    )
    return (
        f"{{ test -x {shlex.quote(python)} && test -f {shlex.quote(script)} && "
        f'{call} "$@" </dev/null; }} || '
        f"case $? in {runner.BLOCKED}) exit 1 ;; *) {skipped} ;; esac {_MARK}\n"
    )


def _text(path: str) -> str:
    return (files.read(path) or b"").decode(errors="replace")


def _folder(project: Project) -> str:
    given = git.run(project.root, "config", "--type=path", "core.hooksPath", accept=(0, 1))
    folder = os.fsdecode(given).rstrip("\n") or _default_folder(project)
    return os.path.realpath(os.path.join(project.root, folder))


def _default_folder(project: Project) -> str:
    return os.path.join(project.common_dir, "hooks")


def _is_private(project: Project, folder: str) -> bool:
    return folder.startswith(project.common_dir + os.sep)
