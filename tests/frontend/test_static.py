"""The static front-end gates, and the index of markup and styles."""

import pytest

from agentix.gates.change import FileChange
from agentix.gates.frontend import controls
from agentix.gates.gate import Case
from tests.frontend.apps import APPS, COUNTRY, EMAIL, PLAIN, REACT, REFACTORS, REGRESSIONS, build
from tests.gates.conftest import commit

GATES = {"controls", "styles", "dialogs", "tokens"}


@pytest.fixture
def site(make_repo):
    return build(make_repo(), PLAIN | {"Signup.jsx": REACT["Signup.jsx"]})


def findings(repo, gate):
    [state] = repo.ask("gate", gate)["gates"]
    assert state["verdict"] in ("PASS", "FAIL"), state
    return [
        f"{'warns' if f['minor'] else 'fails'} {f['path']}: {f['message']}"
        for f in state["findings"]
    ]


def after(repo, path, old, new, gate="controls"):
    before = (repo.root / path).read_text()
    repo.replace(path, old, new)
    found = findings(repo, gate)
    repo.write(path, before)
    return found


@pytest.mark.parametrize("app", APPS)
def test_regressions_are_named_and_refactors_pass(site, app):
    path = APPS[app][1]
    for old, new, control in REGRESSIONS.values():
        [finding] = after(site, path, old, new)
        assert finding.startswith(f"fails {path}")
        assert f"`{control}` of form#signup" in finding and "`required`" in finding
    for old, new in REFACTORS.values():
        assert after(site, path, old, new) == []


def test_an_agent_cannot_commit_a_lost_required(site):
    site.replace("index.html", *REGRESSIONS["required"][:2])
    code, output = commit(site)
    assert code and "blocked (controls): index.html:7: the <input> `email`" in output


def test_each_kind_of_loss(site):
    for old, new, told in [
        (' name="email"', "", "lost `name`"),
        ('type="email"', 'type="text"', "lost its type `email`"),
        ('for="email"', 'for="mail"', "lost its label"),
        ('<option value="pe">Peru</option>', "", "lost the options pe"),
        (COUNTRY, '<select id="country" name="country" required></select>', "lost its options"),
        (COUNTRY, '<div class="combobox"></div>', "is no form control any more"),
        ('name="email"', 'name="emial"', "lost its name `email` to `emial`"),
        (">Email<", "><", "lost its label"),
        ('"email" required', '"email" required disabled', "lost its validation to `disabled`"),
        ('<option value="">', "<option>", "lost its empty option"),
    ]:
        [finding] = after(site, "index.html", old, new)
        assert told in finding
    for old, new in (("<form", "<form novalidate"), ("<button", "<button formnovalidate")):
        assert "novalidate`" in after(site, "index.html", old, new)[0]
    outside = after(site, "index.html", f"  {EMAIL}", f"</form>{EMAIL}<form>")
    assert "lost its form" in outside[0]
    site.replace("index.html", 'type="email"', 'type="email" pattern=".+@x"')
    site.git("commit", "-qam", "Narrow", "--no-verify")
    assert "lost `pattern`" in after(site, "index.html", ' pattern=".+@x"', "")[0]


def test_a_radio_group_is_required_while_one_button_is():
    def judged(*marks):
        radios = [f'<input type="radio" name="plan" value="{n}" {m}>' for n, m in enumerate(marks)]
        old = "".join(f'<input type="radio" name="plan" value="{n}" required>' for n in range(2))
        change = FileChange("plan.html", old.encode(), "".join(radios).encode())
        return controls.judge(Case(None, change=(change,))).verdict

    assert (judged("required", ""), judged("", "")) == ("PASS", "FAIL")


def test_components_and_templates(site):
    def jsx(old, new):
        return after(site, "Signup.jsx", old, new)

    assert (
        "lost `required`, its options"
        in jsx(COUNTRY, '<Combobox id="country" name="country" />')[0]
    )
    assert "lost `required`" in jsx('"email" required', '"email" required={false}')[0]
    assert jsx(COUNTRY, '<Combobox id="country" name="country" required options={all} />') == []
    assert jsx(EMAIL, '<input id="email" {...register("email")} />') == []
    assert jsx('name="email"', 'registration={register("email")}') == []
    site.write("Hooked.jsx", '<input {...register("mail", { required: true })} />')
    site.commit()
    assert "`mail` lost `required`" in after(site, "Hooked.jsx", ", { required: true }", "")[0]
    conditional = '"email" {% if strict %}required{% endif %}'
    assert after(site, "index.html", '"email" required', conditional) == []
    site.write("login.html", '<form><input name="csrf">\n{{ if .error }}{{ end }}</form>')
    site.git("add", "login.html")
    site.git("commit", "-qm", "Log in", "--no-verify")
    assert after(site, "login.html", "{{ if .error }}{{ end }}", "") == []
    label = '<label className="field" htmlFor="email">Email</label>'
    site.write("Email.tsx", f"export const Email = () => <>{label}{EMAIL}</>;\n")
    assert jsx(f"{label}\n  {EMAIL}", "<Email />") == []


