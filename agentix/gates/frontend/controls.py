"""A form control loses `required`, its name, label, type, pattern or options."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from agentix.code import web
from agentix.gates.change import FileChange
from agentix.gates.frontend import scope
from agentix.gates.gate import Case, Finding, Judgement, found

if TYPE_CHECKING:
    from agentix.code.web.forms import Control

# On a file's text in lower case, cut at each `<`.
_TAG = rf"/?[\w.-]*(?:{web.CONTROL_WORDS}|label|option|item|form)\b|!--"
_ATTRIBUTE = (
    r"(?:name|type|pattern|label|labelledby|title|id|options|list)=|required|novalidate"
    r"|\{/\*|\{#|//\s*$"
)
_CHECKED_TYPES = ("email", "url", "number", "password", "date", "time", "checkbox", "radio", "file")


class Placed(NamedTuple):
    file: FileChange
    control: "Control"


def judge(case: Case) -> Judgement:
    files = scope.changed(case, (*web.HTML, *web.JSX))
    files = [file for file in files if _may_alter_one(file)]
    if not any(file.old for file in files):
        return found(())
    before = [each for file in files for each in _controls(file, file.old_path, file.old_text)]
    after = [each for file in files for each in _controls(file, file.path, file.new_text)]
    pairs, gone = _paired(before, after)
    lost = [finding for old, new in pairs for finding in _losses(old.control, new)]
    return found([*lost, *(finding for each in gone for finding in _missed(each))])


def _may_alter_one(file: FileChange) -> bool:
    """Parsing a large component takes longer than the rest of a commit, and few changes need it."""
    if not web.has_markup(file.path, file.old_text + file.new_text):
        return False
    old, new = (text.lower().split("<") for text in (file.old_text, file.new_text))
    if not any(map(_may_be_one, {*old, *new})):
        return False
    if _telling_tags(old) != _telling_tags(new):
        return True
    # What marks an element of any name, or follows an attribute that holds a `<`.
    return any(re.search(_ATTRIBUTE, cut) for cut in set(old) ^ set(new))


def _may_be_one(cut: str) -> bool:
    return bool(
        re.match(rf"[\w.-]*(?:{web.CONTROL_WORDS})\b", cut)
        or ("role=" in cut and any(role in cut for role in web.CONTROL_ROLES))
        or (
            "required" in cut and re.search(r"(?m)^(?![ \t]*(?://|/?\*)).*\b(?:is)?required\b", cut)
        )
    )


def _telling_tags(cuts: list[str]) -> list[tuple[str, str, str]]:
    """Each between the starts of its neighbours, which show a move to another parent."""
    is_telling = re.compile(_TAG).match
    around = zip(cuts, cuts[1:], [*cuts[2:], ""], strict=False)
    return [(a[:4], b, c[:4]) for a, b, c in around if is_telling(b) or "role=" in b]


def _controls(file: FileChange, path: str, text: str) -> list[Placed]:
    from agentix.code.web import forms, markup

    return [Placed(file, control) for control in forms.controls(markup.elements(path, text))]


def _paired(
    before: list[Placed], after: list[Placed]
) -> tuple[list[tuple[Placed, Placed]], list[Placed]]:
    """Each control with what it became, in any file of the change, and those that are gone."""
    changed = []
    left: dict[object, list[Placed]] = {}
    for each in after:
        left.setdefault((each.file.path, each.control.tag, each.control[3:]), []).append(each)
    for each in before:
        if same := left.get((each.file.path, each.control.tag, each.control[3:])):
            same.pop()
        else:
            changed.append(each)
    arrived = [each for group in left.values() for each in group]
    scores = [
        (-score, len(list(_losses(old.control, new))), i, j)
        for i, old in enumerate(changed)
        for j, new in enumerate(arrived)
        if (score := _likeness(old, new))
    ]
    chosen: dict[int, int] = {}
    for _, _, i, j in sorted(scores):
        if i not in chosen and j not in chosen.values():
            chosen[i] = j
    gone = [each for i, each in enumerate(changed) if i not in chosen]
    return [(changed[i], arrived[j]) for i, j in sorted(chosen.items())], gone


def _likeness(old: Placed, new: Placed) -> int:
    same_file = old.file is new.file
    score = 0
    for field, weight in (("name", 8), ("id", 8), ("label", 4), ("binding", 4)):
        value = getattr(old.control, field)
        # `name={name}` in two files says nothing.
        telling = value and value != "{label}" and (same_file or "{" not in value)
        score += weight * bool(telling and value == getattr(new.control, field))
    return score and score + same_file + (old.control.form == new.control.form)


def _losses(old: "Control", placed: Placed) -> Iterator[Finding]:
    from agentix.code.web.forms import MADE_BY_CODE

    new = placed.control
    # Another component may supply these itself, where the change does not show it.
    hidden = new.is_component and new.tag != old.tag
    lost = {}
    if old.spreads and new.spreads and old.required and not new.required:
        lost["`required`"] = True  # A schema may have taken it over.
    if not new.spreads:
        for fact, minor in (("required", False), ("name", False), ("pattern", hidden)):
            if getattr(old, fact) and not getattr(new, fact):
                lost[f"`{fact}`"] = minor
        if old.name and new.name != old.name and new.name and "{" not in old.name + new.name:
            lost[f"its name `{old.name}` to `{new.name}`"] = True
        if old.required and new.required:
            lost |= _disarmed(old, placed)
        if old.label and not new.label:
            lost["its label"] = hidden
        if old.type in _CHECKED_TYPES and new.type != old.type and "{" not in new.type:
            lost[f"its type `{old.type}`"] = hidden or new.type in _CHECKED_TYPES
        # A component may take its list under any name.
        by_property = old.is_component and new.is_component and old.options == (MADE_BY_CODE,)
        if old.options and not new.options and not by_property:
            lost["its options"] = False
        elif MADE_BY_CODE not in new.options:
            missing = [each for each in old.options if each not in (*new.options, MADE_BY_CODE, "")]
            if missing:
                lost[f"the options {', '.join(missing[:5])}"] = True
    if lost:
        became = f" became <{new.tag}> and" if new.tag != old.tag else ""
        message = f"{_named(old)}{became} lost {', '.join(lost)}."
        yield Finding(message, placed.file.path, new.line, minor=all(lost.values()))


def _disarmed(old: "Control", placed: Placed) -> dict[str, bool]:
    """How a control that is still `required` stops a submit no more, and whether that is minor."""
    from agentix.code.web.forms import MADE_BY_CODE

    new, lost = placed.control, {}
    if new.unchecked and not old.unchecked:  # A script may validate instead.
        lost[f"its validation to `{new.unchecked}`"] = True
    if old.form and not new.form and placed.file.path.endswith(web.HTML):
        lost["its form"] = True  # A template may be included in one.
    written = new.tag == "select" and new.options and MADE_BY_CODE not in new.options
    if written and "" in old.options and "" not in new.options:
        lost["its empty option, without which `required` never fails"] = False
    return lost


def _missed(placed: Placed) -> Iterator[Finding]:
    """Deleting a field is ordinary work, unless its label shows that it was meant to stay."""
    from agentix.code.web import forms, markup

    file, old = placed
    elements = markup.elements(file.path, file.new_text)
    labels = [each for each in elements if each.tag == "label"]
    for label in labels:
        if (old.id and label.attributes.get("for") == old.id) or (
            old.label and " ".join(label.text.split()) == old.label
        ):
            beside = label.parent.descendants() if label.parent else elements
            message = f"{_named(old)} is no form control any more, though its label is still there."
            yield Finding(message, file.path, label.line, any(e.is_component for e in beside))
            return
    form = next((e for e in elements if forms.is_form(e) and forms.form_name(e) == old.form), None)
    if form and old.required:
        yield Finding(f"{_named(old)}, which was required, is gone.", file.path, form.line, True)


def _named(control: "Control") -> str:
    place = f" of {control.form}" if control.form not in ("", "form") else ""
    return f"the <{control.tag}> `{control.title}`{place}"
