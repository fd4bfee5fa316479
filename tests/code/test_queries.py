import json
import shlex

import pytest

from agentix.mcp.server import Toolbox
from tests.mcp.client import call

PRICES = '''def tax(amount):
    """The tax on an amount."""
    return amount * rate()


def rate():
    return 0.2


class Base:
    def total(self):
        return self.net() + tax(1)

    def net(self):
        return 0
'''
CART = """from shop import levy
from .prices import Base


class Cart(Base):
    def net(self):
        return levy(2) + self.total()
"""
TAX = "shop/prices.py::tax"


@pytest.fixture
def shop(project):
    return project(
        {
            "shop/__init__.py": "from .prices import tax as levy\n",
            "shop/prices.py": PRICES,
            "shop/cart.py": CART,
            "app.py": "import shop.cart\n\ndef main(cart):\n    return cart.total()\n",
            "other.py": "def tax(): pass\ndef use(): tax()\n",
            "tests/test_prices.py": "import shop\ndef test_tax():\n    assert shop.levy(5) == 1\n",
            "tests/test_other.py": "import other\n",
        }
    )


def related(result, name):
    return [(item["target"], item["how"]) for item in result[name]]


def test_find_puts_whole_names_first(shop):
    found = shop.ask("code", "find", "TAX")
    assert [item["target"] for item in found["items"]] == [
        "other.py::tax",
        TAX,
        "tests/test_prices.py::test_tax",
    ]
    assert shop.ask("code", "find", "cart net", "--kind", "method")["total"] == 1
    assert shop.ask("code", "find", "%")["status"] == "NO_RESULTS"


def test_the_map_keeps_what_is_used_most_within_its_budget(shop):
    result = shop.ask("code", "map", "--budget", 12)
    assert result["text"] == "shop/prices.py\n  1: def tax(amount)\n"
    assert result["tokens"] <= 12 and result["total"] > result["shown"]
    assert shop.ask("code", "map", "--budget", 1)["status"] == "INSUFFICIENT_BUDGET"


def test_inspect_follows_re_exports_and_inheritance(shop):
    result = shop.ask("code", "inspect", TAX)
    assert (result["signature"], result["doc"]) == ("def tax(amount)", "The tax on an amount.")
    assert related(result, "dependencies") == [("shop/prices.py::rate", "calls")]
    assert related(result, "consumers") == [
        ("shop/cart.py::Cart.net", "calls"),
        ("shop/prices.py::Base.total", "calls"),
        ("tests/test_prices.py::test_tax", "calls"),
        ("shop/__init__.py", "imports"),
    ]
    assert result["tests"] == ["tests/test_prices.py"]
    total = shop.ask("code", "inspect", "shop/prices.py::total")
    assert related(total, "consumers") == [
        ("shop/cart.py::Cart.net", "calls"),
        ("app.py::main", "may call"),
    ]
    override = shop.ask("code", "inspect", "shop/cart.py::Cart.net")
    assert related(override, "consumers") == [("shop/prices.py::Base.total", "may call")]


@pytest.mark.parametrize(
    ("files", "target", "user"),
    [
        (
            {
                "a.ts": "export default function f() {}",
                "index.ts": "export { default as g } from './a'",
                "b.ts": "import * as all from '.'\nconst h = () => all.g()",
            },
            "a.ts::f",
            "b.ts::h",
        ),
        (
            {
                "a.js": "exports.f = () => 1",
                "b.js": "const { f: g } = require('./a')\nfunction h() { g() }",
            },
            "a.js::f",
            "b.js::h",
        ),
        (
            {
                "go.mod": "module m",
                "a/x.go": "package a\nfunc F() {}",
                "b.go": 'package b\nimport "m/a"\nfunc H() { a.F() }',
            },
            "a/x.go::F",
            "b.go::H",
        ),
        (
            {
                "src/lib.rs": "mod a; mod b;",
                "src/a.rs": "impl K { fn new() {} } struct K;",
                "src/b.rs": "use crate::a::K; fn h() { K::new(); }",
            },
            "src/a.rs::K.new",
            "src/b.rs::h",
        ),
        (
            {
                "src/lib.rs": "mod a; mod b;",
                "src/a.rs": "fn f() {}",
                "src/b.rs": "fn h() { crate::a::f(); }",
            },
            "src/a.rs::f",
            "src/b.rs::h",
        ),
        (
            {
                "p/A.java": "package p; class A { static void f() {} }",
                "p/B.java": "package p; class B { void h() { A.f(); } }",
            },
            "p/A.java::A.f",
            "p/B.java::B.h",
        ),
        (
            {
                "p/A.java": "package p; class A { static void f() {} }",
                "q/B.java": "package q; import p.A; class B { void h() { run(A::f); } }",
            },
            "p/A.java::A.f",
            "q/B.java::B.h",
        ),
        (
            {
                "a.js": "exports.f = () => 1",
                "b.js": "var g = require('./a').f\nfunction h() { g() }",
            },
            "a.js::f",
            "b.js::h",
        ),
        (
            {
                "a.js": "exports = module.exports = make\nfunction make() {}",
                "index.js": "module.exports = require('./a')",
                "b.js": "var shop = require('.')\nfunction h() { shop() }",
            },
            "a.js::make",
            "b.js::h",
        ),
        (
            {
                "a.go": "package a\nfunc (k K) F() {}",
                "b.go": "package a\ntype K struct{}\nfunc (me *K) H() { me.F() }",
            },
            "a.go::K.F",
            "b.go::K.H",
        ),
        (
            {"src/lib.rs": "fn f() {} struct K; impl K { fn f(&self) { f() } }"},
            "src/lib.rs::f",
            "src/lib.rs::K.f",
        ),
    ],
)
def test_calls_resolve_in_each_language(project, files, target, user):
    assert (user, "calls") in related(project(files).ask("code", "inspect", target), "consumers")


