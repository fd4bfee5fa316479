from tests.e2e.hosts import FIX_TEST, converse
from tests.support import BUG, FIX


def test_claude_code_fixes_a_bug_once_and_is_handed_the_fix_the_next_time(make_repo):
    repo = make_repo().with_shop()
    repo.write("build/out.txt", "")
    assert repo.run("init").returncode == 0

    assert "This failure was fixed before" not in converse(repo, "claude", FIX_TEST)
    repo.replace("cart.py", FIX, BUG)
    script = {
        "prompt": "Run the tests.",
        "steps": [{"shell": "python -m pytest -q"}, {"say": "Seen."}],
    }
    requests = converse(repo, "claude", script)

    assert "This failure was fixed before" in requests
    assert f"+    return {FIX}" in requests
    assert "The code has changed since" in requests
