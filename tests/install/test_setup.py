import json
import os
import shutil
import stat
import subprocess
import sys
import tomllib

import pytest

from agentix.hosts import NAMES
from tests.hosts.support import installed, send, stored
from tests.install.support import init, tree
from tests.support import AGENTIX

SETTINGS = ".claude/settings.local.json"
THEIRS = {
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]},
    "env": {"KEY": "hunter2"},
}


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
    repo.configure()
    before = tree(repo)
    assert init(repo, "claude")["status"] == "OK"
    assert {change["outcome"] for change in init(repo)["changes"]} == {"unchanged"}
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
    repo.configure()
    file = repo.write(SETTINGS, broken)
    code, output = repo.say("init", "--host", "claude", "--no-model")
    assert code == 1
    assert f"skipped   {SETTINGS}" in output
    assert repo.ask("uninstall")["status"] == "OK"
    assert file.read_text() == broken


def test_a_dry_run_changes_nothing(make_repo, scratch_home):
    repo = make_repo()
    before = tree(repo)
    assert "create  " in repo.say("init", "--dry-run", "--global", "--instructions", "AGENTS.md")[1]
    assert tree(repo) == before
    assert not repo.state.exists()
    assert list(scratch_home.iterdir()) == []


OTHERS = {
    SETTINGS: json.dumps(THEIRS),
    ".mcp.json": '{"mcpServers": {"notes": {"command": "notes"}}}',
    ".codex/hooks.json": json.dumps({"hooks": THEIRS["hooks"]}, indent=4),
    ".codex/config.toml": '# Mine.\nmodel = "x"  # why\n\n[mcp_servers.notes]\ncommand = "notes"',
    ".gemini/settings.json": '{\n  // Mine.\n  "ui": {"theme": "a//b"} // why\n}\n',
    "opencode.json": '{\n  /* Mine. */\n  "mcp": {"notes": {"command": ["notes"]},},\n}',
    ".cursor/hooks.json": '{"version": 1, "hooks": {"stop": [{"command": "say done"}]}}',
    ".cursor/mcp.json": '{"mcpServers": {}}',
    "AGENTS.md": "# Ours\r\nNo final newline",
}


def with_others(repo):
    for path, text in OTHERS.items():
        repo.write(path, text)
    return repo


def states(repo):
    return {part["name"]: part["state"] for part in repo.ask("doctor")["items"]}


@pytest.mark.parametrize("existing", ["none", "untracked", "tracked"])
def test_six_hosts_are_installed_once_and_taken_out_byte_for_byte(make_repo, existing):
    repo = make_repo().with_shop()
    repo.configure()
    if existing != "none":
        with_others(repo)
    if existing == "tracked":
        repo.commit()
    before = tree(repo)

    assert init(repo, *NAMES, options=["--instructions", "AGENTS.md"])["status"] == "OK"
    again = init(repo, options=["--instructions", "AGENTS.md"])
    assert {change["outcome"] for change in again["changes"]} == {"unchanged"}
    assert {state for name, state in states(repo).items() if "hook" in name} == {"ok"}
    assert (repo.root / "AGENTS.md").read_text().count("agentix begin") == 1
    offered = repo.git("ls-files", "--cached", "--others", "--exclude-standard").split()
    assert [path for path in offered if sys.prefix in (repo.root / path).read_text()] == []

    assert repo.ask("uninstall")["status"] == "OK"
    assert tree(repo) == before


def test_files_changed_since_keep_their_comments_and_lose_only_our_entries(make_repo):
    repo = with_others(make_repo())
    init(repo, *NAMES)
    config = ".codex/config.toml"
    later = "\n# About the next.\n[features]\nx = true\n"
    for path in OTHERS:
        text = (repo.root / path).read_bytes().decode()
        repo.write(path, text + (later if path == config else "\n"))
    repo.ask("uninstall")

    for path, original in OTHERS.items():
        expected = original + (later if path == config else "")
        if path != ".cursor/mcp.json":  # Its empty table goes with our entry.
            assert "".join((repo.root / path).read_text().split()) == "".join(expected.split())
    assert tomllib.loads((repo.root / config).read_text())["features"] == {"x": True}


def test_what_the_user_adds_to_our_server_or_writes_in_its_name_stays(make_repo):
    repo = make_repo()
    own = repo.write(".cursor/mcp.json", '{"mcpServers": {"agentix": {"command": "uvx"}}}')
    init(repo, "claude", "cursor")
    repo.replace(".mcp.json", '"command"', '"env": {"A": "b"}, "command"')
    init(repo)
    assert '"env"' in (repo.root / ".mcp.json").read_text()
    repo.ask("uninstall")
    assert json.loads(own.read_text()) == {"mcpServers": {"agentix": {"command": "uvx"}}}


def test_committed_entries_work_in_a_clone_and_outlive_its_uninstall(make_repo):
    first = with_others(make_repo())
    first.commit()
    assert "Review and commit .gemini" in " ".join(init(first, "gemini")["next_steps"])
    first.commit()
    clone = make_repo("clone")
    clone.git("pull", "-q", str(first.root))
    prompt = {"session_id": "s", "hook_event_name": "BeforeAgent", "prompt": "Go."}
    assert send(clone, "gemini", prompt) is None
    assert not clone.state.exists()

    init(clone, "gemini")
    send(clone, "gemini", prompt)
    assert [each.text for each in stored(clone)] == ["Go."]
    clone.ask("uninstall")
    assert clone.git("status", "--porcelain") == ""


