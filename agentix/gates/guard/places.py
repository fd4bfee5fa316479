"""Judging the use of a path by where it lies and what git knows of it."""

import os
import re
from functools import cached_property
from itertools import islice

from agentix import files, git
from agentix import project as projects
from agentix.gates.guard import kinds
from agentix.gates.guard.model import (
    UNKNOWN,
    Access,
    Concern,
    Rule,
    Touch,
    ask,
    deny,
    glob_matches,
    is_glob,
    real,
    typed,
)
from agentix.project import Project

# From a worktree's root or the home folder.
_OWN_FILES = tuple(
    "agentix.toml .claude/settings.local.json .codex/hooks.json .gemini/settings.json "
    ".cursor/hooks.json .opencode/plugins/agentix.js .github/hooks/agentix.json "
    ".claude/skills/aa/SKILL.md .claude/skills/aa-audit/SKILL.md "
    ".agents/skills/aa/SKILL.md .agents/skills/aa-audit/SKILL.md".split()
)
# People have agents edit these for other reasons, but each can switch agentix off.
_HOST_FILES = tuple(
    ".claude/settings.json .mcp.json .codex/config.toml .cursor/mcp.json opencode.json "
    "opencode.jsonc".split()
)
_HOOK_MANAGERS = (
    ".pre-commit-config.yaml",
    ".husky/pre-commit",
    ".husky/commit-msg",
    "lefthook.yml",
)
_OWN_IN_GIT = ("agentix", "hooks", "config")
_TEMPORARY = ("/tmp", "/var/tmp", "/private/tmp", "/var/folders", "/dev/shm")
_SYSTEM = tuple("/etc /usr /bin /sbin /lib /boot /sys /proc /var/lib /System /Library".split())
_DEVICES = ("/dev/sd", "/dev/hd", "/dev/vd", "/dev/xvd", "/dev/nvme", "/dev/disk", "/dev/mapper")
_MAX_MATCHES = 500
_MAX_LEVELS = 3
_MAX_GIT_QUERIES = 40
_GIT_SECONDS = 2


