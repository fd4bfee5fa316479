import pytest

from tests.support import Repo


def check(repo, command):
    result = repo.ask("guard", "check", command)
    return result["decision"], result["reason"]


def test_a_policy_stops_its_command_through_wrappers_but_not_as_data(repo):
    repo.ask(
        "guard",
        "add",
        "deny",
        "npm (i|install)",
        "--reason",
        "We use pnpm",
        "--instead",
        "pnpm add",
    )

    told = "The project's policy says: We use pnpm. Use `pnpm add` instead."
    assert check(repo, "cd web && sudo /usr/bin/npm install x") == ("deny", told)
    assert check(repo, "bash -c 'npm i'")[0] == "deny"
    for harmless in ("pnpm install", "npm init", "echo npm install", "git commit -m 'npm install'"):
        assert check(repo, harmless)[0] == "allow"


@pytest.mark.parametrize("pattern", ["(", "a{2,1}", r"(a)\1", "", ".*", " rm", "x" * 2000, "*.py"])
def test_a_bad_pattern_is_an_error_and_changes_nothing(repo, pattern):
    written = (repo.root / "agentix.toml").read_bytes()
    result = repo.ask("guard", "add", "deny", pattern)
    assert (result.code, "pattern" in result["error"]) == (2, True)
    assert (repo.root / "agentix.toml").read_bytes() == written


def test_a_bad_pattern_written_by_hand_is_reported_and_the_last_good_ones_hold(repo):
    repo.ask("guard", "add", "deny", "make")
    repo.replace("agentix.toml", '"make"', '"make("')
    result = repo.ask("guard", "check", "make all")
    assert result["decision"] == "deny"
    assert "[guard] policies.0.pattern must be a regular expression" in result["warnings"][0]


@pytest.mark.parametrize(
    "guard",
    [
        "",
        '[guard]\nprotected = ["a"]  # Ours.\n',
        "[guard]\npolicies = []\n\n[queue]\ncapacity = 9\n",
        '[guard]\npolicies = [{pattern = "tox", decision = "warn"}]\n',
    ],
)
def test_adding_and_removing_keeps_the_rest_of_the_file(repo, guard):
    repo.write("agentix.toml", f"# Why we do this.\n[worker]\nautostart = false\n{guard}")
    others = repo.ask("guard", "list")["items"]
    repo.ask("guard", "add", "warn", r"make \w+")
    repo.ask("guard", "add", "ask", r"make \w+")
    assert check(repo, "make all")[0] == "ask"
    assert repo.ask("guard", "list")["total"] == len(others) + 1

    assert repo.run("guard", "remove", r"make \w+").returncode == 1
    assert repo.ask("guard", "remove", r"make \w+", "--as-user").code == 0
    assert repo.ask("guard", "list")["items"] == others
    text = (repo.root / "agentix.toml").read_text()
    assert "# Why we do this." in text
    assert ("# Ours." in text) == ("# Ours." in guard)


def test_a_cloned_allow_counts_only_once_a_person_here_accepts_it(repo, tmp_path):
    assert repo.ask("guard", "add", "allow", "make deploy-staging", "--as-user")["active"]
    assert check(repo, "make deploy-staging")[0] == "allow"
    repo.git("add", "-f", "agentix.toml")
    repo.commit()
    repo.git("clone", "-q", ".", str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    clone.ask("init", "--host", "claude")

    decision, reason = check(clone, "make deploy-staging")
    assert (decision, "agentix guard accept" in reason) == ("ask", True)
    assert clone.run("guard", "accept").returncode == 1
    assert clone.run("guard", "accept", "--as-user").returncode == 0
    assert check(clone, "make deploy-staging")[0] == "allow"
    assert clone.ask("ledger", "--overridden")["total"] == 1

    clone.replace("agentix.toml", "deploy-staging", "deploy.*")
    assert check(clone, "make deploy-staging")[0] == "ask"
    clone.close()


def test_an_allow_lifts_only_its_own_question(repo):
    for pattern in ("rm -rf data", "git .*", "agentix .*"):
        repo.ask("guard", "add", "allow", pattern, "--as-user")
    assert check(repo, "rm -rf data")[0] == check(repo, "git reset --hard")[0] == "allow"
    for command in ("rm -rf data cart.py", "rm -rf data; rm cart.py", "git log $(rm cart.py)"):
        assert check(repo, command)[0] == "ask"
    assert check(repo, "git commit --no-verify")[0] == check(repo, "agentix off")[0] == "deny"
