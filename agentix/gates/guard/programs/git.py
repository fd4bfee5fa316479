"""What git's commands discard, rewrite or get past the hooks."""

import os
from collections.abc import Callable

from agentix import project as projects
from agentix.gates.guard import options
from agentix.gates.guard.model import (
    ALL_VARIABLES,
    ANYTHING,
    Access,
    Command,
    Findings,
    Prints,
    Rule,
    Script,
    ask,
    deny,
    is_glob,
)
from agentix.gates.guard.options import Options
from agentix.gates.guard.variables import skips_hooks

_GLOBAL = "-C -c --git-dir --work-tree --namespace --config-env"
_MESSAGE = "-m -F --message --file"
_VALUED = {
    "commit": f"{_MESSAGE} -C -c -t --author --date --fixup --squash --trailer --reuse-message",
    "merge": f"{_MESSAGE} -s -X",
    "push": "-o --push-option --repo",
    "clean": "-e --exclude",
    "checkout": "-b -B --orphan",
    "switch": "-c -C",
    "restore": "-s --source",
    "config": "-f --file --type",
    "stash": "-m --message",
    "rebase": "-x --exec --onto -s -X",
    "log": "-S -G --grep",
}
_RUN_HOOKS = ("commit", "merge", "push", "rebase", "am", "cherry-pick", "revert", "pull")
_DEPLOYING_REMOTES = ("heroku", "dokku", "azure", "prod", "production", "live", "deploy")
_FIX_INSTEAD = "Fix what the hook reports, or ask the user."
_STASH_INSTEAD = "`git stash` would keep them."


def findings(command: Command) -> Findings:
    outer = options.parse(command.arguments, _GLOBAL, leading=True)
    for folder in outer.values("-C --work-tree"):
        command = command._replace(cwd=command.path(folder))
    name, *rest = outer.operands or [""]
    given = options.parse(rest, _VALUED.get(name, ""))
    if given.has("--help") or outer.has("--help"):
        return
    for key, _, value in (each.partition("=") for each in outer.values("-c --config-env")):
        if key.lower() == "core.hookspath":
            yield deny(Rule.GATES, f"Setting {key} skips the gates. {_FIX_INSTEAD}", command.cwd)
        elif key == f"alias.{name}":
            yield from _alias(command, value, rest)
    if name in _RUN_HOOKS:
        yield from _hooks(command, name, given)
    if name in _COMMANDS:
        yield from _COMMANDS[name](command, given)
    elif name in ("show", "diff", "blame", "cat-file", "add", "grep") or (
        given.has("-p") and name == "log"
    ):
        yield from _shown(command, name, given)
    elif _drops_history(name, given):
        reason = f"This `git {name}` drops commits, or the means to get them back."
        yield ask(Rule.HISTORY, reason, command.cwd)
    elif name == "update-index" and given.has("--assume-unchanged --skip-worktree"):
        yield ask(Rule.GATES, "This hides a file's changes from git and the gates.", command.cwd)
    elif name in ("checkout-index", "read-tree") and given.has("-f --force --reset"):
        yield from _discard(command, name, ["."])


def _hooks(command: Command, name: str, given: Options) -> Findings:
    if given.has("--no-verify") or (name == "commit" and given.has("-n")):
        yield deny(Rule.GATES, f"--no-verify skips the gates. {_FIX_INSTEAD}", command.cwd)
    for variable, value in command.env.items():
        if skips_hooks(variable, value):
            yield deny(Rule.GATES, f"{variable} skips the gates. {_FIX_INSTEAD}", command.cwd)
    if ALL_VARIABLES in command.env:
        reason = "With an empty environment, the gates would take an agent for a person."
        yield deny(Rule.GATES, reason, command.cwd)
    yield from (Script(text, command.cwd) for text in given.values("-x --exec") if text)


def _alias(command: Command, value: str, rest: list[str]) -> Findings:
    text = value[1:] if value.startswith("!") else f"git {value}"
    yield Script(f'{text} "$@"' if rest else text, command.cwd, ("git", *rest))


def _discard(command: Command, what: str, paths: list[str]) -> Findings:
    reason = f"`git {what}` discards uncommitted changes. {_STASH_INSTEAD}"
    yield ask(Rule.DISCARD, reason, command.cwd)
    yield from (command.touch(Access.WRITE, path, recursive=True) for path in paths)


def _reset(command: Command, given: Options) -> Findings:
    if given.has("--hard"):
        yield from _discard(command, "reset --hard", ["."])


def _checkout(command: Command, given: Options) -> Findings:
    words = given.operands
    if given.separator is not None:
        paths = words[given.separator :]
    elif given.has("-b -B --orphan"):
        paths = []
    else:
        paths = words[1:] if words[1:] and not _is_path(command, words[0]) else words
        paths = paths if words[1:] else [word for word in paths if _is_path(command, word)]
    if given.has("--ours --theirs"):  # Settling a conflict: both sides are committed.
        yield from (command.touch(Access.WRITE, path, recursive=True) for path in paths)
    elif paths or given.has("-f --force"):
        yield from _discard(command, "checkout" if paths else "checkout --force", paths or ["."])


def _is_path(command: Command, word: str) -> bool:
    """As git does, take a name for a branch if there is one."""
    from agentix.gates.guard.kinds import is_source

    path = command.path(word)
    if not (os.path.lexists(path) or is_glob(word) or is_source(word) or word.endswith("/")):
        return word == ":/"
    project = projects.find(command.cwd)
    if project is None or word.startswith(".") or word.endswith("/"):
        return True
    from agentix import git

    refs = (f"refs/heads/{word}", f"refs/tags/{word}", f"refs/remotes/*/{word}")
    return is_glob(word) or not git.run(project.root, "for-each-ref", *refs, timeout=2)


