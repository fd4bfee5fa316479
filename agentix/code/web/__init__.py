"""Markup and styles. They are no languages of the import graph, as any test may read a template."""

HTML = (".html", ".htm", ".jinja", ".jinja2", ".j2", ".njk")
JSX = (".jsx", ".tsx", ".js")
STYLES = (".css", ".scss")
CONTROL_WORDS = "input|select|combo-?box|dropdown|autocomplete|field|textarea|checkbox|picker"
CONTROL_ROLES = ("combobox", "listbox", "textbox", "checkbox", "switch", "radiogroup", "slider")


def has_markup(path: str, text: str) -> bool:
    """Quickly, without parsing."""
    return path.endswith(HTML) or (path.endswith(JSX) and ("/>" in text or "</" in text))