def test_only_a_receiver_of_unknown_type_may_call_a_method(project):
    user = """const path = require('path'), { Text } = require('./a'), made = new Text()
function variable() { made.parse() }
function outside() { path.parse() }
function builtin() { Date.parse() }
"""
    repo = project({"a.js": "function Text() {}\nText.prototype.parse = () => 1", "b.js": user})
    result = repo.ask("code", "inspect", "a.js::parse")
    assert related(result, "consumers") == [("b.js::variable", "may call")]


def test_a_constructor_is_used_by_what_makes_or_extends_its_class(project):
    user = "from a import A\ndef makes(): A()\ndef other(): A.of()\nclass B(A): pass\n"
    made = "class A:\n    def __init__(self): pass\n    def of(): pass\n"
    repo = project(
        {"a.py": made, "b.py": user, "c.py": "from a import A", "d.py": "import b\nb.makes()"}
    )
    result = repo.ask("code", "inspect", "a.py::__init__")
    assert related(result, "consumers") == [("b.py::makes", "calls"), ("b.py::B", "may call")]
    assert "tests apart: 1;" in repo.ask("code", "impact", "a.py::__init__")["reasons"][0]


def test_context_gives_a_symbol_with_its_decorators(project):
    own = "@cases(\n    [1,\n\n     2],\n)\n@slow\ndef f():\n    pass\n"
    repo = project({"a.py": f"@other\ndef e():\n    pass\n{own}"})
    assert f"lines 4-11\n{own}" in repo.ask("code", "context", "a.py::f")["text"]


def test_context_shows_the_tests_that_reach_a_symbol_through_its_caller(project):
    repo = project({
        "a.py": "def _half(): ...\ndef price(): _half()\ndef other(): ...\ndef unused(): ...\n",
        "test_a.py": "import a\ndef test_other(): a.other()\ndef test_price(): a.price()\n",
    })  # fmt: skip
    text = repo.ask("code", "context", "a.py::_half")["text"]
    assert ("test_price" in text, "test_other" in text) == (True, False)
    assert "None of its tests names" in repo.ask("code", "context", "a.py::unused")["text"]


def test_in_a_package_a_file_is_used_by_those_that_call_it(project):
    bodies = {"a": "func A() {}", "b": "func B() { A() }", "c": ""}
    repo = project({f"{name}.go": f"package p\n{body}" for name, body in bodies.items()})
    assert [(i["target"], i["reason"]) for i in repo.ask("code", "impact", "a.go")["items"]] == [
        ("b.go", "calls a.go"),
        ("c.go", "is loaded together with a.go"),
    ]


def test_inspect_fits_8_kib_and_names_the_command_for_the_rest(shop):
    callers = "".join(f"def caller_número_{n}(): levy(1)\n" for n in range(400))
    shop.write("many.py", f"from shop import levy\n{callers}")
    result = shop.ask("code", "inspect", TAX)
    assert len(json.dumps(result)) <= 8192
    [omitted] = result["omitted"]
    assert len(result["consumers"]) + omitted["number"] == 404
    assert shop.ask(*shlex.split(omitted["command"])[1:])["total"] >= 404


def test_context_holds_the_source_its_test_and_knowledge_within_any_budget(shop):
    shop.ask("remember", "Tax is rounded down", "--path", TAX, "--as-user")
    whole = shop.ask("code", "context", TAX)
    for expected in ("amount * rate()", "assert shop.levy(5) == 1", "def rate()", "rounded down"):
        assert expected in whole["text"]
    assert whole["omitted"] == []
    for budget in range(10, 250, 20):
        result = shop.ask("code", "context", TAX, "--budget", budget)
        assert result["tokens"] <= budget
        assert all(each["command"] in result["text"] for each in result["omitted"]) or result.code


