"""Repositories with several packages, and environments that hold another copy of the code."""

import json
import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest

from agentix.checks.commands import Sort
from agentix.gates.detection import detected
from tests.gates.conftest import QuickAgent, ran, states, verdict
from tests.support import require

PYTEST_SETTINGS = "[tool.pytest.ini_options]\n"
NODE_TEST = '{"scripts": {"test": "node --test"}}'
WORKSPACE = '{"workspaces": ["web"], "scripts": {"test": "npm test -ws"}}'


def python_package(repo, folder, name="price", source=""):
    repo.write(f"{folder}pyproject.toml", PYTEST_SETTINGS)
    repo.write(f"{folder}{source}{name}/__init__.py", "def total():\n    return 3\n")
    body = f"from {name} import total\n\ndef test_it():\n    assert total() == 3\n"
    repo.write(f"{folder}tests/test_{name}.py", body)


def node_package(repo, folder, imported="./n.js"):
    repo.write(f"{folder}package.json", NODE_TEST)
    repo.write(f"{folder}n.js", "exports.n = 1\n")
    body = f"() => require('node:assert').ok(require('{imported}').n)"
    repo.write(f"{folder}n.test.js", f"const test = require('node:test')\ntest('n', {body})\n")


@pytest.mark.parametrize(
    ("tree", "commands"),
    [
        ({"api/pyproject.toml": "", "api/test_a.py": ""}, ["cd api && python -m pytest"]),
        ({"setup.py": "", "api/pyproject.toml": "", "api/test_a.py": ""}, ["python -m pytest"]),
        (
            {"setup.py": "", "test_a.py": "", "my api/pytest.ini": "", "my api/test_a.py": ""},
            ["python -m pytest '--ignore=my api'", "cd 'my api' && python -m pytest"],
        ),
        ({"site/manage.py": "", "site/shop/tests.py": ""}, ["cd site && python manage.py test"]),
        ({"examples/a/pytest.ini": "", "examples/a/test_a.py": ""}, ["python -m pytest"]),
        (
            {"tox.ini": "[pytest]\ntestpaths = tests", "a/setup.py": "", "a/test_a.py": ""},
            ["cd a && python -m pytest"],
        ),
        (
            {"package.json": WORKSPACE, "site/package.json": NODE_TEST, "site/a.test.js": ""},
            ["npm run test", "cd site && npm run test"],
        ),
        (
            {
                "package.json": NODE_TEST,
                "pnpm-workspace.yaml": "packages:\n  - 'p/*' # all\n  - '!p/b'\nother:\n  - p/b\n",
                **{f"p/{name}/package.json": NODE_TEST for name in "ab"},
                **{f"p/{name}/a.test.js": "" for name in "ab"},
            },
            ["npm run test", "cd p/b && npm run test"],
        ),
        ({"web/package.json": NODE_TEST}, []),
        (
            {"yarn.lock": "", "web/package.json": NODE_TEST, "web/a.test.js": ""},
            ["cd web && yarn run test"],
        ),
        (
            {"package.json": WORKSPACE, "web/package.json": NODE_TEST, "web/a.test.js": ""},
            ["npm run test"],
        ),
        (
            {"go.mod": "", "sdk/go.mod": "", "sdk/a_test.go": ""},
            ["go test -v ./...", "cd sdk && go test -v ./..."],
        ),
        (
            {"Cargo.toml": "[workspace]", "a/Cargo.toml": "", "a/src/lib.rs": ""},
            ["cargo test --workspace --no-fail-fast"],
        ),
        (
            {"a/pom.xml": "<module>", "a/b/pom.xml": "", "a/b/src/test/ATest.java": ""},
            ["cd a && mvn -B test"],
        ),
    ],
)
def test_where_tests_are_run(make_repo, tree, commands):
    repo = make_repo()
    for path, text in tree.items():
        repo.write(path, text)
    assert [line for sort, line in detected(str(repo.root)) if sort is Sort.TEST] == commands


def test_a_failure_in_any_package_fails_and_is_placed_from_the_root(make_repo):
    require(shutil.which("npm"), "npm is not installed")
    repo = make_repo().init()
    python_package(repo, "")
    python_package(repo, "services/api/")
    node_package(repo, "web/")
    repo.commit()
    assert verdict(repo, "verify") == "PASS"
    repo.write("web/n.js", "exports.n = 0\n")
    repo.replace("services/api/price/__init__.py", "3", "4")
    findings = states(repo.ask("verify"))["tests"]["findings"]
    assert [each["path"] for each in findings] == [
        "services/api/tests/test_price.py",
        "web/n.test.js",
    ]


