import json

import pytest

from agentix.code.affected import affected
from agentix.code.graph import Graph
from agentix.code.index import CodeIndex


def graph_of(repo):
    with CodeIndex(repo.workspace) as index:
        return Graph(index)


def written(graph, path):
    """What each line of a file imports."""
    lines = {}
    for edge in graph.edges(path):
        lines.setdefault(edge.line, []).append(edge.target)
    return {line: " ".join(targets) for line, targets in lines.items() if line}


def gaps(graph):
    return [(gap.path, gap.line, gap.kind) for gap in graph.gaps]


def test_python(project):
    app = """from . import sibling
from ..top import thing
import shop.space.inner as inner
import json, requests
from shop import exported
import_module(f"shop.plugins.{name}")
from .missing import x
import_module(name)
import helper
"""
    empty = "sub/__init__ sub/sibling top space/inner plugins/a json".split()
    graph = graph_of(project({
        **{f"src/shop/{name}.py": "" for name in empty},
        "src/shop/__init__.py": "from .top import exported",
        "src/shop/sub/app.py": app,
        "tools/helper.py": "",
        "tests/conftest.py": "pytest_plugins = ['shop.top']",
        "tests/unit/test_a.py": "",
    }))  # fmt: skip
    assert written(graph, "src/shop/sub/app.py") == {
        1: "src/shop/sub/sibling.py",
        2: "src/shop/top.py",
        3: "src/shop/space/inner.py",
        5: "src/shop/__init__.py",
        6: "src/shop/plugins/a.py",
        9: "tools/helper.py",
    }
    assert [gap[1:] for gap in gaps(graph)] == [(7, "unresolved"), (8, "computed")]
    assert "src/shop/top.py" in graph.dependencies("tests/unit/test_a.py")


def test_a_python_project_sees_its_own_modules_before_a_neighbours(project):
    repo = project({
        **{f"{name}/pyproject.toml": "" for name in "ab"},
        **{f"{name}/src/util.py": "" for name in "ab"},
        "a/src/space/only.py": "",
        "b/tests/test_b.py": "import util\nimport space.only\nimport later",
    })  # fmt: skip
    assert written(graph_of(repo), "b/tests/test_b.py") == {
        1: "b/src/util.py",
        2: "a/src/space/only.py",
    }
    repo.write("a/src/later.py", "")
    assert written(graph_of(repo), "b/tests/test_b.py")[3] == "a/src/later.py"


def test_a_python_project_is_tested_in_its_folder_with_its_own_runner(project):
    repo = project(
        {"api/pytest.ini": "", "api/test_a.py": "", "web/manage.py": "", "web/a/tests.py": ""}
    )
    for tool in ("api/.venv/bin/pytest", "web/.venv/bin/python"):
        repo.write(tool, "").chmod(0o755)
    assert affected(repo.workspace, ["api/test_a.py", "web/a/tests.py"]).command == (
        "env -C api .venv/bin/pytest test_a.py"
        " && env -C web .venv/bin/python manage.py test a.tests"
    )


def test_an_example_with_its_own_settings_gets_its_own_command(project):
    repo = project({"test_a.py": "", "examples/b/pytest.ini": "", "examples/b/test_b.py": ""})
    root, example = affected(repo.workspace, ["test_a.py", "examples/b/test_b.py"]).commands
    assert (root[-1], example[:3], example[-1]) == (
        "test_a.py",
        ["env", "-C", "examples/b"],
        "test_b.py",
    )


def test_a_renamed_package_among_many_is_resolved_again(project):
    manifests = {f"p{n}/package.json": json.dumps({"name": f"p{n}"}) for n in range(70)}
    repo = project({**manifests, "p1/index.js": "", "app.js": "import 'new'"})
    assert graph_of(repo).imports["app.js"] == []
    repo.replace("p1/package.json", "p1", "new")
    assert graph_of(repo).imports["app.js"] == ["p1/index.js"]


