"""What a repository's commits teach: fixes, reverts, fragile files, files that change together."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from agentix.checks.paths import is_test
from agentix.importers.commits import Commit
from agentix.importers.item import Item
from agentix.memory.finding import Kind

RECENT = 1000  # Commits that say how files behave today.

_FIX = re.compile(r"(?i)(?:^|[\]:)] *|-- )(?:bug ?|hot)?fix(?:e[sd])?\b|^bug\b")
_TRIVIAL = re.compile(
    r"(?i)\b(?:typos?|spelling|grammar|lint\w*|format(?:ting)?|whitespace|style|docs?|docstrings?"
    r"|readme|changelog|comments?|ci|flake8|mypy|pyright|ruff|pre-commit|typing|type hints?|wip"
    r"|codespell|annotations?|rtd|sphinx|links?|copyright|pep ?8|indent\w*|wording"
    r"|version(?:changed|added| string| number)|dev version)\b"
)
_REVERTED = re.compile(r"This reverts commit ([0-9a-f]{7,})[^.]*\.?")
# Where a squash merge starts to list its commits, as GitHub and `git merge --squash` do it.
_SQUASHED = re.compile(r"(?m)^(?:\* |Squashed commit of the following:)")
_TRAILER = re.compile(r"(?im)^(?:[\w-]+-by|change-id|cc):.*\n?")
_NOT_CODE = re.compile(
    r"(?i)(?:^|/)(?:docs?|changelog\w*|changes|news|\.github|locale)/"
    r"|\.(?:md|rst|txt|in|lock|sum|po|mo|png|svg)$"
    r"|(?:^|/)(?:changelog|changes|authors|readme|\.gitignore|[\w-]+-lock\.\w+)$"
)
# Without these, "Fixed some small bugs" and "fix the build" say nothing.
_EMPTY_WORDS = frozenset(
    "a an the this some small minor few more another in on of for with and it again fix fixes "
    "fixed bugfix hotfix bug bugs issue issues problem problems error errors syntax build test "
    "tests example examples revert reverts reverted undo back to that last previous commit "
    "commits change changes update updates stuff thing things code file files now really real "
    "final finally oops my bad try attempt maybe hopefully please work works temp tmp misc various "
    "quick asdf address review feedback pr".split()
)
_FOCUSED = 10  # A commit that changes more files says little about any one of them.
_FIXES_PER_FILE = 5
_MATTERS_SECONDS = 3 * 365 * 86400
_MAX_MESSAGE = 2000


def lessons(commits: list[Commit]) -> Iterator[Item]:
    """Reverts, and the latest few fixes of each file. A fix that was reverted teaches nothing."""
    reverted = tuple(sha for commit in commits for sha in _REVERTED.findall(commit.message))
    told = Counter[str]()
    for number, commit in enumerate(commits):
        old = commits[0].at - commit.at > _MATTERS_SECONDS
        if old and number >= RECENT:
            continue
        trivial = _TRIVIAL.search(commit.message[:300].partition("\n")[0])
        if trivial or commit.sha.startswith(reverted) or not (paths := _code(commit)):
            continue
        if _is_revert(commit.message):
            # Reverting a revert, or a merge, says that work was moved and not that it was wrong.
            moved = re.match(r'Revert "(?:Revert|Merge) ', commit.message)
            if not (old or moved) and _says_something(commit.message):
                yield _item(Kind.REVERT, commit, paths)
        elif fixed := [path for path in _fixed(commit) if told[path] < _FIXES_PER_FILE]:
            told.update(fixed)
            if _says_something(commit.message):
                yield _item(Kind.FIX, commit, paths)


def patterns(commits: list[Commit]) -> Iterator[Item]:
    """Each has a `key` that stays the same while its numbers change."""
    recent = [commit for commit in commits[:RECENT] if commit.size <= _FOCUSED]
    changes = Counter(path for commit in recent for path in _code(commit))
    fixes = Counter(path for commit in recent for path in _fixed(commit))
    all_changes, all_fixes = (
        Counter(kind for commit in recent for kind in set(map(_extension, of(commit))))
        for of in (_code, _fixed)
    )
    for path, count in fixes.most_common(20):
        # Where half of all commits are called fixes, a file with that share is an ordinary one.
        kind = _extension(path)
        elsewhere = (all_fixes[kind] - count) / max(all_changes[kind] - changes[path], 1)
        if count >= 3 and count / changes[path] >= max(0.25, 1.5 * elsewhere):
            text = f"{path} is fragile: {count} of its last {changes[path]} changes were fixes."
            yield Item(Kind.FRAGILE, text, None, (path,), recent[0].at, key=path)
    pairs = Counter(pair for commit in recent for pair in combinations(sorted(_code(commit)), 2))
    for (one, other), together in pairs.most_common(200):
        rarer, partner = sorted((one, other), key=changes.__getitem__)
        # A file that changes with everything is no particular file's partner.
        if (
            together >= 4
            and together >= 0.6 * changes[rarer]
            and together >= 0.25 * changes[partner]
        ):
            text = (
                f"{rarer} usually changes with {partner} ({together} of {changes[rarer]} commits)."
            )
            yield Item(Kind.COUPLING, text, None, (one, other), recent[0].at, key=f"{one}\0{other}")


def _is_revert(message: str) -> bool:
    own = _SQUASHED.split(message, maxsplit=1)[0]
    return own.startswith(("Revert ", "revert")) or bool(_REVERTED.search(own))


def _says_something(message: str) -> bool:
    text = _own_words(message[:_MAX_MESSAGE])
    words = re.findall(r"[^\W\d]\w+", text.lower())
    return len(text.split()) >= 3 and not _EMPTY_WORDS.issuperset(words)


def _own_words(message: str) -> str:
    """Without the lines that git adds."""
    return re.sub(r"\n{3,}", "\n\n", _TRAILER.sub("", _REVERTED.sub("", message))).strip()


def _extension(path: str) -> str:
    return os.path.splitext(path)[1]


def _code(commit: Commit) -> list[str]:
    return [path for path in commit.paths if not _NOT_CODE.search(path)]


def _fixed(commit: Commit) -> list[str]:
    subject = commit.message.partition("\n")[0][:300]
    if commit.size > _FOCUSED or not _FIX.search(subject) or _TRIVIAL.search(subject):
        return []
    return [path for path in _code(commit) if not is_test(path)]


def _item(kind: Kind, commit: Commit, paths: list[str]) -> Item:
    text = _own_words(commit.message[: 50 * _MAX_MESSAGE])
    # The author's time survives an amend or a rebase, so the commit is not learned twice.
    return Item(kind, text, commit.sha[:12], tuple(paths[:_FOCUSED]), commit.at, key=f"{commit.at}")