def test_hosts_are_found_on_the_path_and_in_the_project(make_repo, tmp_path, monkeypatch):
    (programs := tmp_path / "bin").mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(programs))
    repo = make_repo()
    assert repo.ask("init", "--dry-run")["hosts"] == ["claude"]
    (programs / "codex").touch(0o755)
    repo.write("GEMINI.md", "")
    result = init(repo)
    assert result["hosts"] == ["codex", "gemini"]
    assert "/hooks" in result["next_steps"][0]
    assert not (repo.root / "AGENTS.md").exists()


def test_the_server_is_registered_once_for_every_project(make_repo, scratch_home):
    own = scratch_home / ".claude.json"
    own.write_text('{"userID": "u"}')
    repo = make_repo()
    hosts = [f"--host={name}" for name in NAMES]
    assert len(repo.ask("init", "--global", *hosts, cwd=scratch_home)["changes"]) == 6
    assert json.loads(own.read_text())["mcpServers"]["agentix"]["args"][-1] == "mcp"

    init(repo, *NAMES)
    assert not (repo.root / ".mcp.json").exists()
    assert {state for name, state in states(repo).items() if name.startswith("mcp")} == {"ok"}

    assert repo.ask("uninstall", "--global")["status"] == "OK"
    assert own.read_text() == '{"userID": "u"}'
    assert {path.name for path in scratch_home.iterdir()} == {".claude.json", ".local"}
    assert states(repo)["mcp claude"] == "broken"


def test_hooks_go_on_when_a_reinstall_has_moved_the_package(make_repo):
    repo = make_repo().with_shop().init("claude", "codex")
    for path in (SETTINGS, ".codex/hooks.json", ".git/hooks/pre-commit"):
        repo.replace(path, "/agentix/hooks/", "/python3.9/agentix/hooks/")
    prompt = repo.agent().payload("UserPromptSubmit", prompt="Hello.")
    assert repo.hook(prompt).returncode == 0
    assert [each.text for each in stored(repo)] == ["Hello."]
    [problem] = repo.ask("status")["trouble"]
    assert "Run `agentix update`" in problem
    assert states(repo)["git hooks"] == "broken"

    assert "trust the hooks with /hooks" in repo.say("update")[1]
    assert "broken" not in states(repo).values()


def test_doctor_says_when_no_hook_is_installed(repo):
    repo.ask("uninstall")
    assert states(repo)["hooks"] == "off"


def test_doctor_does_not_call_a_file_that_it_skipped_fixed(repo):
    repo.write(SETTINGS, "{")
    result = repo.ask("doctor", "--fix")
    assert not any(SETTINGS in each for each in result["fixed"])
    assert f"{SETTINGS} was skipped" in result["next_steps"][0]


def test_a_worktree_that_was_moved_is_left_as_it_was_found(repo):
    repo.git("worktree", "add", "-q", "../other")
    repo.git("worktree", "move", "../other", "../moved")
    moved = repo.root.parent / "moved"
    assert (moved / SETTINGS).exists()
    repo.ask("uninstall")
    assert {path.name for path in moved.iterdir()} == {".git", "cart.py", "test_cart.py"}


def test_a_home_that_is_a_repository_is_not_taken_for_the_project(make_repo, monkeypatch):
    dotfiles = make_repo("home")
    monkeypatch.setenv("HOME", str(dotfiles.root))
    dotfiles.write("shop/cart.py", "")
    before = tree(dotfiles)
    assert "git init" in dotfiles.ask("init", "--host=codex", "--no-model", cwd="shop")["error"]
    assert tree(dotfiles) == before


def test_purge_deletes_the_memory(repo):
    assert repo.ask("uninstall", "--purge")["purged"]
    assert not repo.state.exists()
    assert repo.ask("status")["status"] == "NO_STORE"


def test_the_project_and_the_environment_may_have_awkward_names(make_repo, tmp_path):
    folder = "Jane Doe/José (x)/it's $HOME"
    repo = make_repo(f"{folder}/shop").with_shop()
    repo.configure()
    (environment := tmp_path / folder / "env").symlink_to(sys.prefix)
    python = environment / os.path.relpath(sys.executable, sys.prefix)
    arguments = ["init", "--no-model", *(f"--host={name}" for name in NAMES)]
    subprocess.run([python, *AGENTIX[1:], *arguments], cwd=repo.root, check=True)

    for name in NAMES:
        assert "José (x)" in installed(repo, name)
        assert send(repo, name, {"agentix_probe": name}) == {"agentix_probe": name}
    repo.agent().prompt("Hello.")
    assert [each.text for each in stored(repo)] == ["Hello."]
    config = tomllib.loads((repo.root / ".codex/config.toml").read_text())
    assert config["mcp_servers"]["agentix"]["command"] == str(python)
    assert (repo.worktree("other").root / SETTINGS).exists()

    environment.unlink()
    assert repo.hook({}).returncode == 0
    assert "which is gone" in " ".join(repo.ask("status")["trouble"])
    assert repo.ask("doctor", "--fix")["status"] == "OK"
    assert [p for p, data in tree(repo).items() if data and b"$HOME/env" in data] == []


@pytest.mark.parametrize("committed", [True, False])
def test_only_the_users_own_link_is_followed_out_of_the_project(make_repo, tmp_path, committed):
    repo = make_repo()
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (repo.root / ".codex").symlink_to(elsewhere)
    if committed:
        repo.commit()
    assert init(repo, "codex")["status"] == ("DEGRADED" if committed else "OK")
    assert (elsewhere / "hooks.json").exists() != committed
    repo.ask("uninstall")
    assert list(elsewhere.iterdir()) == []
