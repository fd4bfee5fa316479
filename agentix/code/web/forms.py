"""The form controls of a page or a component, and what each one promises."""

import re
from typing import NamedTuple

from agentix.code.web import CONTROL_ROLES, CONTROL_WORDS
from agentix.code.web.markup import SPREAD, Element, is_computed

NATIVE = ("input", "select", "textarea")
_COMPONENT = rf"(?i)(?:{CONTROL_WORDS})$"
_BUTTONS = ("submit", "button", "reset", "image")
_LISTS = ("options", "items", "choices", "data", "data-options")
_LABELS = ("label", "aria-label", "aria-labelledby", "title")
MADE_BY_CODE = "{options}"


class Control(NamedTuple):
    tag: str
    line: int
    end_line: int
    form: str  # Empty outside one.
    name: str
    id: str
    label: str
    type: str
    required: bool
    pattern: str
    options: tuple[str, ...]  # With MADE_BY_CODE where there may be more.
    binding: str  # Its `value` and handler as written, which tell it from its neighbours.
    is_component: bool
    spreads: bool  # It takes attributes from elsewhere, so it may have any.
    unchecked: str  # What keeps a browser from validating it, if anything does.

    @property
    def title(self) -> str:
        plain = (each for each in (self.name, self.id, self.label) if not is_computed(each))
        return next(filter(None, plain), self.name or self.id or self.label or self.tag)[:60]


def is_form(element: Element) -> bool:
    return element.tag.lower() == "form"


def form_name(form: Element) -> str:
    named = (form.attributes.get(key, "") for key in ("id", "name"))
    return next((f"form#{name}" for name in named if name and not is_computed(name)), "form")


def form_around(element: Element) -> str:
    return next((form_name(each) for each in element.ancestors() if is_form(each)), "")


def controls(elements: list[Element]) -> list[Control]:
    labels = {e.attributes["for"]: e for e in elements if "for" in e.attributes}
    ids = {e.attributes["id"]: e for e in elements if "id" in e.attributes}
    found = [_control(each, labels, ids) for each in elements if _is_control(each)]
    # One required radio button makes its whole group so.
    groups = {(c.form, c.name) for c in found if c.type == "radio" and c.name and c.required}
    return [c._replace(required=True) if (c.form, c.name) in groups else c for c in found]


def _is_control(element: Element) -> bool:
    attributes = element.attributes
    if element.tag in NATIVE:
        return attributes.get("type") not in _BUTTONS
    if attributes.get("role") in CONTROL_ROLES:
        return True
    if not element.is_component or is_form(element):
        return False
    return "required" in attributes or bool(re.search(_COMPONENT, element.tag))


def _control(element: Element, labels: dict[str, Element], ids: dict[str, Element]) -> Control:
    attribute = element.attributes.get
    around = next((e for e in element.ancestors() if _labels_its_content(e)), None)
    label = labels.get(attribute("id", "\0")) or around
    named = next(filter(None, map(attribute, _LABELS)), "")
    kind = attribute("type", "text" if element.tag == "input" else "")
    listed = ids.get(attribute("list") or attribute("aria-controls") or "\0", element)
    # A browser does not validate a hidden input, whatever it says.
    required = "required" in element.attributes and kind != "hidden"
    # As react-hook-form has it: `{...register("email", { required: true })}`, or `rules={...}`.
    given = element.attributes.items()
    rules = " ".join(v for key, v in given if key in (SPREAD, "rules") or "register(" in v)
    required = required or bool(rules and re.search(r"\brequired ?:(?! ?false)", rules))
    registered = re.search(r"""\bregister\(\s*["']([^"']+)""", rules) if rules else None
    bound = filter(None, map(attribute, ("value", "checked", "onchange", "placeholder")))
    return Control(
        *(element.tag, element.line, element.end_line, form_around(element)),
        name=attribute("name", registered[1] if registered else ""),
        id=attribute("id", ""),
        label=named or (_words(label) if label else ""),
        type=kind,
        required=required,
        pattern=attribute("pattern", ""),
        options=_options(listed),
        binding=" ".join(bound),
        is_component=element.is_component,
        spreads=SPREAD in element.attributes,
        unchecked=_unchecked(element),
    )


def _unchecked(element: Element) -> str:
    form = next(filter(is_form, element.ancestors()), None)
    places = [(element, "disabled"), (element, "readonly")]
    if form and "required" in element.attributes:
        places += [(form, "novalidate"), *((e, "formnovalidate") for e in form.descendants())]
    # Where it is computed, it holds only at times.
    return next((name for e, name in places if e.attributes.get(name) in ("", name, "{true}")), "")


def _labels_its_content(element: Element) -> bool:
    return element.tag.lower() == "label" or (
        element.is_component and "label" in element.attributes
    )


def _words(label: Element) -> str:
    if not (label.children or label.computed or label.is_component or label.text.strip()):
        return ""
    parts = (each.text for each in (label, *label.children) if each.tag not in NATIVE)
    return label.attributes.get("label") or " ".join(" ".join(parts).split()) or "{label}"


def _options(element: Element) -> tuple[str, ...]:
    inside = element.descendants()
    found = [
        each.attributes.get("value", each.attributes.get("data-value", each.text.strip()))
        for each in inside
        if each.tag.lower().endswith(("option", "item")) or each.attributes.get("role") == "option"
    ]
    holders = [element, *(each for each in inside if each.tag == "optgroup")]
    made = (
        any(each.computed for each in holders if each.tag not in ("input", "textarea"))
        or any(name in element.attributes for name in _LISTS)
        or any(map(is_computed, found))
        or (not found and any(each.is_component for each in inside))
    )
    return (*(each for each in found if not is_computed(each)), *[MADE_BY_CODE] * made)
