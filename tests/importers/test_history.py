import itertools

import pytest

from agentix.importers import history
from agentix.importers.commits import Commit

_versions = itertools.count()


def change(repo, message, *paths):
    for path in paths:
        repo.write(path, "same line\n" * 20 + f"x = {next(_versions)}\n")
    repo.commit(message)


def titles(repo, kind):
    return sorted(node["title"] for node in repo.nodes(kind))


@pytest.fixture
def past(repo):
    for number in range(4):
        change(
            repo,
            f"Fix rounding of tax, case {number}\n\nSigned-off-by: Dev <d@example.com>",
            "tax.py",
            "rates.py",
        )
    change(repo, "Fix typo in a comment", "tax.py")
    change(repo, "Fix the install guide", "docs/install.md")
    change(repo, "Add a prefix to fixtures", "cart.py")
    change(repo, "Fix slow totals with a cache", "cart.py")
    sha = repo.git("rev-parse", "HEAD").strip()
    repo.git("revert", "--no-commit", "HEAD")
    repo.commit(
        f'Revert "Fix slow totals with a cache"\n\nThis reverts commit {sha}.'
        "\n\nIt served stale prices."
    )
    repo.git("mv", "tax.py", "vat.py")
    repo.commit("Rename")
    return repo


def test_history_teaches_fixes_reverts_and_patterns_once(past):
    assert [past.ask("import", "--git")["imported"] for _ in range(2)] == [5, 0]
    assert titles(past, "fix") == [f"Fix rounding of tax, case {number}" for number in range(4)]
    assert {(*node["paths"], "Signed" in node["text"]) for node in past.nodes("fix")} == {
        ("rates.py", "vat.py", False)
    }
    assert past.nodes("revert")[0]["text"].endswith("\n\nIt served stale prices.")
    assert titles(past, "fragile")[1] == "vat.py is fragile: 4 of its last 6 changes were fixes."
    assert titles(past, "coupling") == ["rates.py usually changes with vat.py (4 of 4 commits)."]


def test_a_pattern_that_no_longer_holds_goes(past):
    past.ask("import", "--git")
    for _ in range(3):
        change(past, "Add a rate", "rates.py")
        change(past, "Add a country", "vat.py")
    past.ask("import", "--git")
    assert titles(past, "coupling") == []


def test_init_and_each_commit_queue_the_history(make_repo):
    repo = make_repo().with_shop()
    repo.configure()
    change(repo, "Fix the total of an empty cart", "cart.py", "test_cart.py")
    repo.ask("init", "--host", "claude", "--no-model")
    repo.drain()
    change(repo, "Fix the count of an empty cart", "cart.py", "test_cart.py")
    repo.drain()
    repo.git("commit", "--amend", "--no-edit", "--allow-empty", "--quiet")
    repo.drain()
    assert [node["occurrences"] for node in repo.nodes("fix")] == [1, 1]


def test_a_repository_with_no_commit_has_no_history(make_repo):
    assert make_repo().init().ask("import", ".")["status"] == "OK"


def test_commits_that_say_nothing_teach_nothing(repo):
    for message in ("Fixed some small bugs", "fix the build", 'Revert "Revert "Cache totals""'):
        change(repo, message, "cart.py")
    change(repo, "Fix the total of an empty cart", "cart.py", ".gitignore")
    repo.ask("import", "--git")
    told = [(node["title"], node["paths"]) for node in repo.nodes("fix") + repo.nodes("revert")]
    assert told == [("Fix the total of an empty cart", ["cart.py"])]


def test_a_file_is_fragile_only_beside_the_others():
    def fragile(**shares):
        log = [
            Commit("0", 0, "fix: rounding" if number < fixes else "feat: more", (path,), 1)
            for path, fixes in shares.items()
            for number in range(10)
        ]
        log += [Commit("0", 0, "chore: update", ("package.json",), 1)] * 50
        return [item.key for item in history.patterns(log)]

    assert fragile(cart=4, tax=5, rates=4) == []
    assert fragile(cart=4, tax=8, rates=4) == ["tax"]


def test_an_old_fix_counts_only_among_the_latest_commits():
    fix = Commit("0", 0, "Fix rounding of tax", ("tax.py",), 1)
    later = Commit("1", 4 * 365 * 86400, "Add a rate", ("rates.py",), 1)
    assert [len(list(history.lessons([later] * n + [fix]))) for n in (9, history.RECENT)] == [1, 0]


@pytest.mark.parametrize(
    "body",
    [
        '* Round up\n\n* Revert "Round up"\n\nThis reverts commit 1234abcd.\n\n* Round half even',
        "* Round up\n\n* Take that back\n\nThis reverts commit 1234abcd.",
        'Squashed commit of the following:\n\ncommit 5678abcd\nAuthor: Dev\n\n    Revert "Round up"'
        "\n\n    This reverts commit 1234abcd.",
    ],
)
def test_a_squash_merge_that_lists_a_revert_is_none_itself(repo, body):
    change(repo, f"Add coupons (#11)\n\n{body}", "cart.py")
    change(repo, f"Fix rounding of tax (#12)\n\n{body}", "tax.py")
    change(repo, "Drop the price cache\n\nThis reverts commit 9999abcd.\n\n* Stale", "cart.py")
    repo.ask("import", "--git")
    assert titles(repo, "revert") == ["Drop the price cache"]
    assert titles(repo, "fix") == ["Fix rounding of tax (#12)"]


def test_an_empty_or_meaningless_message_is_no_knowledge(repo):
    reverts = "This reverts commit 1234abcd."
    for message in (
        *("revert", "Revert last commit", reverts, f'Revert ""\n\n{reverts}'),
        *(f'Revert "update stuff"\n\n{reverts}', "fix it for real", "fix: oops, my bad"),
        *("Fix the previous commit", "fix: address review feedback"),
        "fix thingy\n\nSigned-off-by: Dev <d@example.com>",
    ):
        change(repo, message, f"file{next(_versions)}.py")
    repo.write("cart.py", "")
    repo.git("commit", "-qa", "--allow-empty-message", "-m", "")
    change(repo, f'Revert "update"\n\n{reverts}\n\nIt served stale prices.', "cart.py")
    repo.ask("import", "--git")
    assert [node["title"] for node in repo.nodes()] == ['Revert "update"']