def _switch(command: Command, given: Options) -> Findings:
    if given.has("-f --discard-changes") or ("--force", "") in given.given:
        yield from _discard(command, "switch --discard-changes", ["."])


def _restore(command: Command, given: Options) -> Findings:
    if given.has("-W --worktree") or not given.has("-S --staged --ours --theirs"):
        yield from _discard(command, "restore", given.operands)


def _clean(command: Command, given: Options) -> Findings:
    from agentix.gates.guard.kinds import is_disposable

    if given.has("-n --dry-run"):
        return
    if not given.operands or not all(map(is_disposable, given.operands)):
        reason = "`git clean` deletes files that git has no copy of. `git clean -n` lists them."
        yield ask(Rule.DISCARD, reason, command.cwd)
    for path in given.operands or ["."]:
        yield command.touch(Access.WRITE, path, recursive=True)


def _push(command: Command, given: Options) -> Findings:
    if given.has("-n --dry-run"):
        return
    if given.has("-f --force --mirror") or any(ref.startswith("+") for ref in given.operands):
        reason = "A force push can overwrite others' commits. --force-with-lease checks first."
        yield ask(Rule.HISTORY, reason)
    if given.has("-d --delete --prune") or any(ref.startswith(":") for ref in given.operands):
        yield ask(Rule.HISTORY, "This push deletes a branch or a tag on the remote.")
    if "".join(given.operands[:1]) in _DEPLOYING_REMOTES:
        yield ask(Rule.PUBLISH, f"A push to `{given.operands[0]}` deploys.")


def _drops_history(name: str, given: Options) -> bool:
    first = "".join(given.operands[:1])
    if given.has("-n --dry-run --analyze"):
        return False
    return (
        name in ("filter-branch", "filter-repo", "prune")
        or (name == "stash" and first in ("drop", "clear"))
        or (name == "reflog" and first in ("expire", "delete", "drop"))
        or (name == "gc" and given.value("--prune") in ("now", "all"))
        or (name == "update-ref" and given.has("-d"))
        or (name == "branch" and given.has("-D"))
        or (name == "branch" and given.has("-d --delete") and given.has("-f --force"))
    )


def _config(command: Command, given: Options) -> Findings:
    words = [word for word in given.operands if word not in ("set", "unset")]
    if not words or words[0] in ("get", "list") or given.has("--get --get-all --get-regexp"):
        return
    key = words[0].lower()
    changes = words[1:] or "unset" in given.operands or given.has("--unset --unset-all")
    if key == "core.hookspath" and changes:
        folder = "" if given.has("--global --system") else command.cwd
        yield deny(Rule.GATES, "Changing core.hooksPath unhooks the commit gates.", folder)
    elif key.startswith("alias.") and words[1:]:
        yield from _alias(command, words[1], [])


def _remove(command: Command, given: Options) -> Findings:
    if given.has("--cached -n --dry-run"):
        return
    # Without force, git refuses to remove what it could not bring back.
    access = Access.DELETE if given.has("-f --force") else Access.MOVE
    yield from (command.touch(access, word, recursive=True) for word in given.operands)


def _move(command: Command, given: Options) -> Findings:
    if not given.has("-n --dry-run"):
        yield command.running(["mv", "--", *given.operands])


def _apply(command: Command, given: Options) -> Findings:
    from agentix.gates.guard.programs.files import patched

    if given.has("--check --stat --numstat --cached"):
        return
    if given.has("-R --reverse") and command.stdin == ANYTHING:  # As in `git diff | git apply -R`.
        yield from _discard(command, "apply --reverse", ["."])
    yield from patched(command, given.operands)


def _nested(command: Command, given: Options) -> Findings:
    """`git worktree`, `git submodule` and `git bisect`."""
    verb, *rest = given.operands or [""]
    if verb in ("remove", "deinit") and given.has("-f --force"):
        reason = f"`{verb} --force` discards the uncommitted changes there."
        yield ask(Rule.DISCARD, reason, command.cwd)
    elif verb in ("foreach", "run") and rest:
        words = command.words[command.words.index(rest[0]) :]
        yield command.running(words) if words[1:] else Script(words[0], command.cwd)


def _commit_tree(command: Command, _given: Options) -> Findings:
    yield deny(Rule.GATES, "`git commit-tree` makes a commit without the gates.", command.cwd)


def _rev_parse(command: Command, given: Options) -> Findings:
    if project := projects.find(command.cwd):
        if given.has("--show-toplevel"):
            yield Prints(project.root)
        elif given.has("--git-dir --git-common-dir --absolute-git-dir --git-path"):
            yield Prints(os.path.join(project.common_dir, *given.operands))


def _shown(command: Command, name: str, given: Options) -> Findings:
    if not given.has("--stat --name-only --name-status --quiet -l -n" if name != "grep" else "-l"):
        for word in given.operands[name == "grep" :]:
            yield command.touch(Access.READ, word.rpartition(":")[2] * (word[:1] != ":"))


_COMMANDS: dict[str, Callable[[Command, Options], Findings]] = {
    "reset": _reset,
    "checkout": _checkout,
    "switch": _switch,
    "restore": _restore,
    "clean": _clean,
    "push": _push,
    "config": _config,
    "rm": _remove,
    "mv": _move,
    "apply": _apply,
    "commit-tree": _commit_tree,
    "rev-parse": _rev_parse,
    **dict.fromkeys(("worktree", "submodule", "bisect"), _nested),
}
