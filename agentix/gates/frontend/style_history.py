"""A style returns to a value that was abandoned, or a remembered property disappears."""

import re
import time
from collections.abc import Iterator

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
    files = [f for f in scope.changed(case, (*web.STYLES, *web.HTML)) if f.old or f.new]
    if not any(file.old for file in files):
        return found(())
    old = {file: _styles(file.old_path, file.old_text) for file in files}
    new = {file: _styles(file.path, file.new_text) for file in files}
    everywhere = {key for styles in new.values() for key in styles}
    findings: list[Finding] = []
    for file in files:
        if gone := [key for key in old[file] if key not in everywhere]:
            findings += _forgotten(case, file, gone)
        altered = {k: v for k, v in new[file].items() if old[file].get(k, v)[0] != v[0]}
        if altered:
            findings += _returned(case, file, altered)
    return found(dict.fromkeys(findings))


def _styles(path: str, text: str) -> _Styles:
    from agentix.code.web.styles import INLINE, declarations

    if path.endswith(web.HTML) and "<style" not in text:
        return {}
    found = (each for each in declarations(path, text) if each.selector != INLINE)
    return {each[:3]: (each.value, each.line) for each in found}


def _forgotten(case: Case, file: FileChange, gone: list[_Key]) -> Iterator[Finding]:
    """Suspect knowledge counts too, as this very change would break its anchor."""
    rows = case.workspace.store.rows(
        "SELECT id, text, id IN (SELECT node_id FROM anchor WHERE path = ?) FROM node "
        "WHERE kind IN ('rule', 'decision', 'lesson', 'value', 'note') AND state = 'validated' "
        "AND quarantine = '' AND (expires_at IS NULL OR expires_at > ?) ORDER BY id",
        *(file.old_path, time.time()),
    )
    for selector, _, name in gone:
        for id, text, about_the_file in rows:
            if name in text and _asks_for(text, selector, name, bool(about_the_file)):
                yield Finding(
                    f'`{selector}` lost `{name}`, against "{" ".join(text.split())[:200]}" (memory '
                    f"{id}). If that has changed, a person can run `agentix memory supersede`.",
                    file.path,
                )


def _asks_for(text: str, selector: str, name: str, about_the_file: bool) -> bool:
    # "color" and "top" are also plain words, so they count only as `top` or top: 0.
    word = rf"(?<![\w-]){re.escape(name)}(?![\w-])" if "-" in name else rf"`{name}`|\b{name}\s*:"
    forbids = rf"(?i)\b(?:never|not|n't|no)\s+(?:use|set|add|have)\b[^.]*{re.escape(name)}"
    if not re.search(word, text) or re.search(forbids, text):
        return False
    named = set(re.findall(r"(?<![\w.])[.#][A-Za-z_][\w-]*", text))
    own = set(re.findall(r"[.#][\w-]+", selector.split()[-1] if selector else ""))
    return bool(named & own) or name.startswith("--") or (about_the_file and not named)


def _returned(case: Case, file: FileChange, altered: _Styles) -> Iterator[Finding]:
    root = case.workspace.project.root
    commits = git.run(root, "rev-list", "--first-parent", f"-{_COMMITS_SEARCHED}", "HEAD")
    asked = "diff-tree --stdin -r --no-abbrev --diff-merges=first-parent --diff-filter=M".split()
    log = git.run(root, *asked, "--", f":(literal){file.old_path}", stdin=commits).decode()
    # The latest first: each commit that changed the file, and the version that it replaced.
    changes = re.findall(r"(?m)^(\w{40,})\n:\d+ \d+ (\w+) ", log)[:_VERSIONS_READ]
    blobs = git.read_blobs(root, {blob for _, blob in changes}) if changes else {}
    altered = dict(altered)
    for commit, blob in changes:
        text = text_of(blobs.get(blob))
        if not any(
            f"{k[2]}:{v[0]}".replace(" ", "") in text.replace(" ", "") for k, v in altered.items()
        ):
            continue
        for key, (value, _) in _styles(file.old_path, text).items():
            if key in altered and altered[key][0] == value:
                told = (
                    f"`{key[0]}` returns to {key[2]}: {value}, which commit {commit[:8]} gave up."
                )
                yield Finding(told, file.path, altered.pop(key)[1], minor=True)
