"""A style returns to a value that was abandoned, or a remembered property disappears."""

import re
import time
from collections import Counter
from collections.abc import Iterator
from itertools import product

from agentix import git
from agentix.code import web
from agentix.gates.change import FileChange, text_of
from agentix.gates.frontend import scope
from agentix.gates.gate import Case, Finding, Judgement, found

_COMMITS_SEARCHED = 300
_VERSIONS_READ = 8  # Of one file.
_Key = tuple[str, str, str]  # A selector, its conditions and a property.
_Styles = dict[_Key, tuple[str, int]]  # The value that wins, and its line.


def judge(case: Case) -> Judgement:
    """Parsing is most of the cost, so each half first looks for a reason in the plain text."""
    files = scope.changed(case, (*web.STYLES, *web.HTML))
    earlier = [file for file in files if _has_rules(file.old_path, file.old_text)]
    if not earlier:
        return found(())
    returned = [finding for file in earlier for finding in _returned(case, file)]
    return found(dict.fromkeys([*_forgotten(case, earlier, files), *returned]))


def _has_rules(path: str, text: str) -> bool:
    return bool(text) and (path.endswith(web.STYLES) or "<style" in text)


def _written(text: str) -> Counter[tuple[str, str]]:
    """Whatever looks like a property with its value."""
    pairs = re.findall(r"(?<![\w$-])([\w$-]+) ?:(?=([^;{}]{1,300}))", " ".join(text.split()))
    return Counter((name, value.strip()) for name, value in pairs)


def _styles(path: str, text: str) -> _Styles:
    from agentix.code.web.styles import INLINE, declarations

    found = (each for each in declarations(path, text) if each.selector != INLINE)
    return {each[:3]: (each.value, each.line) for each in found}


def _forgotten(case: Case, earlier: list[FileChange], files: list[FileChange]) -> Iterator[Finding]:
    """Suspect knowledge counts too, as this very change would break its anchor."""
    store = case.workspace.store
    rows = store.rows(
        "SELECT id, text FROM node "
        "WHERE kind IN ('rule', 'decision', 'lesson', 'value', 'note') AND state = 'validated' "
        "AND quarantine = '' AND (expires_at IS NULL OR expires_at > ?) ORDER BY id",
        time.time(),
    )
    rows = [(id, text, names) for id, text in rows if (names := _properties_in(text))]
    for file in earlier if rows else ():
        had = {name for name, _ in _written(file.old_text)}
        if not (relevant := [row for row in rows if row[2] & had]):
            continue
        anchored = store.rows("SELECT node_id FROM anchor WHERE path = ?", file.old_path)
        gone = _gone(file, files)
        for (selector, _, name), (id, text, names) in product(gone, relevant):
            if name in names and _asks_for(text, selector, name, (id,) in anchored):
                yield Finding(
                    f'`{selector}` lost `{name}`, against "{" ".join(text.split())[:200]}" (memory '
                    f"{id}). If that has changed, a person can run `agentix memory forget {id}`.",
                    file.path,
                )


def _gone(file: FileChange, files: list[FileChange]) -> list[_Key]:
    """Not what moved to another file, nor what a renamed selector still has."""
    before = {key for each in files for key in _styles(each.old_path, each.old_text)}
    now = {key: v[0] for each in files for key, v in _styles(each.path, each.new_text).items()}
    selectors = {key[0] for key in now} - {key[0] for key in before}
    renamed = {(*key[1:], value) for key, value in now.items() if key[0] in selectors}
    old = _styles(file.old_path, file.old_text)
    return sorted(key for key in old.keys() - now.keys() if (*key[1:], old[key][0]) not in renamed)


def _properties_in(text: str) -> set[str]:
    """ "color" and "top" are also plain words, so they count only as `top` or top: 0."""
    return set(re.findall(r"(?<![\w$-])(?:[\w$]*-[\w-]+|(?<=`)[\w$]+(?=`)|[\w$]+(?=\s*:))", text))


def _asks_for(text: str, selector: str, name: str, about_the_file: bool) -> bool:
    forbids = rf"(?i)\b(?:never|not|n't|no)\s+(?:use|set|add|have)\b[^.]*{re.escape(name)}"
    if re.search(forbids, text):
        return False
    named = set(re.findall(r"(?<![\w.])[.#][A-Za-z_][\w-]*", text))
    own = set(re.findall(r"[.#][\w-]+", selector.split()[-1] if selector else ""))
    return bool(named & own) or name.startswith("--") or (about_the_file and not named)


def _returned(case: Case, file: FileChange) -> Iterator[Finding]:
    root, values, told = case.workspace.project.root, _altered(file), set[_Key]()
    for commit, blob, removed in _earlier_changes(root, file.old_path) if values else ():
        if not values & _written(removed).keys():
            continue
        then = _styles(file.old_path, text_of(git.read_blobs(root, [blob]).get(blob)))
        old, new = _styles(file.old_path, file.old_text), _styles(file.path, file.new_text)
        for key in sorted(then.keys() & old.keys() & new.keys() - told):
            value, line = new[key]
            if then[key][0] == value != old[key][0]:
                told.add(key)
                said = (
                    f"`{key[0]}` returns to {key[2]}: {value}, which commit {commit[:8]} gave up."
                )
                yield Finding(said, file.path, line, minor=True)


def _altered(file: FileChange) -> set[tuple[str, str]]:
    """The new values of properties that also lose one."""
    old, new = _written(file.old_text), _written(file.new_text)
    names = {name for name, _ in old - new}
    return {each for each in new - old if each[0] in names}


def _earlier_changes(root: str, path: str) -> Iterator[tuple[str, str, str]]:
    """The latest first: a commit, the version that it replaced and the lines that it removed."""
    log = git.run(
        *(root, "log", "--first-parent", "--diff-merges=first-parent", "--diff-filter=M"),
        *("--format=%x00%H", "-U0", "--full-index", "--no-color", "--no-ext-diff", "--no-textconv"),
        *(
            "--no-follow",
            "--no-show-signature",
            f"-{_VERSIONS_READ}",
            "--ignore-missing",
            "HEAD",
            f"^HEAD~{_COMMITS_SEARCHED}",
        ),
        *("--", f":(literal){path}"),
    )
    for patch in log.decode(errors="replace").split("\0")[1:]:
        if blob := re.search(r"\nindex (\w+)", patch):
            removed = (line[1:] for line in patch.split("\n") if line.startswith("-"))
            yield patch.partition("\n")[0], blob[1], "\n".join(removed)
