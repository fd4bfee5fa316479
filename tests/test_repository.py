"""The folders without Python stay true."""

import configparser
import plistlib
import shlex
import tomllib

import pytest

from agentix.settings.schema import Settings
from tests.generate import GENERATED
from tests.support import ROOT


@pytest.mark.parametrize("path", GENERATED)
def test_generated_files_are_current(path):
    assert (ROOT / path).read_text() == GENERATED[path](), "run `make generate`"


def test_the_example_config_loads_and_equals_the_defaults():
    example = tomllib.loads((ROOT / "config/agentix.toml").read_text())
    assert Settings.model_validate(example) == Settings()


def service_commands():
    unit = configparser.ConfigParser(interpolation=None)
    unit.read(ROOT / "workers/agentix@.service")
    yield shlex.split(unit["Service"]["ExecStart"])
    yield plistlib.loads((ROOT / "workers/agentix.worker.plist").read_bytes())["ProgramArguments"]
    yield shlex.split((ROOT / "workers/Procfile").read_text().partition(":")[2])


@pytest.mark.parametrize("command", list(service_commands()))
def test_service_files_name_a_real_command(command, repo):
    assert command[0].endswith("agentix")
    code, output = repo.say(*command[1:], "--help")
    assert code == 0
    assert "in the foreground" in output


def test_the_operators_queries_run_and_find_a_dead_job(repo):
    repo.store.run(
        "INSERT INTO job (kind, payload, run_at, created_at) VALUES ('observe', '[9]', 0, 1)"
    )
    repo.drain()
    rows = repo.store.rows((ROOT / "queue/queries.sql").read_text())
    assert any("activity 9 is not in the store" in str(row) for row in rows)