def test_impact_gives_a_reason_for_each_item(shop):
    result = shop.ask("code", "impact", "shop/prices.py::rate")
    reasons = {item["target"]: (item["distance"], item["reason"]) for item in result["items"]}
    assert reasons[TAX] == (1, "calls shop/prices.py::rate")
    assert reasons["shop/cart.py::Cart.net"] == (2, f"calls {TAX}")
    assert reasons["app.py"] == (2, "imports shop/cart.py")
    assert "other.py" not in reasons


def test_risk_grows_with_use_and_is_unknown_where_the_graph_has_gaps(shop):
    def risk(path):
        return shop.ask("code", "impact", path)["risk"]

    assert (risk("other.py"), risk("app.py")) == ("LOW", "MEDIUM")
    for number in range(10):
        shop.write(f"user{number}.py", "from shop.prices import rate\n")
    assert risk("shop/prices.py") == "HIGH"
    shop.write("rates.csv", "")
    assert risk("rates.csv") == "UNKNOWN"
    shop.write("plugins.py", "__import__(name)\n")
    assert risk("other.py") == "UNKNOWN"


def test_the_graph_shows_cycles_of_imports_that_run_on_loading(project):
    repo = project(
        {
            "x/a.py": "import y.b",
            "y/b.py": "import y.c",
            "y/c.py": "import x.a",
            'q"t.py': "import late",
            "late.py": "def f():\n    import x.a, lazy",
            "lazy.py": "import late",
        }
    )
    assert repo.ask("code", "graph")["cycles"] == [["x/a.py", "y/b.py", "y/c.py"]]
    assert repo.ask("code", "graph", "--depth", 1)["cycles"] == [["x/", "y/"]]
    assert {n["path"] for n in repo.ask("code", "graph", "lazy.py")["items"]} == {
        "lazy.py",
        "late.py",
    }
    dot = repo.say("code", "graph", "--format", "dot")[1]
    assert '"x/a.py" -> "y/b.py" [color=red];' in dot and '"q\\"t.py" -> "late.py";' in dot
    assert '["q#34;t.py"]' in repo.say("code", "graph", "--format", "mermaid")[1]
    assert "2 of 6" in repo.say("code", "graph", "--limit", 2)[1]


def test_affected_without_a_target_takes_what_is_not_committed(shop):
    shop.git("add", "-A"), shop.git("commit", "-qm", "All")
    shop.write("other.py", "")
    assert shop.ask("code", "affected")["tests"] == ["tests/test_other.py"]


def test_rules(shop):
    assert shop.ask("code", "rules")["verdict"] == "SKIP"
    shop.configure(code={"layers": ["app.py", "shop/cart.py", "shop"]})
    assert shop.ask("code", "rules")["verdict"] == "PASS"
    shop.write("shop/low.py", "__import__(name)\n")
    assert shop.ask("code", "rules")["verdict"] == "UNVERIFIED"
    shop.write("shop/low.py", "\nimport app\n")
    assert shop.say("code", "rules") == (
        1,
        "shop/low.py:2 imports app.py: shop lies below app.py\nFAIL\n",
    )
    shop.write("agentix.toml", '[[code.forbid]]\nsource = "tests"\ntarget = "/other.py"\n')
    assert shop.ask("code", "rules")["items"][0]["source"] == "tests/test_other.py"
    shop.replace("agentix.toml", "/other.py", "othr")
    assert "matches no file" in shop.ask("code", "rules")["error"]


@pytest.mark.parametrize(
    "arguments",
    [
        "affected nope.py",
        "affected ..",
        "affected --since nope",
        "affected --since=--output=x",
        "affected app.py::nope",
        "inspect nope.py",
        "impact shop/prices.py::nope",
        "context shop",
        "graph nope",
        "map nope",
        "find ''",
    ],
)
def test_a_mistaken_target_is_an_error_and_not_an_empty_answer(shop, arguments):
    assert shop.ask("code", *shlex.split(arguments)).code == 2


def test_mcp_gives_what_the_command_line_does(shop):
    toolbox = Toolbox(str(shop.root))
    for action, target in {
        "find": "tax",
        "symbols": "app.py",
        "map": ".",
        "inspect": TAX,
        "context": TAX,
        "impact": TAX,
        "affected": TAX,
        "graph": ".",
        "rules": "",
    }.items():
        arguments = ["code", action, *filter(None, [target])]
        assert call(toolbox, "code", action=action, target=target) == shop.ask(*arguments)
        assert shop.say(*arguments)[0] == 0
    assert call(toolbox, "code", action="context", target="../x")["status"] == "REFUSED"
