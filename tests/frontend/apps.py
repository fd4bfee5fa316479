"""A sign-up form in plain HTML and in React, with regressions and harmless refactors of each."""

STYLE = """:root { --brand: #0a5cad; --space-2: 8px; --radius: 4px; }
body { font: 16px sans-serif; margin: 24px; }
.field { display: block; margin-bottom: var(--space-2); }
.primary { background: var(--brand); color: white; z-index: 2; }
"""
EMAIL = '<input id="email" name="email" type="email" required />'
COUNTRY = """<select id="country" name="country" required>
    <option value="">Choose</option>
    <option value="de">Germany</option>
    <option value="pe">Peru</option>
  </select>"""
FIELDS = f"""
  <label class="field" for="email">Email</label>
  {EMAIL}
  <label class="field" for="country">Country</label>
  {COUNTRY}
  <label class="field"><input type="checkbox" name="terms" required /> I agree</label>
  <button class="primary">Join</button>
"""
HEAD = '<!doctype html>\n<title>Join</title>\n<link rel="stylesheet" href="style.css">\n'
PLAIN = {
    "style.css": STYLE,
    "index.html": f"""{HEAD}<h1>Join</h1><p id="clock"></p>
<form id="signup" action="thanks.html">{FIELDS}</form>
<script src="app.js"></script>
""",
    "thanks.html": f"{HEAD}<h1>Welcome aboard</h1>\n",
    "app.js": 'document.querySelector("#clock").textContent = Math.random();\n',
}
_JSX_FIELDS = FIELDS.replace("class=", "className=").replace("for=", "htmlFor=")
REACT = {
    "style.css": STYLE,
    "index.html": f'{HEAD}<div id="root"></div>\n<script src="dist/app.js"></script>\n',
    "thanks.html": PLAIN["thanks.html"],
    "Signup.jsx": f"""export function Signup() {{
  return <><h1>Join</h1><p id="clock">{{Math.random()}}</p>
  <form id="signup" action="thanks.html">{_JSX_FIELDS}</form></>;
}}
""",
}
APPS = {"plain": (PLAIN, "index.html"), "react": (REACT, "Signup.jsx")}

_MOUSE_ONLY = '<div role="combobox" id="country">Choose</div>'
# Each is the text to replace, its replacement, and the control that must be named.
REGRESSIONS = {
    "combobox": (COUNTRY, _MOUSE_ONLY, "country"),
    "required": (EMAIL, EMAIL.replace(" required", ' data-look="wide"'), "email"),
}
REFACTORS = {
    "attributes reordered": (EMAIL, '<input\n required type="email"\n name="email" id="email" />'),
    "wrapped": (EMAIL, f"<span>{EMAIL}</span>"),
    "options grouped": (
        '<option value="pe">Peru</option>',
        '<optgroup label="America"><option value="pe">Peru</option></optgroup>',
    ),
}


def build(repo, files):
    for path, content in files.items():
        repo.write(path, content)
    repo.commit("Add the form")
    return repo.init()
