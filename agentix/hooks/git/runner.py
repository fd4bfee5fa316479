"""A git hook's process. Only a gate's decision stops a commit; a crash costs one line.

The installed line runs `python -I -S runner.py LIBRARY_FOLDER... -- HOOK ARGUMENT...`.
"""

import os
import sys

BLOCKED = 97  # For the installed line, which must tell a refusal from Python's own failures.


def names() -> list[str]:
    """The git hooks that have a module."""
    modules = (name[:-3] for name in os.listdir(os.path.dirname(__file__)) if name.endswith(".py"))
    return sorted(name.replace("_", "-") for name in modules if name not in ("__init__", "runner"))


def main() -> int:
    """`agentix-git-hook HOOK ARGUMENT...`, for hook managers: 1 refuses and 0 lets through."""
    if len(sys.argv) < 2 or sys.argv[1] not in names():
        print(f"Usage: agentix-git-hook {{{'|'.join(names())}}} [ARGUMENT]...", file=sys.stderr)
        return 2
    return int(refuses(sys.argv[1], sys.argv[2:]))


def refuses(hook: str, arguments: list[str]) -> bool:
    try:
        return _run(hook, arguments) != 0
    except Exception as error:
        # The message may quote staged text, which has not been redacted.
        what = type(error).__name__
        print(f"agentix: {hook} was skipped ({what}). Run `agentix doctor`.", file=sys.stderr)
        return False


def _run(hook: str, arguments: list[str]) -> int:
    from agentix import project as projects

    project = projects.find(".")
    if project is None or not project.initialised:
        if hook == "pre-commit":
            print("agentix: pre-commit was skipped. Run `agentix init` here.", file=sys.stderr)
        return 0
    if hook != "post-checkout" and os.path.exists(project.path("off")):
        return 0
    from agentix.workspace import Workspace

    __import__(module := f"agentix.hooks.git.{hook.replace('-', '_')}")
    with Workspace(project, in_hook=True) as workspace:
        return int(sys.modules[module].run(workspace, arguments))


if __name__ == "__main__":
    _split = sys.argv.index("--")
    sys.path += sys.argv[1:_split]
    _refused = refuses(sys.argv[_split + 1], sys.argv[_split + 2 :])
    sys.stdout.flush()
    os._exit(BLOCKED if _refused else 0)
