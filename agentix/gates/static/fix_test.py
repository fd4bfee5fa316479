"""A commit that calls itself a fix comes with a test, or says why it has none."""

import re

from agentix import git
from agentix.checks.paths import is_test
from agentix.checks.result import Verdict
from agentix.gates import kinds
from agentix.gates.change import FileChange, is_merging
from agentix.gates.gate import Case, Finding, Judgement, found, skipped

# After an optional ticket or area: `fix(cart): ...`, `[SHOP-1] Fixed ...`, `cart: fix ...`.
_FIX = (
    r"(?i)\W*(?:[A-Z]+-\d+\W+|\w[\w ./-]*\]\s*|(?P<area>[\w./-]+)(?:\([^)]*\))?!?:\s*)??"
    r"(?:(?:bug|hot)[ -]?)?fix(?:e[sd]|ing)?\b(?!-)(?P<rest>.*)"
)
_OTHER_TYPES = frozenset("docs style chore ci build test tests refactor feat revert".split())
_NO_BEHAVIOUR = (
    r"(?i)\W*(?:(?:a|an|the|some|up)\s+)?(?:typos?|spelling|comments?|docs|docstrings?|lint\w*"
    r"|formatting|whitespace|indentation)\b"
    r"(?:\W*$|\)|\s+(?:in|errors?|warnings?|issues?|and changelog)\b)"
    r"|\W*(?:ruff|flake8|eslint|clippy|prettier)\b"
)
_COMMENT = r"(?m)^#(?:[ \t].*)?$"
_TRAILER = r"(?im)^No-Test:[ \t]*(\S.*)$"


def judge(case: Case) -> Judgement:
    if case.message is None:
        return skipped("there is no commit message")
    subject = re.sub(_COMMENT, "", case.message).strip().partition("\n")[0]
    if not calls_itself_a_fix(subject) or is_merging(case.workspace.project):
        return Judgement(Verdict.PASS)
    if any(map(_adds_to_a_test, case.change)):
        return Judgement(Verdict.PASS)
    sources = (file for file in case.change if kinds.is_source(file.path))
    altered = next((f.path for f in sources if _alters_code(f) and not _only_rewords(f)), None)
    if not altered or _amends_a_test(case, subject):
        return Judgement(Verdict.PASS)
    if reason := re.search(_TRAILER, case.message):
        return Judgement(Verdict.PASS, f"No-Test: {reason[1].strip()}")
    message = (
        "is changed by a fix that changes no test. Add a test that fails without the fix, or "
        "end the message with a line `No-Test: <reason>`, such as the existing test that failed."
    )
    return found([Finding(message, altered)])


def calls_itself_a_fix(subject: str) -> bool:
    match = re.match(_FIX, subject[:200])
    if not match or (match["area"] or "").lower() in _OTHER_TYPES:
        return False
    return not re.match(_NO_BEHAVIOUR, match["rest"])


def _alters_code(file: FileChange) -> bool:
    return _code(file.old_text) != _code(file.new_text)


def _only_rewords(file: FileChange) -> bool:
    """Docstrings, block comments and layout. This parses, so it is asked last."""
    from agentix.code.symbols import outline_of

    return outline_of(file.path, file.old_text).hash == outline_of(file.path, file.new_text).hash


def _code(text: str) -> list[str]:
    lines = (line.rstrip() for line in text.split("\n"))
    return [line for line in lines if line and not line.lstrip().startswith(("# ", "//"))]


def _adds_to_a_test(file: FileChange) -> bool:
    if is_test(file.path):
        return bool(file.new) and (not file.new_text or _alters_code(file))
    # Rust keeps its unit tests at the end of the file that they test.
    old, new = (text.partition("#[cfg(test)]")[2] for text in (file.old_text, file.new_text))
    return file.path.endswith(".rs") and bool(new) and old != new


def _amends_a_test(case: Case, subject: str) -> bool:
    """Git does not tell a hook about `--amend`, but the last commit then has the same subject."""
    arguments = "log -1 -z --name-only --no-show-signature --format=%s".split()
    last = git.records(git.run(case.workspace.project.root, *arguments, accept=(0, 128)))
    return last[:1] == [subject] and any(is_test(path.strip()) for path in last[1:])
