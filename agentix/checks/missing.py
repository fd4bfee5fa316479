"""Telling that a command never started its work, for want of a tool, a script or a flag."""

import re

_MAX_LINES = 40  # What prints more than this got going.
_WANTING = (
    r"(?i)\S+: (?:command )?not found$|command not found: \S+|is not recognized as an internal"
    r"|^\S*python[\d.]*: (?:No module named|can't open file) .+|Missing script: .+"
    r"|No rule to make target .+|Command \"\S+\" not found|no such (?:sub)?command:? .+"
    r"|Failed to spawn: .+|could not determine executable to run|does not contain recipes? .+"
    r"|(?:unrecognized|unknown|invalid|illegal|no such|bad|unexpected) "
    r"(?:arguments?|option|flag|switch|command)\b.*|flag provided but not defined.*"
    r"|^(?:/\S+/)?(?:ba|z|da)?sh: (?:line )?(?:\d+: )?\S+: (?:No such file|Permission denied).*"
    r"|is not a \w+ command"
)


def wanting(output: str, exit_code: int | None) -> str:
    """The line that says what is missing, or nothing. Behind a pipe, the exit code is 0."""
    if len(output) > 8000 or "Traceback (most" in output:
        return ""
    lines = output.splitlines()
    if len(lines) > (_MAX_LINES if exit_code else 8):
        return ""
    return next((line.strip()[:200] for line in lines if re.search(_WANTING, line[:300])), "")