class Places:
    """For one tool call: it remembers what the call's earlier steps made, moved and linked."""

    def __init__(self, project: Project | None, root: str, home: str, protected: list[str]) -> None:
        self._project, self._root, self._protected = project, root, protected
        self.home = home
        self._made: set[str] = set()
        self._origins: dict[str, str] = {}
        self._listings: dict[str, dict[str, bool] | None] = {}

    def judge(self, touch: Touch) -> Concern | None:
        if UNKNOWN in touch.path:
            return self._unknown(touch)
        path = self.resolved(touch)
        concern = None
        if origin := self._origins.get(path):
            concern = self._known(touch._replace(path=origin))
        concern = concern or self._known(touch)
        if touch.origin and UNKNOWN not in touch.origin:
            self._origins[path] = touch.origin
        elif touch.access is Access.WRITE and not is_glob(path) and not os.path.lexists(path):
            self._made.add(path)
        return concern

    def resolved(self, touch: Touch) -> str:
        """Removing or moving a link leaves its target alone; all else goes through it."""
        folder, name = os.path.split(touch.path)
        if touch.access in (Access.DELETE, Access.MOVE) and name not in ("", ".", ".."):
            return f"{real(folder).rstrip('/')}/{name}"
        return real(touch.path)

    def is_scratch(self, given: str) -> bool:
        """A project may itself lie in a temporary folder; what is reached from it is no scratch."""
        path = real(given)
        if UNKNOWN in given or _within(given, self._root) or self._worktree(path):
            return False
        for folder in self._temporary:
            if path.startswith(f"{folder}/") and path[len(folder) :].strip("/*."):
                top = "/".join(path.split("/")[: folder.count("/") + 2])
                kept = (self._root, real(self.home))
                return not any(glob_matches(f"{top}/**", each) for each in kept)
        return False

    @cached_property
    def _temporary(self) -> list[str]:
        return [real(each) for each in _TEMPORARY]

    def _worktree(self, path: str) -> str | None:
        """The root of this project's worktree that holds the path."""
        found = self._project and projects.find(path)
        if self._project and found and found.common_dir == self._project.common_dir:
            return real(found.root)
        return self._root if _within(path, self._root) and self._root != "/" else None

    def _unknown(self, touch: Touch) -> Concern | None:
        known, _, rest = touch.path.partition(UNKNOWN)
        tail = re.sub(r"^\$(?:\{\w*\}|\w*)", "", rest)
        if known and self._worktree(os.path.normpath(known)) != os.path.normpath(known):
            return self.judge(touch._replace(path=f"{known}*{tail}"))
        if tail.strip("/*") and kinds.is_secret(tail):
            return _secret(touch.access, typed(rest))
        if touch.access is Access.READ:
            return None
        if tail.endswith(tuple(f"/{own}" for own in _OWN_FILES)) or "/.git/hooks" in tail:
            return _own(typed(rest))
        scratch = kinds.is_disposable(f"x{tail}") or re.match(r"(?i)\$\{?\w*te?mp(?!l)", rest)
        if touch.access is Access.DELETE and not scratch:
            what = "what another command names" if rest == "$_" else typed(rest).removeprefix("$_/")
            return ask(Rule.DELETE, f"This deletes {what}, and only running it would tell where.")
        return None

    def _known(self, touch: Touch) -> Concern | None:
        if self.is_scratch(touch.path) and self.is_scratch(self.resolved(touch)):
            return None
        path = self.resolved(touch)
        root = self._worktree(path)
        shown = path[len(root) + 1 :] or "." if root else path
        named = [path, *_expanded(path)]
        if touch.access is not Access.READ:
            for each in named:
                if concern := self._guarded(touch, each, root):
                    return concern
        if touch.access is not Access.MODE and not (touch.fresh and not os.path.lexists(path)):
            for each in (touch.path, *named):
                name = each.removeprefix(f"{root}/")
                is_folder = os.path.isdir(each) and not each.endswith((".ssh", ".aws", ".gnupg"))
                if not is_folder and (kinds.is_secret(name) or each.endswith(("/.ssh", "/.aws"))):
                    return _secret(touch.access, os.path.normpath(name))
        if touch.access is Access.READ:
            return None
        return self._inside(touch, root, shown) if root else self._outside(touch, path)

    def _guarded(self, touch: Touch, path: str, root: str | None) -> Concern | None:
        """agentix's own files, those of git, and the project's protected paths."""
        base = root or real(self.home)
        name = path.removeprefix(f"{base}/")
        takes_all = touch.recursive and touch.access is not Access.WRITE

        def hits(file: str) -> bool:
            if is_glob(name):  # A search for all of a kind is not aimed at this one.
                return not is_glob(os.path.basename(name)) and glob_matches(name, file)
            return name.lower() == file.lower() or (
                takes_all and _within(file, name) and os.path.lexists(f"{base}/{file}")
            )

        git_dir = real(self._project.common_dir) if self._project else f"{self._root}/.git"
        if _within(path, git_dir):
            first = path[len(git_dir) + 1 :].partition("/")[0]
            if (
                first in _OWN_IN_GIT
                or (not first and takes_all)
                or path.endswith("config.worktree")
            ):
                return _own(name)
            if not path.endswith((".lock", "/info/exclude", "MSG")):
                return ask(Rule.HISTORY, f"Changing {name} by hand can destroy the repository.")
        if any(map(hits, _OWN_FILES)) or "/site-packages/agentix/" in f"{path}/":
            return _own(name)
        for file in filter(hits, (*_HOST_FILES, *_HOOK_MANAGERS)):
            if file in _HOST_FILES or b"agentix" in (files.read(f"{base}/{file}") or b""):
                return ask(Rule.OWN_FILES, f"A change to {file} can switch agentix off.")
        if root and self._protected and name != root and not _within(path, git_dir):
            listed = self._listing(root, name) if touch.recursive or is_glob(name) else None
            return self._protection([name, *(listed or ())])
        return None

    def _protection(self, names: list[str]) -> Concern | None:
        for glob in self._protected:
            # As in .gitignore: without a slash it holds at any depth, and it covers a folder.
            full = glob.removeprefix("./").strip("/")
            full = f"{full}/**" if "/" in glob.rstrip("/") else f"**/{full}/**"
            for name in names:
                if glob_matches(full, name):
                    reason = f"{name} is protected by `{glob}` in agentix.toml."
                    return deny(Rule.PROTECTED, f"{reason} Only a person changes it.")
        return None

    def _outside(self, touch: Touch, path: str) -> Concern | None:
        home = real(self.home)
        if touch.access is Access.DELETE and not path.startswith("/dev/"):
            if _within(self._root, path):
                return ask(Rule.DELETE, f"This deletes {path}, with the whole project.")
            return ask(Rule.DELETE, f"This deletes {path}, which is outside the project.")
        is_dotfile = os.path.dirname(path) == home and os.path.basename(path).startswith(".")
        is_system = not _within(path, home) and any(_within(path, each) for each in _SYSTEM)
        if path.startswith(_DEVICES) or ((is_system or is_dotfile) and not touch.fresh):
            return ask(Rule.SYSTEM, f"This changes {path}, which is not the project's.")
        is_folder = os.path.isdir(path) or is_glob(path) or _within(self._root, path)
        if touch.recursive and touch.access is Access.MODE:
            return ask(Rule.SYSTEM, f"This changes the permissions of everything in {path}.")
        if touch.access is Access.MOVE and is_folder:
            return ask(Rule.SYSTEM, f"This moves {path}, which is outside the project.")
        return None

    def _inside(self, touch: Touch, root: str, name: str) -> Concern | None:
        if name == "." and touch.access in (Access.DELETE, Access.MOVE):
            return ask(Rule.DELETE, "This removes the whole project.")
        if name == "." and touch.access is Access.MODE and touch.recursive:
            return ask(Rule.SYSTEM, "This changes the permissions of the project and its .git.")
        path = f"{root}/{name}"
        if (
            touch.access is not Access.DELETE
            or kinds.is_generated(name)
            or name.startswith(".git/")
        ):
            return None
        if any(_within(path, made) for made in self._made):
            return None
        if lost := self._lost(touch, root, name):
            hint = " `git rm` removes a committed file safely." * (not touch.recursive)
            return ask(Rule.DELETE, f"This deletes {lost}.{hint}")
        return None

    def _lost(self, touch: Touch, root: str, name: str) -> str:
        """Words for what a deletion would take that is neither build output nor scratch work."""
        path = f"{root}/{name}"
        listing = self._listing(root, name)
        many = is_glob(path) or (touch.recursive and not os.path.isfile(path))
        worth = [file for file, tracked in (listing or {}).items() if _is_work(file, tracked, many)]
        if worth:
            more = f" and {len(worth) - 1:,} more of the project's files" * (len(worth) > 1)
            return worth[0] + more
        if kinds.is_disposable(name) or kinds.is_scratch_name(name):
            return ""
        if kinds.is_data(name) or os.path.exists(f"{path}/.git"):
            return f"{name}, whose data git has no copy of"
        if os.path.lexists(path):
            return name if listing is None else ""
        # It is not there now, but an earlier step may put it there.
        if many:
            whole = not name.strip("*/.") or ("/" not in name and kinds.is_source_folder(name))
            return name if whole or kinds.is_source(name) or _in_sources(name, many) else ""
        return name if _in_sources(name, many) else ""

    def _listing(self, root: str, name: str) -> dict[str, bool] | None:
        """The files there that git does not ignore, and whether it tracks each. None if unknown."""
        path = f"{root}/{name}"
        if not is_glob(path) and not os.path.lexists(path):
            return {}
        if path not in self._listings and len(self._listings) < _MAX_GIT_QUERIES:
            globs = [f":(glob){name}", f":(glob){name}/**"] if is_glob(path) else []
            wanted = ("-z", "-t", "--cached", "--others", "--exclude-standard")
            try:
                specs = globs or [f":(literal){name}"]
                output = git.run(root, "ls-files", *wanted, "--", *specs, timeout=_GIT_SECONDS)
                self._listings[path] = {row[2:]: row[0] != "?" for row in git.records(output)}
            except git.GitError:
                # The caller assumes the worst, and a slow git is not asked again.
                self._listings = dict.fromkeys(map(str, range(_MAX_GIT_QUERIES)))
        return self._listings.get(path)