def test_native_dialogs_only_matter_beside_a_wrapper(site):
    site.write("cart.js", 'if (confirm("Sure?")) empty(); // alert("x")\nlog("prompt(1)");\n')
    assert findings(site, "dialogs") == []
    site.write("ui.js", "export function showConfirm(text) {\n  return window.confirm(text);\n}\n")
    site.write("own.js", 'import { confirm } from "./ui";\nconfirm("Sure?");\n')
    site.replace("index.html", "<button", "<button onclick=\"return confirm('Sure?')\"")
    found = findings(site, "dialogs")
    assert [each.split()[1] for each in found] == ["cart.js:", "index.html:"]
    assert "`showConfirm`" in found[0]


def test_a_typed_value_is_matched_with_a_token_of_its_role(site):
    def typed(style):
        return after(site, "style.css", "z-index: 2;", f"z-index: 2; {style}", "tokens")

    assert "--brand" in typed("border-color: rgb(10, 92, 173);")[0]
    assert "--space-2" in typed("padding: 0 8px;")[0]
    assert typed("border-radius: 8px; padding: 4px; color: var(--x, #0a5cad);") == []
    inline = '<h1 style={{ backgroundColor: "#0A5CAD" }}>'
    assert "--brand" in after(site, "Signup.jsx", "<h1>", inline, "tokens")[0]


def test_a_return_to_an_abandoned_value_names_the_commit(site):
    site.replace("style.css", "z-index: 2", "z-index: 30")
    site.git("commit", "-qam", "Lift the button", "--no-verify")
    [finding] = after(site, "style.css", "z-index: 30", "z-index: 2", "styles")
    assert f"z-index: 2, which commit {site.git('rev-parse', 'HEAD')[:8]}" in finding
    assert after(site, "style.css", "z-index: 30", "z-index: 31", "styles") == []


def test_a_remembered_property_may_move_but_not_go(site):
    rule = "The .primary button needs its z-index, or the banner covers it"
    site.ask("remember", f"{rule}, an agent thinks")
    assert after(site, "style.css", " z-index: 2;", "", "styles") == []
    site.ask("remember", rule, "--as-user")
    assert after(site, "style.css", " z-index: 2;", "", "styles")[0].startswith("fails style.css")
    site.replace("style.css", " z-index", " /* lifted: yes */ z-index")
    site.git("commit", "-qam", "Explain", "--no-verify")
    assert after(site, "style.css", " z-index: 2;", "", "styles")[0].startswith("fails style.css")
    assert after(site, "style.css", ".primary", "button.main", "styles") == []
    site.write("layers.scss", ".primary { z-index: 2; }\n")
    assert after(site, "style.css", " z-index: 2;", "", "styles") == []


def test_a_project_without_a_front_end_hears_nothing(repo):
    repo.replace("cart.py", "len(prices)", "len(list(prices))")
    repo.write("server.js", "module.exports = 1;\n")
    assert not {*GATES, "browser"} & {state["gate"] for state in repo.ask("gate")["gates"]}
    repo.write("page.html", "<p>Hello</p>\n")
    assert {state["gate"] for state in repo.ask("gate")["gates"]} >= GATES


def test_the_index_has_forms_controls_selectors_and_tokens(site):
    def symbols(path):
        return {(s["name"], s["kind"]) for s in site.ask("code", "symbols", path)["items"]}

    for path in ("index.html", "Signup.jsx"):
        assert {("form#signup", "form"), ("form#signup.country", "control")} <= symbols(path)
    assert {(".field", "selector"), ("--brand", "token")} <= symbols("style.css")
    site.write("card.scss", "$gap: 2px;\n.card {\n  &__title { margin: $gap; }\n}\n")
    assert symbols("card.scss") == {("$gap", "token"), (".card__title", "selector")}


def test_the_impact_of_a_style_names_pages_and_forms(site):
    def reached(target):
        return {item["target"] for item in site.ask("code", "impact", target)["items"]}

    forms = {"index.html::form#signup", "Signup.jsx::form#signup"}
    assert reached("style.css::.primary") == forms
    assert reached("style.css::--brand") == {*forms, "style.css"}
    assert reached("style.css") == {*forms, "index.html", "thanks.html"}
