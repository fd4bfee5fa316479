"""The skills in hosts' folders."""

from tests.install.support import init, tree

OURS = ".agents/skills/aa/SKILL.md"


def test_hosts_that_share_a_folder_get_one_copy_and_uninstall_keeps_the_users_own(make_repo):
    repo = make_repo().with_shop()
    repo.configure()
    repo.write(".agents/skills/pdf/SKILL.md", "Mine.\n")
    before = tree(repo)

    changes = [change["path"] for change in init(repo, "codex", "gemini")["changes"]]

    assert [path for path in changes if "skills" in path] == [OURS, OURS.replace("aa", "aa-audit")]
    assert (repo.root / OURS).read_text().startswith("---\nname: aa\n")
    repo.ask("uninstall")
    assert tree(repo) == before


def test_somebody_elses_skill_of_the_same_name_is_reported_and_left_alone(make_repo):
    repo = make_repo().with_shop()
    repo.configure()
    theirs = repo.write(OURS, "My own way to use agentix.\n")

    [skipped] = [c for c in init(repo, "codex")["changes"] if c["outcome"] == "skipped"]
    repo.ask("uninstall")

    assert "somebody else's skill" in skipped["reason"]
    assert theirs.read_text() == "My own way to use agentix.\n"
