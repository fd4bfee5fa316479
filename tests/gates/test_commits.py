"""The gates in real commits, through the installed git hooks."""

import subprocess

from tests.gates.conftest import TOKEN, commit, protect
from tests.support import FIX, PYTEST, ROOT, TEST

LEAK = f"TOKEN = '{TOKEN}'\n"


def ledger(repo, gate):
    repo.drain()
    return repo.ask("ledger", "--gate", gate)["items"]


def test_a_secret_blocks_everyone_and_is_written_nowhere(shop):
    shop.write("client.py", LEAK)
    for agent in (True, False):
        code, said = commit(shop, agent=agent)
        assert code == 1
        assert "blocked (secrets): client.py:1" in said
        assert TOKEN not in said
        assert ("AGENTIX_SKIP_GATES" in said) is not agent
    assert [entry["outcome"] for entry in ledger(shop, "secrets")[:2]] == ["blocked"] * 2
    assert TOKEN.encode() not in shop.state_bytes()


def test_only_what_is_staged_counts(shop):
    shop.write("client.py", LEAK)
    shop.git("add", "client.py")
    shop.write("client.py", "TOKEN = None\n")
    assert commit(shop, add=False)[0] == 1
    assert shop.ask("gate", "secrets", "--staged").code == 1
    assert shop.ask("gate", "secrets").code == 0

    shop.git("add", "client.py")
    shop.write("client.py", LEAK)
    assert commit(shop, add=False) == (0, "")
    assert commit(shop, "Change", "-a", add=False)[0] == 1
    assert commit(shop, "Change", "client.py", add=False)[0] == 1


def test_the_first_commit_a_message_and_odd_names(make_repo):
    repo = make_repo().init()
    repo.write("José \x1b[1m\n.py", LEAK)
    code, said = commit(repo)
    assert code == 1
    assert "\x1b" not in said
    repo.write("José \x1b[1m\n.py", "x = 1\n")
    assert commit(repo, f"Use {TOKEN}")[0] == 1
    assert commit(repo) == (0, "")


def test_a_person_can_skip_the_gates_and_that_is_recorded(shop):
    shop.write("client.py", LEAK)
    code, said = commit(shop, AGENTIX_SKIP_GATES="1")
    assert (code, "is for people" in said) == (1, True)
    assert commit(shop, agent=False, AGENTIX_SKIP_GATES="1")[0] == 0
    [entry] = ledger(shop, "commit")
    assert "AGENTIX_SKIP_GATES" in entry["override"]


def test_a_fix_without_a_test_blocks_an_agent_and_warns_a_person(shop):
    shop.replace("cart.py", FIX, f"max({FIX}, 0)")
    code, said = commit(shop, "Fix negative totals")
    assert (code, "No-Test:" in said) == (1, True)
    code, said = commit(shop, "Fix negative totals", agent=False)
    assert (code, "warning (fix-test)" in said) == (0, True)

    shop.replace("cart.py", "0)\n", "0.0)\n")
    assert commit(shop, "Fix the type\n\nNo-Test: only the type differs") == (0, "")
    assert ledger(shop, "fix-test")[0]["reason"] == "No-Test: only the type differs"


def test_amending_a_fix_that_has_its_test(shop):
    shop.write("test_cart.py", TEST.replace("25", "25.0"))
    assert commit(shop, "Fix the total")[0] == 0
    shop.replace("cart.py", FIX, f"float({FIX})")
    assert commit(shop, "Fix the total", "--amend") == (0, "")


def test_a_merge_is_not_blamed_for_what_the_other_side_did(shop):
    shop.git("checkout", "-q", "-b", "side")
    shop.write("client.py", LEAK)
    assert commit(shop, agent=False, AGENTIX_SKIP_GATES="1")[0] == 0
    shop.git("checkout", "-q", "main")
    shop.git("merge", "--no-ff", "--no-commit", "side")
    shop.write("more.py", LEAK.replace("a1", "b2"))
    code, said = commit(shop, "Merge")
    assert (code, "more.py" in said, "client.py" in said) == (1, True, False)


def test_a_protected_test_may_move_but_not_go(shop):
    protect(shop)
    for text in ("", TEST.replace("def ", "@pytest.mark.skip\ndef "), TEST.replace("assert ", "")):
        shop.write("test_cart.py", text)
        code, said = commit(shop)
        assert (code, "the protected test test_total" in said) == (1, True)

    shop.write("test_cart.py", "")
    shop.write("tests/test_sums.py", TEST.replace("test_total", "test_sum"))
    assert commit(shop) == (0, "")
    shop.write("tests/test_sums.py", "")
    assert commit(shop)[0] == 1  # Though no run has seen it under its new name.

    shop.ask("contracts", "override", "test_total", "--reason", "No carts", "--as-user")
    code, said = commit(shop)
    assert (code, "warning (test-removal)" in said) == (0, True)


def test_a_level_is_a_setting_and_lowering_one_needs_a_person(shop):
    def configure(text):
        shop.configure(checks={"test": PYTEST})
        with (shop.root / "agentix.toml").open("a") as file:
            file.write(text)

    configure('[gates.levels]\npersonal-data = "block"\nsecrest = "off"\n')
    shop.write("people.csv", "maria.lopez@gmail.com\n")
    code, said = commit(shop)
    assert (code, "secrest, which is no gate" in said) == (1, True)
    assert commit(shop, agent=False)[0] == 0

    shop.write("keys/test.py", LEAK)
    for loosening in (
        '[gates]\nsecrets_allowed = ["keys/*"]\n',
        '[gates.levels]\nsecrets = "warn"\n',
    ):
        configure(loosening)
        assert shop.ask("gate", "secrets")["gates"][0]["level"] == "block"
        code, said = commit(shop)
        assert (code, "agentix guard accept" in said) == (1, True)
        shop.say("guard", "accept", "--as-user")
        assert commit(shop)[0] == 0
        shop.git("reset", "-q", "HEAD~1")


def test_a_broken_store_skips_its_gates_and_keeps_the_others(shop):
    shop.workspace.close()
    (shop.state / "store.db").write_bytes(b"not a database" * 100)
    shop.write("client.py", LEAK)
    assert commit(shop)[0] == 1
    shop.write("client.py", "x = 1\n")
    code, said = commit(shop)
    assert (code, "the values gate could not run" in said) == (0, True)


def test_the_pre_commit_frameworks_entries_run(shop):
    lines = (ROOT / ".pre-commit-hooks.yaml").read_text().splitlines()
    staged, message = (line.split()[1:] for line in lines if "entry:" in line)
    file = shop.write(".git/message", "Add a client\n")
    assert subprocess.run([*message, file], cwd=shop.root).returncode == 0
    shop.write("client.py", LEAK)
    shop.git("add", "-A")
    assert subprocess.run(staged, cwd=shop.root, capture_output=True).returncode == 1


def test_a_secret_in_a_line_that_looks_like_a_comment_blocks(shop):
    shop.write("notes.txt", "x")
    assert commit(shop, f"Add notes\n\n# The key is {TOKEN}")[0] == 1


def test_a_warning_is_told_once_and_a_gate_that_is_off_is_off_for_people(shop):
    shop.write(
        "agentix.toml", '[worker]\nautostart = false\n[gates]\nlevels = { personal-data = "off" }\n'
    )
    shop.write("notes.txt", f"{TOKEN[:-7]}example\nmaria.lopez@gmail.com\n")
    code, told = commit(shop, "Add notes", agent=False)
    assert (code, told.count("warning (secrets)"), told.count("personal-data")) == (0, 1, 0)