def test_a_name_that_no_manifest_declares_may_be_an_alias(project):
    repo = project({
        "package.json": '{"devDependencies": {"vitest": "4", "@types/estree": "1"}}',
        "src/utils/sum.js": "",
        "alias.test.js": "import 'utils/sum.js'",
        "other.test.js": "import 'vitest/config'; import 'node:test'; import 'fs'; import 'estree'",
    })  # fmt: skip
    assert affected(repo.workspace, ["src/utils/sum.js"]).tests == ["alias.test.js"]
    repo.replace("package.json", "@types/estree", "utils")
    assert affected(repo.workspace, ["src/utils/sum.js"]).tests == ["other.test.js"]


@pytest.mark.parametrize(
    "settings",
    [
        {"jest.config.js": 'exports.moduleNameMapper = {"^ms$": "<rootDir>/src/shim"}'},
        {
            "vitest.config.js": "import {alias} from './aliases.js'",
            "aliases.js": "export const alias = [{find: 'ms', replacement: here('src/shim.js')}]",
        },
    ],
)
def test_an_alias_may_stand_in_for_a_package(project, settings):
    repo = project({
        **settings,
        "package.json": '{"dependencies": {"ms": "2"}}',
        "src/shim.js": "import './clock.js'",
        "src/clock.js": "",
        "src/other.js": "",
        "a.test.js": "import 'ms'",
    })  # fmt: skip
    assert affected(repo.workspace, ["src/clock.js"]).tests == ["a.test.js"]
    assert affected(repo.workspace, ["src/other.js"]).tests == []


def test_typescript(project):
    app = """import a from "./a.js";
import { b } from "./folder";
import type { C } from "@/c";
export * from "@shop/ui/button";
const { d } = require("@shop/ui");
await import("lib/e");
import "./style.css";
import f = require("#f");
import React from "react";
import gone from "@/gone";
require(name);
"""
    ui = {"name": "@shop/ui", "exports": {".": {"import": "./dist/main.js"}, "./*": "./src/*.tsx"}}
    web = {"imports": {"#f": "./src/f.cjs"}, "devDependencies": {"vitest": "1", "react": "1"}}
    empty = "a.ts folder/index.tsx c.ts style.css f.cjs".split()
    repo = project({
        **{f"web/src/{name}": "" for name in empty},
        "base.json": '{/* x */"compilerOptions": {"baseUrl": "web", "paths": {"@/*": ["src/*"],}}}',
        "web/tsconfig.json": '{"extends": "../base", // "x"\n}',
        "web/package.json": json.dumps(web),
        "web/lib/e.mts": "",
        "web/src/app.tsx": app,
        "web/src/app.test.ts": "import './app'",
        "ui/package.json": json.dumps(ui),
        "ui/src/main.ts": "",
        "ui/src/button.tsx": "",
    })  # fmt: skip
    graph = graph_of(repo)
    assert written(graph, "web/src/app.tsx") == {
        1: "web/src/a.ts",
        2: "web/src/folder/index.tsx",
        3: "web/src/c.ts",
        4: "ui/src/button.tsx",
        5: "ui/src/main.ts",
        6: "web/lib/e.mts",
        7: "web/src/style.css",
        8: "web/src/f.cjs",
    }
    assert [gap[1:] for gap in gaps(graph)] == [(10, "unresolved"), (11, "computed")]
    command = affected(repo.workspace, ["ui/src/main.ts"]).command
    assert command == "env -C web npx --no -- vitest run src/app.test.ts"
    repo.replace("base.json", "src/*", "other/*")
    assert 3 not in written(graph_of(repo), "web/src/app.tsx")


@pytest.mark.parametrize(
    ("settings", "command"),
    [
        (
            {"package.json": '{"scripts": {"test": "tsc -r x && mocha --require env/up test/"}}'},
            "npx --no -- mocha --require env/up a.test.js",
        ),
        ({"package.json": '{"jest": {"setupFiles": ["<rootDir>/env/up.js"]}}'}, ""),
        ({".mocharc.yml": "require: ./env/up\n"}, ""),
        ({"vitest.config.ts": "export default { test: { setupFiles: ['env/up.js'] } }"}, ""),
    ],
)
def test_what_a_runner_loads_first_affects_its_tests(project, settings, command):
    repo = project({**settings, "env/up.js": "require('../b')", "b.js": "", "a.test.js": ""})
    result = affected(repo.workspace, ["b.js"])
    assert (result.tests, result.widened) == (["a.test.js"], [])
    assert result.command == (command or "node --test a.test.js")