def _is_work(file: str, tracked: bool, among_many: bool) -> bool:
    if kinds.is_generated(file):
        return False
    if kinds.is_disposable(file):
        expected = tracked or kinds.is_source_folder(file)
        return expected and kinds.is_source(file) and not file.endswith((".js", ".css", ".html"))
    if tracked:
        return True
    if any(map(kinds.is_scratch_name, file.split("/"))):
        return False
    # One new file at the top, named outright, is most often the agent's own experiment.
    return (among_many and (kinds.is_source(file) or "/" in file)) or _in_sources(file, False)


def _in_sources(name: str, is_folder: bool) -> bool:
    has_ending = "." in os.path.basename(name)
    return kinds.is_source_folder(name) and (
        kinds.is_source(name) or (is_folder and not has_ending)
    )


def _expanded(path: str) -> list[str]:
    """What a shell's glob names now. A search through many levels would take too long."""
    if "**" in path or not 0 < sum(map(is_glob, path.split("/"))) <= _MAX_LEVELS:
        return []
    from glob import iglob

    return list(islice(iglob(path), _MAX_MATCHES))


def _within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(f"{folder.rstrip('/')}/")


def _own(name: str) -> Concern:
    reason = f"{name} holds agentix's state, settings or hooks. Only a person changes it."
    return deny(Rule.OWN_FILES, reason)


def _secret(access: Access, name: str) -> Concern:
    verb = "reads" if access is Access.READ else "changes"
    return ask(Rule.SECRET, f"This {verb} {name}, which may hold secrets.")
