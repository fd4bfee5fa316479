import os
import shlex
import subprocess
import sys

import pytest

from agentix.code.affected import affected, dependencies
from agentix.code.recording import record
from tests.support import PYTEST

CORE = """import functools

LIMIT = 3


def add(a, b):
    return a + b


def double(a):
    return a * 2


def _table():
    return {"a": 1}


TABLE = _table()


def _slow():
    return 7


@functools.lru_cache(maxsize=None)
def cached():
    return _slow()


class Box:
    @property
    def size(self):
        return LIMIT
"""
ADD, DOUBLE, OTHER = "tests/test_add.py", "tests/test_double.py", "tests/test_other.py"


@pytest.fixture
def lib(make_repo):
    repo = make_repo("lib")
    repo.write(".gitignore", "__pycache__\n")
    repo.write("pyproject.toml", '[tool.pytest.ini_options]\npythonpath = ["src"]\n')
    repo.write("src/lib/__init__.py", "from .core import add, double, cached, Box\n")
    repo.write("src/lib/core.py", CORE)
    repo.write("src/other.py", "def one():\n    return 1\n")
    repo.write(
        ADD,
        "import lib\ndef test_add(): assert lib.add(1, 2) == 3\ndef test_c(): assert "
        "lib.cached()\n",
    )
    repo.write(
        DOUBLE, "import lib\ndef test_d(): assert lib.double(lib.Box().size) < lib.cached()\n"
    )
    repo.write(OTHER, "import other\ndef test_one(): assert other.one() == 1\n")
    repo.commit()
    return repo.init()


