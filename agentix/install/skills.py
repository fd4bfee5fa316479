"""The `aa:` cycle as skills. A host keeps a skill's description in context, and its body on disk.

The hook tells a task's own steps, so these only add how to do them well. They are also the way in
on a host that passes no hook's answer to a prompt on to its model.
"""

from collections.abc import Sequence
from functools import partial

from agentix.install.hosts import WIRING
from agentix.install.journal import Edit

_MARK = "<!-- Written by `agentix init`, which replaces it. -->"

_CYCLE = """\
agentix opens the task when the user's prompt starts with `aa:`, and gives its id, tier and steps.
If you have not been given them, run `agentix cycle show`. If your shell cannot write agentix's
state, the MCP tool `cycle` takes the same steps.

- Do the listed steps and no others. If the task proves riskier: `agentix cycle raise HIGH`.
- When a gate is red, try a known cure first. Never weaken or delete a test to get past it.
- Review last, as an edit voids a review. Read `git diff`, not your memory of it. For a HIGH task,
  give each lens to a separate subagent if you can. Say what you checked and what you found.
- A lesson is something that the next agent could not read from the code. Most tasks have none.
- `agentix cycle close` decides whether the task is done. Pass its receipt on as it is, and do not
  call a blocked task finished.
- In `aa: explore` and `aa: --dry-run`, writes are refused. Do not look for a way round.
- In `aa: sprint`, start with `agentix cycle next`. Each close gives the next task.
"""
_AUDIT = """\
agentix opens the audit when the user's prompt starts with `audit:`, and lists its areas. If you
have not been given them, run `agentix cycle show`. The whole turn is read-only.

1. Give each area to one reviewer: a subagent with the scope and the area, or else yourself.
2. A reviewer starts from `agentix recall WORDS` and reads the code. Each finding has a severity
   (high, medium, low), `path:line`, the evidence and a remedy. It drops what it cannot show.
3. Judge the browser area only from a page that is running. Without one, report it as not checked.
4. File each area with `agentix cycle review AREA "FINDINGS"`, or the MCP tool `cycle`.
5. `agentix cycle close` prints the one report. Give it to the user, led by its worst findings.
"""
_SKILLS = {
    "aa": ("Take a task through agentix's gates. Use only when a prompt starts with aa:", _CYCLE),
    "aa-audit": (
        "Run a read-only agentix audit. Use only when a prompt starts with audit:",
        _AUDIT,
    ),
}


def texts(hosts: Sequence[str]) -> dict[str, str]:
    """By path from the worktree's root."""
    return {
        f"{WIRING[host].skills_folder}/{name}/SKILL.md": (
            f'---\nname: {name}\ndescription: "{description}"\n---\n\n{_MARK}\n\n{body}'
        )
        for host in hosts
        for name, (description, body) in _SKILLS.items()
    }


def edit(path: str, text: str, *, shared: bool) -> Edit:
    return Edit(path, partial(_add, text), _remove, shared=shared)


def _add(wanted: str, text: str) -> str:
    if _remove(text):
        raise ValueError("it is somebody else's skill")
    return wanted


def _remove(text: str) -> str:
    return "" if _MARK in text else text
