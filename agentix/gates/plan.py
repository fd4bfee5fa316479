"""The project's checks: those that `[checks]` names, or else those that its files imply."""

import os
import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from agentix.checks import shell, trust
from agentix.checks.commands import Sort, invocations
from agentix.checks.result import DESELECTED, TWO_FOLDERS
from agentix.code.folders import Folder
from agentix.gates.detection import JAVASCRIPT, detected
from agentix.gates.runs import Run
from agentix.project import Project
from agentix.workspace import Workspace

SORTS = (Sort.TEST, Sort.TYPES, Sort.LINT)
# The files whose tests each runner runs.
ENDINGS = {
    **dict.fromkeys(("pytest", "unittest"), (".py",)),
    **dict.fromkeys(("jest", "vitest", "mocha", "node"), JAVASCRIPT),
    "go": (".go",),
    "cargo": (".rs",),
    "maven": (".java",),
}
_TAKE_FILES = ("pytest", "unittest", "jest", "vitest", "node")
_NAME_EVERY_TEST = {"unittest": "-v", "jest": "--verbose", "vitest": "--reporter=verbose"}
# These change how a check runs or what it prints, or only leave tests out.
_HARMLESS = (
    r"-(?:[qvx]+|[Bkmn]|r\w+|n\d+|nauto)|--(?:quiet|verbose|silent|pretty|tb|colou?r|no-color|durations"
    r"|reporter|test-reporter|junit-?xml|no-fix|no-fail-fast|noEmit|test|run|runInBand|ci|offline"
    r"|ignore)(?:=.*)?"
)
_MAX_ARGUMENT_BYTES = 30_000


class Check(NamedTuple):
    sort: Sort
    command: str
    runner: str = ""  # Set where the command ends in this runner, so that arguments reach it.
    joint: str = ""  # What must stand before those arguments.
    targets: tuple[str, ...] = ()  # The paths that the command names already.
    options: tuple[str, ...] = ()  # Those of its words that may make it ask for more.
    folder: str = ""  # Where a leading `cd` or its own `-C` takes it. Its targets start there.

    def stands_for(self, run: Run) -> bool:
        """Whether a run was this check, or a part of it."""
        if run.check or run.result.sort is not self.sort:
            return (run.check, run.result.sort) == (self.command, self.sort)
        inside = not self.folder or f"{run.result.scope.folder}/".startswith(f"{self.folder}/")
        return inside and (run.result.runner == self.runner or self._is_spelled_by(run))

    def left_out_by(self, run: Run) -> list[str]:
        """`mypy` may pass where `mypy --strict` does not."""
        if run.check or not self.options or self._is_spelled_by(run):
            return []
        given = {word for step in shell.steps(run.command) for word in step.words}
        return [word for word in self.options if word not in given]

    def is_all_of(self, run: Run) -> bool:
        targets, filters, folder = run.result.scope
        if run.check or folder != self.folder:
            return bool(run.check) and run.is_whole
        same = self._is_spelled_by(run) and {DESELECTED, TWO_FOLDERS}.isdisjoint(filters)
        everything = not targets and self.runner != "mocha"  # It then runs only `test/*.js`.
        return same or (not filters and (everything or set(targets) == set(self.targets)))

    def narrowed(self, tests: Sequence[str]) -> tuple[str, ...]:
        """Those of the test files that are its own. Empty if it cannot be narrowed to them."""
        own = self.own(tests)
        optional = any(path[0] == "-" for path in self._from_folder(own))
        fits = sum(map(len, own)) < _MAX_ARGUMENT_BYTES and not optional
        # Other runners read a path as a pattern, and pass over `[id].test.js` without a word.
        literal = self.runner == "vitest" or not re.search(r"[][(){}*?+^$|!\\]", "".join(own))
        takes = self.runner in _TAKE_FILES and not re.search(
            r"\bdiscover\b|runtests|manage\.py", self.command
        )
        return own if fits and literal and takes else ()

    def own(self, tests: Sequence[str]) -> tuple[str, ...]:
        places = tuple(os.path.join(self.folder, each, "") for each in self.targets or [""])
        endings = ENDINGS.get(self.runner, "")
        return tuple(p for p in tests if p.endswith(endings) and f"{p}/".startswith(places))

    def _from_folder(self, paths: Sequence[str]) -> list[str]:
        return [path.removeprefix(f"{self.folder}/") for path in paths]

    def line(self, selected: Sequence[str], options: Sequence[str] = ()) -> str:
        """The command, for only the `selected` files if there are any."""
        move, command = _split(self.command.rstrip())
        for target in self.targets if selected else ():
            command = re.sub(rf"\s['\"]?(?:\./)?{re.escape(target)}/?['\"]?(?=\s|$)", "", command)
        naming = _NAME_EVERY_TEST.get(self.runner) if "runtests" not in command else None
        naming = "--verbosity=2" if naming and "manage.py" in command else naming
        added = [*filter(None, [naming]), *options, *self._from_folder(selected)]
        words = [command, self.joint, shlex.join(added)] if added else [command]
        return move + " ".join(filter(None, words))

    def _is_spelled_by(self, run: Run) -> bool:
        own, ran = shell.steps(_split(self.command)[1]), shell.steps(run.command)
        if len(own) == 1:  # Its folder is `self.folder`, however a run came there.
            return _bare(own[0]) in map(_bare, ran)
        return {(s.folder, _bare(s)) for s in own} <= {(s.folder, _bare(s)) for s in ran}


