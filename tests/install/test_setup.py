import json
import stat

import pytest

SETTINGS = ".claude/settings.local.json"
THEIRS = {
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]},
    "env": {"KEY": "hunter2"},
}


def tree(repo):
    paths = (p for p in repo.root.rglob("*") if repo.state not in (p, *p.parents))
    return {path: path.is_file() and path.read_bytes() for path in paths}


@pytest.mark.parametrize(
    "original",
    [
        None,
        "",
        "{}",
        "{\n}\n",
        '{"hooks": {}}',
        json.dumps(THEIRS),
        "\ufeff" + json.dumps(THEIRS, indent="\t").replace("\n", "\r\n"),
    ],
)
def test_init_twice_then_uninstall_leaves_every_byte(make_repo, original):
    repo = make_repo().with_shop()
    if original is not None:
        repo.write(SETTINGS, original)
    before = tree(repo)
    assert repo.ask("init", "--host", "claude")["status"] == "OK"
    assert {change["outcome"] for change in repo.ask("init")["changes"]} == {"unchanged"}
    assert (repo.root / SETTINGS).read_text().count("client.py") == 7
    assert repo.git("status", "--porcelain") == ""
    assert stat.S_IMODE(repo.state.stat().st_mode) == 0o700
    assert b"hunter2" not in repo.state_bytes()
    assert repo.ask("uninstall")["status"] == "OK"
    assert tree(repo) == before
    assert repo.ask("status")["status"] == "OK"


def test_uninstall_keeps_what_was_added_since(repo):
    settings = json.loads((repo.root / SETTINGS).read_text())
    settings["hooks"]["Stop"] += THEIRS["hooks"]["Stop"]
    repo.write(SETTINGS, json.dumps({**settings, "env": THEIRS["env"]}))
    repo.ask("uninstall")
    assert json.loads((repo.root / SETTINGS).read_text()) == THEIRS


@pytest.mark.parametrize("broken", ['{"hooks": ', "[]", '{"hooks": []}', '{"hooks": {"Stop": 3}}'])
def test_a_file_that_cannot_be_understood_is_reported_and_left_alone(make_repo, broken):
    repo = make_repo()
    file = repo.write(SETTINGS, broken)
    code, output = repo.say("init", "--host", "claude")
    assert code == 1
    assert f"skipped   {SETTINGS}" in output
    assert file.read_text() == broken


def test_a_dry_run_changes_nothing(make_repo):
    repo = make_repo()
    before = tree(repo)
    assert "created" in repo.say("init", "--dry-run")[1]
    assert tree(repo) == before
    assert not repo.state.exists()