def test_a_packages_run_is_narrowed_and_keeps_what_failed(make_repo):
    repo = make_repo().init()
    for name in ("price", "tax", "fee"):
        python_package(repo, "api/", name)
    repo.replace("api/fee/__init__.py", "3", "4")
    repo.commit()
    assert verdict(repo, "verify") == "FAIL"
    repo.replace("api/tax/__init__.py", "3", "1 + 2")
    result = repo.ask("verify")
    assert result["verdict"] == "FAIL"
    [check] = result["checks"]
    assert check["command"] == "cd api && python -m pytest tests/test_fee.py tests/test_tax.py"
    assert repo.ask("contracts", "show", "api/tests/test_tax.py::test_it")["passes"] == 2


def test_an_agents_run_vouches_only_for_its_own_package(make_repo):
    repo = make_repo().init()
    python_package(repo, "a/")
    python_package(repo, "b/")
    repo.commit()
    agent = QuickAgent(repo)
    ran(agent, "cd a && pytest", "1 passed in 0.01s")
    assert verdict(repo) == "UNVERIFIED"
    ran(agent, "cd b && pytest -k x && cd ../a && pytest", "1 passed in 0.01s\n1 passed in 0.01s")
    assert verdict(repo) == "UNVERIFIED"
    ran(agent, "env -C b pytest", "1 passed in 0.01s")
    assert verdict(repo) == "PASS"


@pytest.mark.parametrize("command", ["make -C a test", "make -C a test && make -C b test"])
def test_a_run_at_the_root_is_not_the_check_of_a_folder(shop, command):
    shop.configure(checks={"test": command})
    ran(QuickAgent(shop), "make test")
    assert verdict(shop) == "UNVERIFIED"


def test_a_worktree_inside_the_checkout_is_no_change_to_it(shop):
    ran(QuickAgent(shop))
    shop.git("worktree", "add", "-q", ".claude/worktrees/other")
    assert verdict(shop) == "PASS"
    assert shop.ask("code", "affected")["tests"] == []


@pytest.fixture
def packages(tmp_path, monkeypatch):
    """The site-packages of an active environment that can run pytest."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    monkeypatch.setenv("PATH", f"{tmp_path}/env/bin{os.pathsep}{os.environ['PATH']}")
    [folder] = tmp_path.glob("env/lib/python*/site-packages")
    (folder / "ours.pth").write_text(site.getsitepackages()[0])
    return folder


def install(packages, repo, *, editable):
    if not editable:
        return shutil.copytree(repo.root / "src/price", packages / "price")
    (packages / "price.pth").write_text(str(repo.root / "src"))
    (packages / "price-1.dist-info").mkdir()
    origin = {"url": repo.root.as_uri(), "dir_info": {"editable": True}}
    return (packages / "price-1.dist-info/direct_url.json").write_text(json.dumps(origin))


@pytest.mark.parametrize("editable", [True, False])
def test_an_installed_copy_cannot_pass_for_the_worktree(make_repo, packages, editable):
    main = make_repo().init()
    python_package(main, "", source="src/")
    main.commit()
    install(packages, main, editable=editable)
    other = main.worktree("other")
    other.configure(checks={"test": "python -m pytest"})
    agent = QuickAgent(other)
    ran(agent, "python -m pytest", "1 passed in 0.01s")
    assert verdict(other) == "PASS"  # The copy is the same code.

    other.replace("src/price/__init__.py", "3", "4")
    ran(agent, "python -m pytest", "1 passed in 0.01s")
    result = other.ask("gate", "tests")
    assert (result["verdict"], "another copy" in result["reason"]) == ("UNVERIFIED", True)
    assert verdict(other, "verify") == "FAIL"
    other.close()


def test_an_editable_install_of_this_worktree_is_no_other_copy(make_repo, packages):
    repo = make_repo().init()
    python_package(repo, "", source="src/")
    repo.configure(checks={"test": "python -m pytest"})
    install(packages, repo, editable=True)
    ran(QuickAgent(repo), "python -m pytest", "1 passed in 0.01s")
    assert verdict(repo) == "PASS"


def test_a_worktree_that_borrows_the_main_checkouts_node_modules(make_repo):
    require(shutil.which("npm"), "npm is not installed")
    main = make_repo().init()
    node_package(main, "", imported="core")
    main.write("libs/core/package.json", '{"name": "core"}')
    main.write("libs/core/index.js", "exports.n = 1\n")
    main.write(".gitignore", "node_modules\n")
    main.commit()
    other = main.worktree("other")
    for repo in (main, other):
        Path(repo.root, "node_modules").mkdir()
        Path(repo.root, "node_modules/core").symlink_to(main.root / "libs/core")
    assert verdict(main, "verify") == "PASS"
    other.write("libs/core/index.js", "exports.n = 0\n")
    result = other.ask("verify")
    assert (result["verdict"], "another copy" in result["reason"]) == ("UNVERIFIED", True)
    other.close()
