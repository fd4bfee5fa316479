"""What the index keeps of markup and styles: symbols, and where each class and token is used."""

import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename
from typing import NamedTuple

from agentix.code import web
from agentix.code.canonical import digest
from agentix.code.symbols import Symbol
from agentix.code.web import forms, markup, styles

_BY_SCRIPT = r"""(?:classList\.\w+\(|\.className\s*\+?=(?!=))\s*["'`]([\w -]+)["'`]"""
_QUERIED = r"""(?:querySelector(?:All)?|closest|matches)\(\s*["'`]([^"'`]+)"""


class Use(NamedTuple):
    name: str  # `.class`, `--token`, a tag, `#id`, or `/` and the name of a linked file.
    line: int
    form: str  # The form that holds the place.


def symbols(path: str, text: str) -> list[Symbol]:
    found = [*_forms(markup.elements(path, text)), *_styles(styles.declarations(path, text))]
    return sorted(found, key=lambda symbol: symbol.start_line)


def uses(path: str, text: str) -> list[Use]:
    """The first of each name in each form."""
    first: dict[tuple[str, str], Use] = {}
    for use in (*_in_markup(markup.elements(path, text)), *_in_text(path, text)):
        first.setdefault((use.name, use.form), use)
    return list(first.values())


def _forms(elements: list[markup.Element]) -> Iterator[Symbol]:
    controls = forms.controls(elements)
    for form in filter(forms.is_form, elements):
        own = [each[4:] for each in controls if form.line <= each.line <= form.end_line]
        yield Symbol(forms.form_name(form), "form", form.line, form.end_line, digest(repr(own)))
    for each in controls:
        facts = (each.tag, each.type, "required" * each.required, each.pattern)
        yield Symbol(
            f"{each.form or 'control'}.{each.title}",
            *("control", each.line, each.end_line, digest(repr(each[4:]))),
            *(" ".join(filter(None, facts))[:300], each.label[:160]),
        )


def _styles(declarations: list[styles.Declaration]) -> Iterator[Symbol]:
    """A class is one symbol, whose hash covers every rule of the file that names it."""
    groups = defaultdict(list)
    for each in declarations:
        if each.property.startswith(("--", "$")):
            groups[each.property, "token"].append(each._replace(rule=(each.line, each.line)))
        if each.selector not in ("", styles.INLINE):
            for name in {each.selector, *(f".{name}" for name in styles.classes(each.selector))}:
                groups[name, "selector"].append(each)
    for (name, kind), group in groups.items():
        shown = f"{name}: {group[0].value}" if kind == "token" else group[0].selector
        hash = digest(repr([each[:4] for each in group]))
        yield Symbol(name[:300], kind, *group[0].rule, hash, shown[:300])


def _in_markup(elements: list[markup.Element]) -> Iterator[Use]:
    for each in elements:
        form = forms.form_name(each) if forms.is_form(each) else forms.form_around(each)
        names = [f".{name}" for name in markup.classes(each)]
        names += [each.tag] * (not each.is_component)
        if id := each.attributes.get("id"):
            names.append(f"#{id}")
        yield from (Use(name, each.line, form) for name in names)


def _in_text(path: str, text: str) -> Iterator[Use]:
    is_script = not path.endswith(web.STYLES)
    for number, line in enumerate(text.split("\n"), 1):
        names = re.findall(r"var\(\s*(--[\w-]+)", line) if "var(" in line else []
        if "css" in line and re.search(r"href|import|@use|require|static|url_for", line):
            names += [f"/{basename(name)}" for name in re.findall(r"[\w./-]{1,200}\.s?css\b", line)]
        if is_script and "class" in line:
            names += [f".{name}" for each in re.findall(_BY_SCRIPT, line) for name in each.split()]
        if is_script and ("query" in line or "closest" in line or "matches" in line):
            names += [f".{n}" for each in re.findall(_QUERIED, line) for n in styles.classes(each)]
        yield from (Use(name, number, "") for name in names)