def test_go(project):
    repo = project({
        "api/go.mod": "module example.com/shop\nrequire example.com/shop/far v1.0.0\n",
        "api/main.go": 'package main\nimport (\n"fmt"\n"example.com/shop/cart"\n'
        '"example.com/shop/far"\n"example.com/shop/gone"\n)\n',
        "api/cart/a.go": "package cart\n",
        "api/cart/b.go": "package cart\n",
        "api/cart/a_test.go": "package cart\n",
    })  # fmt: skip
    graph = graph_of(repo)
    assert written(graph, "api/main.go") == {4: "api/cart/a.go api/cart/b.go"}
    assert gaps(graph) == [("api/main.go", 6, "unresolved")]
    assert affected(repo.workspace, ["api/cart/b.go"]).command == "go -C api test ./cart"


def test_rust(project):
    item = "use crate::tax::{self, of};\nuse super::Cart;\nuse std::fmt;\nmod gone;\n"
    repo = project({
        "shop/Cargo.toml": '[package]\nname = "my-shop"\n',
        "shop/src/lib.rs": 'mod cart;\nmod tax;\n#[path = "odd/x.rs"]\nmod y;\n',
        "shop/src/cart.rs": "pub mod item;\n#[cfg(test)]\nmod tests {\nuse super::*;\n}\n",
        "shop/src/cart/item.rs": item,
        "shop/src/tax/mod.rs": "",
        "shop/src/odd/x.rs": "",
        "app/Cargo.toml": '[package]\nname = "app"\n',
        "app/src/main.rs": "fn main() { my_shop::run() }",
        "app/tests/cli.rs": "use my_shop::cart::item::Item;",
    })  # fmt: skip
    graph = graph_of(repo)
    assert written(graph, "shop/src/lib.rs") == {
        1: "shop/src/cart.rs",
        2: "shop/src/tax/mod.rs",
        4: "shop/src/odd/x.rs",
    }
    assert written(graph, "shop/src/cart/item.rs") == {
        1: "shop/src/tax/mod.rs",
        2: "shop/src/cart.rs",
    }
    assert written(graph, "shop/src/cart.rs") == {1: "shop/src/cart/item.rs"}
    assert written(graph, "app/src/main.rs") == {1: "shop/src/lib.rs"}
    assert written(graph, "app/tests/cli.rs") == {1: "shop/src/cart/item.rs"}
    assert gaps(graph) == [("shop/src/cart/item.rs", 4, "unresolved")]
    assert graph.tests == {"shop/src/cart.rs", "app/tests/cli.rs"}
    assert "app/src/main.rs" in graph.imports["app/tests/cli.rs"]
    assert "shop/src/cart.rs\n" in repo.ask("code", "map")["text"]
    repo.write("app/src/main.rs", "")
    repo.write("app/Cargo.toml", '[dependencies]\nshop = { package = "my-shop" }\n')
    assert graph_of(repo).imports["app/src/main.rs"] == ["shop/src/lib.rs"]


def test_java(project):
    main, test = "src/main/java/com/shop", "src/test/java/com/shop/tax/TaxTest.java"
    app = """package com.shop;
import static com.shop.tax.Tax.Inner.of;
import com.shop.util.*;
import java.util.List;
import com.shop.tax.Gone;
class App { Object o = com.shop.far.Far.make(); }
"""
    repo = project({
        "pom.xml": "",
        f"{main}/App.java": app,
        f"{main}/tax/Tax.java": "package com.shop.tax;",
        f"{main}/util/A.java": "package com.shop.util;",
        f"{main}/far/Far.java": "package com.shop.far;",
        test: "package com.shop.tax;",
    })  # fmt: skip
    graph = graph_of(repo)
    assert written(graph, f"{main}/App.java") == {
        2: f"{main}/tax/Tax.java",
        3: f"{main}/util/A.java",
        6: f"{main}/far/Far.java",
    }
    assert gaps(graph) == [(f"{main}/App.java", 5, "unresolved")]
    assert graph.imports[f"{main}/tax/Tax.java"] == []
    assert "-Dtest=TaxTest" in affected(repo.workspace, [f"{main}/tax/Tax.java"]).commands[0]
