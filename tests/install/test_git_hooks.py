"""Our git hooks beside the user's, under real git."""

import shutil
import subprocess
import sys

import pytest

from agentix.hooks.git import runner
from agentix.install import command, githooks
from tests.hosts.support import stored
from tests.install.support import init, tree
from tests.support import ROOT

SETTINGS = ".claude/settings.local.json"
HOOK = ".git/hooks/post-checkout"


def script(repo, path, text, mode=0o755):
    repo.write(path, text).chmod(mode)


def commit(repo):
    identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    words = ["git", *identity, "commit", "-q", "--allow-empty", "-m", "Change"]
    return subprocess.run(words, cwd=repo.root, capture_output=True, text=True)


@pytest.fixture
def gate(make_repo, tmp_path, monkeypatch):
    """A repository whose pre-commit hook runs the given body, in a copy of agentix."""
    package = tmp_path / "copy" / "agentix"
    shutil.copytree(ROOT / "agentix", package)
    monkeypatch.setattr(command, "_PACKAGE", str(package))
    monkeypatch.setattr(runner, "__file__", str(package / "hooks/git/runner.py"))
    monkeypatch.setattr(runner, "names", lambda: ["pre-commit"])

    def make(body):
        source = f"def run(workspace, arguments):\n    {body}\n"
        (package / "hooks/git/pre_commit.py").write_text(source)
        repo = make_repo().with_shop()
        script(repo, ".git/hooks/pre-commit", "#!/bin/sh -e\nexec touch theirs\n")
        return repo.init()

    return make


def test_a_refusal_stops_the_commit_until_agentix_is_off(gate):
    repo = gate("return 1")
    assert commit(repo).returncode == 1
    repo.ask("off")
    assert commit(repo).returncode == 0


@pytest.mark.parametrize("body", ["raise KeyError", "import os; os._exit(1)", "def (", "missing"])
def test_a_crash_or_a_missing_agentix_costs_one_line(gate, tmp_path, body):
    repo = gate(body)
    if body == "missing":
        shutil.rmtree(tmp_path / "copy")
    done = commit(repo)
    assert done.returncode == 0
    [line] = done.stderr.splitlines()
    assert line.startswith("agentix: pre-commit was skipped")
    assert (repo.root / "theirs").exists()


@pytest.mark.parametrize("kind", ["shell", "python", "link", "disabled"])
def test_the_users_hook_runs_as_before_and_is_given_back(make_repo, kind):
    repo = make_repo().with_shop()
    repo.configure()
    shell = '#!/usr/bin/env bash\nexec echo "$3" >ran\n'
    python = f"#!{sys.executable}\nimport sys\nprint(sys.argv[3], file=open('ran', 'w'))\n"
    if kind == "link":
        script(repo, "tracked.sh", shell)
        (repo.root / HOOK).symlink_to("../../tracked.sh")
    else:
        script(
            repo,
            HOOK,
            python if kind == "python" else shell,
            0o644 if kind == "disabled" else 0o755,
        )
    before, mode = tree(repo), (repo.root / HOOK).lstat().st_mode
    init(repo, "claude")
    assert {change["outcome"] for change in init(repo)["changes"]} == {"unchanged"}
    assert (repo.root / HOOK).read_text().count("added by agentix") == 1
    if kind == "link":
        assert (repo.root / "tracked.sh").read_text() == shell
    repo.ask("uninstall")
    assert (tree(repo), (repo.root / HOOK).lstat().st_mode) == (before, mode)

    init(repo, "claude")
    other = repo.worktree("other")
    assert (other.root / SETTINGS).exists()
    assert [path.read_text() for path in other.root.glob("ran")] == ["1\n"] * (kind != "disabled")


def test_a_hook_that_pre_commit_has_moved_is_not_installed_twice(repo):
    (repo.root / HOOK).rename(repo.root / f"{HOOK}.legacy")
    theirs = '#!/usr/bin/env bash\nexec "$0.legacy" "$@"\n'
    script(repo, HOOK, theirs)
    init(repo)
    assert (repo.root / HOOK).read_text() == theirs
    assert githooks.problem(repo.project) is None
    repo.ask("uninstall")
    assert "agentix" not in (repo.root / f"{HOOK}.legacy").read_text()


@pytest.mark.parametrize(
    ("scope", "folder", "named"),
    [
        ("--local", ".githooks", ".githooks"),
        ("--local", ".husky/_", ".husky"),
        ("--global", "~/hooks", "/hooks"),
    ],
)
def test_a_tracked_or_global_folder_is_left_alone(make_repo, scratch_home, scope, folder, named):
    repo = make_repo().with_shop()
    repo.git("config", scope, "core.hooksPath", folder)
    result = init(repo, "claude")
    assert result["status"] == "OK"
    assert any(f"{named}/post-checkout: " in step for step in result["next_steps"])
    assert [*repo.root.rglob("post-checkout"), *scratch_home.rglob("post-checkout")] == []


def test_the_printed_line_works_with_and_without_agentix(make_repo, monkeypatch):
    repo = make_repo().with_shop()
    repo.git("config", "core.hooksPath", str(repo.root / ".githooks"))
    [step] = [each for each in init(repo, "claude")["next_steps"] if "post-checkout" in each]
    script(repo, ".githooks/post-checkout", f"#!/bin/sh -e\n{step.partition(': ')[2]}\n")
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    assert not (repo.worktree("without").root / SETTINGS).exists()
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin:/usr/bin:/bin")
    assert (repo.worktree("with").root / SETTINGS).exists()
    assert not any("post-checkout" in each for each in init(repo)["next_steps"])
    assert ".githooks/post-checkout" in repo.ask("uninstall")["next_steps"][0]


def test_a_new_worktree_is_captured_and_stays_clean(make_repo):
    repo = make_repo().with_shop()
    repo.write(".mcp.json", "{}")
    repo.commit()
    repo.init("claude", "codex")
    other = repo.worktree("other")
    other.agent().prompt("Hello.")
    assert [each.worktree for each in stored(repo)] == ["other"]
    assert (other.root / ".codex/hooks.json").exists()
    assert other.git("status", "--porcelain") == ""
    repo.ask("uninstall")
    assert not (other.root / ".claude").exists()