def checks(workspace: Workspace) -> list[Check]:
    given = workspace.settings.checks
    named = dict(zip(SORTS, (given.test, given.types, given.lint), strict=True))
    implied = list(detected(workspace.project.root)) if None in named.values() else []
    found = []
    for sort, command in named.items():
        commands = [command] if command is not None else [c for s, c in implied if s is sort]
        found += [check(workspace.project, sort, each) for each in commands if each.strip()]
    return found


def check(project: Project, sort: Sort, command: str) -> Check:
    move, rest = _split(command)
    line = shell.steps(rest)
    moves = shell.steps(move) + (line[0].move if len(line) == 1 else [])
    folder = Folder(project.root, trust.folder(moves, ""))
    plain = Check(sort, command, folder=folder.path)
    if call := _sole_call(rest):
        targets = _targets(folder, call[1])
        return plain._replace(runner=call[0], targets=targets, options=_options(call[1], targets))
    script = re.fullmatch(r"(npm|pnpm|yarn|bun) (?:run )?([\w:-]+)", rest.strip())
    call = _sole_call(folder.scripts().get(script[2], "")) if script else None
    # A script's own paths cannot be taken out again, so one that has any runs as it is.
    if script and call and not _targets(folder, call[1]):
        joint = "--" * (script[1] == "npm")
        return plain._replace(runner=call[0], joint=joint, options=_options(call[1], ()))
    return plain


def _split(command: str) -> tuple[str, str]:
    """A leading `cd FOLDER &&`, where the rest stays in that folder, and the rest."""
    found = re.match(r"(\s*cd (?:'[^']+'|[\w./@+-]+) *&& *)(?!.*\bcd )(.*)", command, re.DOTALL)
    return (found[1], found[2]) if found else ("", command)


def _sole_call(command: str) -> tuple[str, tuple[str, ...]] | None:
    line = shell.steps(command)
    calls = invocations(line)
    if len(calls) != 1 or calls[0].step != len(line) - 1 or not calls[0].runner:
        return None
    plain = not re.search(r"[#*()<>]|\bcd\b|-c ['\"]|;\s*$", command)
    return (calls[0].runner, calls[0].arguments) if plain else None


def _targets(folder: Folder, arguments: tuple[str, ...]) -> tuple[str, ...]:
    pairs = zip(("", *arguments), arguments, strict=False)
    valued = ("-c", "-p", "--cov", "--ignore", "--config", "--rootdir", "--deselect", "-s", "-t")
    words = (word.removeprefix("./").rstrip("/") for before, word in pairs if before not in valued)
    present = (word for word in words if folder.has(word.partition("::")[0]))
    return tuple(word for word in present if word not in ("", "."))


def _options(arguments: tuple[str, ...], targets: tuple[str, ...]) -> tuple[str, ...]:
    """Each with the word after it, which may be its value."""
    arguments = tuple(re.sub(r"(?m)^-p\n?no:.*", "", "\n".join(arguments)).splitlines())
    kept = [
        word if word[:1] == "-" and not re.fullmatch(_HARMLESS, word) else "" for word in arguments
    ]
    pairs = zip(("", *kept), kept, arguments, strict=False)
    words = (word for before, own, word in pairs if own or (before and word[:1] not in "-"))
    return tuple(word for word in words if os.path.normpath(word) not in (".", "...", *targets))


def _bare(step: shell.Step) -> tuple[str, ...]:
    return step.program, *(word for word in step.words[1:] if word != "run")
