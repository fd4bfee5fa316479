"""What the rest of a command line does to a check: hide its exit code, cut or fake its output."""

import os
import re
from itertools import takewhile
from typing import NamedTuple

from agentix.checks.commands import Invocation
from agentix.checks.result import Doubt
from agentix.checks.shell import Step

# These change no file of the project, and print nothing that could pass for a check's output.
_INERT = frozenset(
    "cd pushd popd export unset set source . true false : exit sleep wait pwd ls which date wc "
    "mkdir test [ for whoami type printenv stat file du df tree ps".split()
)
_PRINTERS = frozenset(
    "echo printf cat tail head tee grep egrep rg less sort uniq cut "
    "find fd jq diff awk nl tr".split()
)
_GIT_READS = frozenset(
    "status diff log show add commit push branch rev-parse tag fetch grep blame ls-files".split()
)
_KEEP_THE_END = frozenset(("tail", "tee", "cat"))
_KEEP_WHOLE_LINES = frozenset(("head", "grep", "egrep", "rg"))
_LIKE_A_SUMMARY = (
    r"(?i)\d+ passed|test result|Ran \d|pass \d|Tests run|Success:|checks passed|\bok\s+\S|\[100%"
)


class Setting(NamedTuple):
    """How a check stands in its command line."""

    doubts: tuple[Doubt, ...]
    forgeable: bool  # A summary in the output may not be the check's.
    ending_lost: bool  # A filter may have dropped the lines that come last.
    folder: str  # Where `cd` has taken it.


def setting(line: list[Step], call: Invocation, checks: list[Invocation], cwd: str) -> Setting:
    own = line[call.step]
    filters = list(takewhile(lambda step: step.before == "|", line[call.step + 1 :]))
    earlier, later = line[: call.step], line[call.step + 1 + len(filters) :]
    # Another check's output is told apart by its form, and it edits nothing unless told to.
    plain = {line[each.step] for each in checks if "--fix" not in line[each.step].words}
    before, after = ([step for step in part if step not in plain] for part in (earlier, later))
    target = filters[-1].target if filters else own.target
    replayed = {step for step in after if target and target in step.words[1:]}
    others = [step for step in before + after if step not in replayed and step.before != "|"]
    views = [*filters, *replayed]
    pipefail = any("pipefail" in step.words for step in earlier)
    stashed = any(s.words[:2] == ("git", "stash") and "pop" not in s.words for s in before)
    found = {
        Doubt.HIDDEN_EXIT: bool(filters and not pipefail)
        or own.before == "||"
        or any(step.before != "&&" for step in later),
        Doubt.CUT_OUTPUT: any(step.program not in ("tee", "cat") for step in views),
        Doubt.FOREIGN_OUTPUT: any(map(_may_print, others)) or not all(map(_faithful, views)),
        Doubt.EDITED_BEFORE: any(map(may_edit, before)),
        # Stashed work is put back sooner or later, so the tree that was checked is nobody's.
        Doubt.EDITED_AFTER: stashed or any(map(may_edit, after)),
    }
    silenced = bool(target) or own.before == "||"
    forgeable = (
        not all(map(_faithful, views))
        or (silenced and any(map(_may_print, others)))
        or any(step.program in ("cat", "tail", "head") and _may_print(step) for step in others)
        or any(re.search(_LIKE_A_SUMMARY, " ".join(s.words)) for s in others if _may_print(s))
    )
    return Setting(
        tuple(doubt for doubt, holds in found.items() if holds),
        forgeable,
        any(step.program not in _KEEP_THE_END for step in views),
        folder([*earlier, *own.move], cwd),
    )


def folder(line: list[Step], cwd: str) -> str:
    moves = [step.words[1] for step in line if step.program == "cd" and len(step.words) > 1]
    move = os.path.normpath(os.path.join(*moves)) if moves else "."
    # A host whose shell lives on reports the folder that the command ended in.
    place = cwd if f"/{cwd}".endswith(f"/{move}") else os.path.normpath(os.path.join(cwd, move))
    return "" if place == "." else place


def may_edit(step: Step) -> bool:
    if step.target and not step.target.startswith(("/dev/", "/tmp/")):
        return True
    if step.program == "git":
        return _GIT_READS.isdisjoint(step.words[1:3])
    if step.program == "find":
        return any(word in ("-delete", "-exec", "-execdir") for word in step.words)
    if step.program == "sed":
        return any(word.startswith(("-i", "--in-place")) for word in step.words)
    return step.program not in _INERT and step.program not in _PRINTERS


def _may_print(step: Step) -> bool:
    if step.program == "echo" and not re.search(_LIKE_A_SUMMARY, " ".join(step.words)):
        return any(mark in word for word in step.words for mark in ("$(", "`", "\\", "passed"))
    silent = step.program in ("rm", "cp", "mv", "touch") or (
        step.program == "sed" and may_edit(step)
    )
    return not (silent or step.target or step.program in _INERT)


def _faithful(step: Step) -> bool:
    """A filter that passes lines on unchanged, and adds none."""
    options = [word for word in step.words[1:] if word.startswith("-")]
    if step.program in ("cat", "tail", "head"):
        files = [w for w in step.words[1:] if w not in options and not w.lstrip("+").isdigit()]
        by_bytes = any(option.startswith(("-c", "--bytes")) for option in options)
        return len(files) == (step.before != "|") and not by_bytes
    rewrites = any(re.match(r"-[a-zA-Z]*[or]|--only|--replace", option) for option in options)
    return step.program == "tee" or (step.program in _KEEP_WHOLE_LINES and not rewrites)