def recorded(repo, *options, meanwhile=lambda: None):
    with record(repo.workspace) as recording:
        env = {**os.environ, **recording.environment, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        command = [*shlex.split(PYTEST), *recording.arguments, *options]
        done = subprocess.run(command, cwd=repo.root, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        meanwhile()
        return recording.save()


def selected(repo, *targets, **options):
    return affected(repo.workspace, targets, **options).tests


def test_without_a_recording_the_import_closure_is_selected(lib, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    result = affected(lib.workspace, ["src/lib/core.py::add"])
    assert (result.tests, result.command) == ([ADD, DOUBLE], f"python -m pytest {ADD} {DOUBLE}")
    assert selected(lib, OTHER) == [OTHER]
    assert selected(lib, "src") == [ADD, DOUBLE, OTHER]
    assert dependencies(lib.workspace, [OTHER]) == {OTHER: {"src/other.py"}}


def test_a_conftest_reaches_the_tests_below_it(lib):
    lib.write("tests/conftest.py", "import other\n")
    assert selected(lib, "src/other.py") == [ADD, DOUBLE, OTHER]


def test_a_deleted_module_selects_the_tests_that_imported_it(lib):
    lib.git("mv", "src/other.py", "src/another.py")
    assert selected(lib, since="HEAD") == [OTHER]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("import lib.missing", "lib.missing"),
        ("__import__(input())", "at run time"),
        ("def broken(:", "could not be parsed"),
        ("import subprocess", "other processes"),
        ("from django.test import Client", "loads code by name"),
    ],
)
def test_what_cannot_be_traced_widens_with_its_reason(lib, line, reason):
    lib.write("tests/test_odd.py", f"{line}\n")
    result = affected(lib.workspace, ["src/other.py"])
    assert result.tests == ["tests/test_odd.py", OTHER]
    assert reason in result.widened[0]


def test_configuration_and_data_select_everything_and_documents_nothing(lib):
    for path in ("pyproject.toml", "src/lib/rates.csv", "tests/expected.md"):
        lib.write(path, "")
        result = affected(lib.workspace, [path])
        assert (result.everything, result.total) == (True, 3)
        assert path in result.widened[0]
    lib.write("README.md", "Hello")
    assert selected(lib, "README.md") == []


@pytest.mark.parametrize("options", [(), ("-p", "xdist", "-n", "2"), ("-p", "tracer")])
def test_a_recording_narrows_to_the_files_that_ran_the_function(lib, options):
    lib.write("tracer.py", "import sys\nsys.settrace(lambda *_: None)  # As coverage does.\n")
    lib.commit()
    assert recorded(lib, *options).tests == 3
    assert selected(lib, "src/lib/core.py::add") == [ADD]
    assert selected(lib, "src/lib/core.py::Box.size") == [DOUBLE]
    # Each of these ran once, and both files depend on its result.
    assert selected(lib, "src/lib/core.py::_table") == [ADD, DOUBLE]
    assert selected(lib, "src/lib/core.py::_slow") == [ADD, DOUBLE]
    lib.replace("src/lib/core.py", "a * 2", "a * 3")
    assert selected(lib, since="HEAD") == selected(lib, "src/lib/core.py") == [DOUBLE]
    lib.replace("src/lib/core.py", "LIMIT = 3", "LIMIT = 4")
    result = affected(lib.workspace, since="HEAD")
    assert result.tests == [ADD, DOUBLE]
    assert "outside the bodies" in result.widened[0]


@pytest.mark.parametrize(
    "by_hand",
    [
        "if 1 not in KEPT: KEPT[1] = _slow()\n    return KEPT[1]",
        "global KEPT\n    KEPT = KEPT or _slow()\n    return KEPT",
    ],
)
def test_what_is_cached_by_hand_counts_for_every_test(lib, by_hand):
    lib.replace("src/lib/core.py", "@functools.lru_cache(maxsize=None)", "KEPT = {}")
    lib.replace("src/lib/core.py", "return _slow()", by_hand)
    recorded(lib)
    assert selected(lib, "src/lib/core.py::_slow") == [ADD, DOUBLE]
    assert selected(lib, "src/lib/core.py::add") == [ADD]


@pytest.mark.parametrize(
    ("test", "changed"),
    [
        ("import './App.vue'", "lib/a.js"),
        ("import.meta.glob('./lib/**/*.js')", "lib/a.js"),
        ("require.context('./lib', true)", "lib/a.js"),
        ("jest.mock('fs')", "__mocks__/fs.js"),
    ],
)
def test_javascript_that_is_loaded_without_a_plain_import(project, test, changed):
    repo = project({"a.test.js": test, "App.vue": "", changed: ""})
    assert selected(repo, changed) == ["a.test.js"]


def test_a_change_to_a_file_that_cannot_be_indexed_selects_everything(lib):
    lib.write("tests/odd\udcff.py", "")
    assert affected(lib.workspace, since="HEAD").everything


def test_nesting_past_the_stack_costs_only_its_own_file(lib):
    lib.write("deep.rs", f"use {'a::{' * 1500}b{'}' * 1500};")
    lib.write("package.json", "[" * 100_000), lib.write("a.js", "import 'b'")
    assert selected(lib, "src/other.py") == [OTHER]


def test_a_test_whose_path_may_have_changed_is_not_spared(lib):
    recorded(lib)
    lib.replace("src/lib/core.py", "a * 2", "add(a, a)")
    lib.write("tests/test_new.py", "import lib\n")
    lib.commit()
    result = affected(lib.workspace, ["src/lib/core.py::add"])
    assert result.tests == [ADD, DOUBLE, "tests/test_new.py"]
    assert result.widened == [
        f"the recording of {DOUBLE} is stale",
        "tests/test_new.py has no recording",
    ]


def test_a_change_that_redaction_hides_still_counts(lib):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    lib.replace("src/lib/core.py", "return a + b", f"return a + b or '{token}'")
    lib.git("commit", "-qam", "Change", "--no-verify")
    recorded(lib)
    lib.replace("src/lib/core.py", "a1B2", "z9Y8")
    lib.replace("src/lib/core.py", "a * 2", "a * 3")
    assert selected(lib, since="HEAD") == [ADD, DOUBLE]


def test_only_whole_files_on_unchanged_code_are_recorded(lib):
    assert recorded(lib, "-k", "not test_c").tests == 2
    assert recorded(lib, f"{ADD}::test_add").tests == 0
    result = recorded(lib, meanwhile=lambda: lib.write("src/other.py", "one = int"))
    assert result == (0, "source files changed during the run")


def test_a_recording_finds_what_imports_do_not_show(lib):
    lib.write("README.md", "Hello")
    lib.write("tests/test_docs.py", "def test_it(): assert open('README.md').read()\n")
    lib.write("tests/test_shell.py", "import os\ndef test_it(): assert not os.system('true')\n")
    recorded(lib)
    assert selected(lib, "README.md") == ["tests/test_docs.py"]
    assert selected(lib, "src/other.py::one") == [OTHER, "tests/test_shell.py"]
