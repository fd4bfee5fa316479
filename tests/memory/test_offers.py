"""What is learned from real files and real snapshots, and what a hook then offers."""

import os
import shlex
import sys
import time

import pytest

from agentix import activity
from agentix.hosts import claude
from agentix.hosts.contract import Stamp
from agentix.memory import changes, failures
from agentix.memory.rules.revalidation import revalidate
from agentix.respond.handling import respond
from tests.support import BUG, FIX, PYTEST, TEST, Agent, failing_run, passing_run

PYTHON = shlex.quote(sys.executable)
DIFF = f"-    return {BUG}\n+    return {FIX}"
CUT = "FAILED test_cart.py::test_total - asse...\n1 failed in 0.04s\n"


class Quick(Agent):
    """Its hooks run in this process, and it can report a run without making it."""

    def __init__(self, repo, session="s1"):
        super().__init__(repo, session, None)

    def answer(self, event, **fields):
        stamp = Stamp(time.time(), os.urandom(8).hex())
        return respond(self.repo.workspace, claude, self.payload(event, **fields), stamp) or {}

    def report(self, command, output, exit_code=0, **_):
        call = self.call("Bash", command=command)
        if exit_code:
            return self.send("PostToolUseFailure", **call, error=f"Exit code 1\n{output}")
        return self.send("PostToolUse", **call, tool_response={"stdout": output})

    def fails(self, **how):
        return self.report(**failing_run(**how))

    def fails_behind_tail(self):
        return self.report("pytest -q | tail -2", CUT)

    def fails_unnamed(self):
        return self.report("pytest -q | tail -1", "1 failed in 0.04s")

    def passes(self):
        return self.report(**passing_run())

    def fixes(self, old=BUG, new=FIX, path="cart.py"):
        self.fails()
        self.repo.replace(path, old, new)
        self.passes()


FAILING = [Quick.fails, Quick.fails_behind_tail, Quick.fails_unnamed]


def known(repo, kind="cure"):
    repo.drain()
    return repo.nodes(kind)


@pytest.mark.parametrize("first", FAILING)
@pytest.mark.parametrize("again", FAILING)
def test_cut_output_matches_the_bug_that_is_back_and_no_other(repo, first, again):
    agent = Quick(repo)
    first(agent)
    repo.replace("cart.py", BUG, FIX)
    agent.passes()
    repo.drain()
    repo.replace("cart.py", "discount=0", "discount=1")
    assert DIFF not in again(agent)
    repo.replace("cart.py", f"    return {FIX}", f"    # Moved down.\n    return {BUG}")
    assert DIFF in again(agent)


@pytest.mark.parametrize("first", FAILING[1:])
def test_a_rerun_in_full_gives_a_cut_failure_its_error(repo, first):
    first(Quick(repo))
    Quick(repo).fixes()
    assert "assert 35 == 25" in known(repo)[0]["title"]


def test_a_fix_that_still_stands_is_not_offered_as_the_cure(repo):
    Quick(repo).fixes()
    repo.drain()
    context = Quick(repo).fails()
    assert "Not the cure" in context
    assert DIFF not in context


def test_of_several_fixes_for_one_error_the_one_that_applies_is_shown(repo):
    agent = Quick(repo)
    agent.fixes()
    repo.replace("cart.py", "len(prices)", "len(set(prices))")
    agent.fixes("len(set(prices))", "len(prices)")
    assert len(known(repo)) == 2
    repo.replace("cart.py", FIX, BUG)
    context = agent.fails()
    assert DIFF in context
    assert "set(prices)" not in context


def test_the_same_lines_in_another_function_are_another_cure(repo):
    for name in ("total", "subtotal"):
        repo.write("cart.py", f"def {name}(prices, discount=0):\n    return {BUG}\n")
        Quick(repo).fixes()
    assert len(known(repo)) == 2


def test_the_failed_attempt_is_shown_beside_the_cure(repo):
    agent = Quick(repo)
    agent.fails()
    repo.replace("cart.py", BUG, "sum(prices) * discount")
    agent.fixes("sum(prices) * discount")
    repo.drain()
    repo.replace("cart.py", FIX, BUG)
    cure, _, attempt = agent.fails().partition("[failed_attempt")
    assert DIFF in cure
    assert "+    return sum(prices) * discount" in attempt


def test_what_a_detour_broke_gets_no_cure_of_its_own(repo):
    agent = Quick(repo)
    agent.fails()
    repo.replace("cart.py", "len(prices)", "len(prices) + 1")
    broken = failing_run("test_cart.py::test_count")["output"] + failing_run()["output"]
    agent.report("pytest -q", broken, 1)
    repo.replace("cart.py", "len(prices) + 1", "len(prices)")
    repo.replace("cart.py", BUG, FIX)
    agent.report("pytest -q", "2 passed in 0.1s")
    [cure] = known(repo)
    assert "+ 1" not in cure["text"]


def test_a_failure_that_outlasted_much_other_work_is_cured_by_the_last_step(repo):
    Quick(repo).fails()
    for number in range(25):
        repo.write(f"module_{number}.py", "x = 1\n")
    Quick(repo).fixes()
    assert known(repo)[0]["paths"] == ["cart.py"]


def test_the_relevant_edit_leads_and_its_path_ends_the_title(repo):
    agent, test = Quick(repo), f"test_cart.py::test_{'long_' * 30}name"
    agent.fails(test=test)
    for path in ("a.py", "README.md"):
        repo.write(path, "unrelated = 1\n")
    agent.fails(test=test)
    repo.replace("cart.py", BUG, FIX)
    agent.passes()
    [cure] = known(repo)
    assert cure["title"].endswith("… (assert 35 == 25), fixed in cart.py and 2 more")
    assert len(cure["title"]) <= 120
    files = [line[4:] for line in cure["text"].split("\n") if line.startswith("--- ")]
    assert files == ["cart.py", "a.py", "README.md"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("test_cart.py", "def test_other():\n    pass\n"),
        ("test_cart.py", TEST.replace("def test", "@pytest.mark.skip\ndef test")),
        ("test_cart.py", TEST.replace("== 25", "== 35")),
        ("test_cart.py", TEST.replace("    assert", "    return\n    assert")),
        ("pytest.ini", "[pytest]\naddopts = --deselect test_cart.py::test_total\n"),
    ],
    ids=["deleted", "skipped", "bent", "hollowed", "deselected"],
)
def test_silencing_the_test_is_no_cure_even_beside_an_edit_to_the_code(repo, path, text):
    agent = Quick(repo)
    agent.fails()
    repo.write(path, text)
    repo.replace("cart.py", "len(prices)", "len(prices) + 0")
    agent.passes()
    assert known(repo) == []


def test_mending_a_test_that_could_not_run_is_a_cure(repo):
    repo.replace("test_cart.py", "from cart", "from carts")
    Quick(repo).fails(test="test_cart.py", error="ModuleNotFoundError: No module named 'carts'")
    repo.replace("test_cart.py", "from carts", "from cart")
    Quick(repo).passes()
    assert known(repo)[0]["paths"] == ["test_cart.py"]


@pytest.mark.parametrize(("fix", "cures"), [(FIX, 1), (f"{BUG}  # type: ignore", 0)])
def test_a_type_error_is_cured_by_a_fix_and_not_by_a_comment(repo, fix, cures):
    error = "cart.py:2: error: Bad operand  [operator]\nFound 1 error in 1 file (checked 2 files)"
    Quick(repo).report("mypy .", error, 1)
    repo.replace("cart.py", BUG, fix)
    Quick(repo).report("mypy .", "Success: no issues found in 2 source files")
    assert len(known(repo)) == cures


def test_a_run_on_stashed_files_teaches_nothing(repo):
    agent = Quick(repo)
    repo.replace("cart.py", BUG, FIX)
    stash = "git -c user.name=Dev -c user.email=dev@example.com stash"
    agent.shell(f"{stash} && {PYTEST}; git stash pop")
    repo.replace("cart.py", "len(prices)", "len(prices) + 0")
    agent.test()
    assert known(repo) == known(repo, "flaky") == []


def test_a_crash_is_cured_and_recognised_with_other_arguments(repo):
    agent = Quick(repo)
    repo.write("app.py", "print({'port': 1}['prot'])\n")
    agent.shell(f"{PYTHON} app.py")
    agent.edit("app.py", "'prot'", "'port'")
    agent.shell(f"{PYTHON} app.py")
    assert "KeyError: 'prot'" in known(repo)[0]["title"]
    repo.write("app.py", "import os\n\nprint({'port': 1}['prot'])\n")
    told = Quick(repo, "later").shell(f"{PYTHON} app.py --verbose 2>&1 | tail")
    assert "+print({'port': 1}['port'])" in told


@pytest.mark.parametrize("joined", [False, True])
def test_a_crash_mended_through_the_shell_is_cured_without_what_the_program_wrote(repo, joined):
    agent, run, mend = Quick(repo), f"{PYTHON} app.py", "sed -i s/prot/port/ app.py"
    repo.write("app.py", "port = {'port': 1}['prot']\nopen('out.csv', 'w').write(str(port))\n")
    repo.commit()
    for command in (run, f"{mend} && {run}") if joined else (run, mend, run):
        agent.shell(command)
    agent.shell(run)
    [cure] = known(repo)
    assert cure["paths"] == ["app.py"]
    assert "+port = {'port': 1}['port']" in cure["text"]
    [(last,)] = repo.store.rows("SELECT body FROM activity ORDER BY at DESC LIMIT 1")
    assert activity.loads(last).snapshot is None


@pytest.mark.parametrize(("mend", "cures"), [("sed -i s/totl/total/ {}", 0), ("true", 1)])
def test_a_scratch_script_teaches_only_if_it_stayed_the_same(repo, tmp_path, mend, cures):
    agent, script = Quick(repo), tmp_path / "scratch.py"
    script.write_text("import cart\n\ncart.totl([1])\n")
    run = f"PYTHONPATH=. {PYTHON} -B {script}"
    agent.shell(run)
    agent.shell(mend.format(script))
    agent.edit("cart.py", "def count", "totl = total\n\n\ndef count")
    agent.shell(run)
    assert len(known(repo)) == cures


def test_a_syntax_error_is_in_the_files_brief_only_once_it_has_come_back(repo):
    for session, told in (("first", False), ("second", True)):
        repo.replace("cart.py", "count(prices):", "count(prices)")
        Quick(repo).fails(error="SyntaxError: expected ':'")
        repo.replace("cart.py", "count(prices)", "count(prices):")
        Quick(repo).passes()
        assert len(known(repo)) == 1
        assert bool(Quick(repo, session).read("cart.py")) == told


def test_a_script_that_passes_in_silence_ends_the_failures_that_it_printed(repo):
    agent, echo = Quick(repo), "> shop@1.0.0 typecheck\n> tsc --noEmit\n\n"
    repo.write("cart.ts", "name.trimm();\n")
    agent.report("npm run typecheck", f"{echo}cart.ts(1,6): error TS2551: No 'trimm'.", 1)
    repo.replace("cart.ts", "trimm", "trim")
    agent.report("npm run lint", "")
    assert known(repo) == []
    agent.report("npm run typecheck", echo)
    assert "+name.trim();" in known(repo)[0]["text"]
    assert repo.ask("resume")["items"][0]["failing"] == []
    assert Quick(repo, "later").read("cart.ts") == ""


def test_a_fix_whose_lines_were_rewritten_only_says_where_to_look(repo):
    Quick(repo).fixes()
    repo.drain()
    repo.replace("cart.py", FIX, "max(prices) + 15")
    context = Quick(repo).fails()
    assert "Not the cure" in context
    assert "look at cart.py::total first" in context
    assert DIFF not in context
    repo.drain()
    assert repo.ask("stats")["cures_offered"] == 0


def test_a_missing_package_is_cured_by_its_installation_and_is_not_flaky(repo):
    agent, error = Quick(repo), "ModuleNotFoundError: No module named 'yaml'"
    agent.fails(error=error)
    agent.report("pip install pyyaml", "Successfully installed")
    agent.passes()
    assert known(repo, "flaky") == []
    assert "Passed after running:\npip install pyyaml" in agent.fails(error=error)


@pytest.mark.parametrize("runs", [(Quick.fails, Quick.passes), (Quick.passes, Quick.fails)])
def test_both_results_on_one_subject_are_flaky(repo, runs):
    agent = Quick(repo)
    for run in runs:
        run(agent)
    repo.drain()
    assert failures.flaky_tests(repo.store) == {"test_cart.py::test_total"}
    assert "Flaky: test_cart.py::test_total" in agent.fails()
    repo.replace("cart.py", "len(prices)", "len(prices) + 0")
    agent.passes()
    assert known(repo) == []


def test_another_environment_is_not_flakiness(repo):
    Quick(repo).fails()
    Quick(repo).report(**passing_run("TZ=UTC pytest -q"))
    assert known(repo, "flaky") == []


def test_a_suspect_cure_is_validated_again_by_its_own_test(repo):
    agent = Quick(repo)
    agent.fixes()
    for number in (1, 2):
        repo.replace("cart.py", "def total(", f"def total(_{number}, ")
        agent.report(**passing_run("pytest test_other.py"))
        assert known(repo)[0]["state"] == "suspect"
        repo.commit()
        agent.passes()
        assert known(repo)[0]["state"] == "validated"
    repo.replace("cart.py", FIX, BUG)
    agent.passes()
    assert known(repo)[0]["state"] == "suspect"


def test_a_cures_files_are_read_again_only_once_they_have_changed(repo, monkeypatch):
    def files_read():
        Quick(repo).passes()
        repo.drain()
        asked.clear()
        revalidate(repo.workspace, repo.project.worktree)
        return asked

    asked, texts_of = [], changes.texts_of
    monkeypatch.setattr(
        changes, "texts_of", lambda w, paths: asked.extend(paths.values()) or texts_of(w, paths)
    )
    Quick(repo).fixes()
    assert files_read() == ["cart.py"]
    repo.write("tax.py", "RATE = 5\n")
    assert files_read() == []
    repo.replace("cart.py", "discount=0", "discount=0.0")
    assert files_read() == ["cart.py"]


def test_an_offer_counts_once_for_each_conversation_that_tried_it(repo):
    def record():
        [cure] = [node for node in known(repo) if DIFF in node["text"]]
        return cure["helped"], cure["harmed"]

    Quick(repo).fixes()
    assert record() == (0, 0)
    for _ in range(2):
        repo.replace("cart.py", FIX, BUG)
        Quick(repo, "took it").fixes()
    assert record() == (1, 0)

    repo.replace("cart.py", FIX, BUG)
    Quick(repo, "went another way").fixes(BUG, "-discount + sum(prices)")
    assert record() == (1, 0)

    repo.replace("cart.py", "-discount + sum(prices)", BUG)
    unlucky = Quick(repo, "tried it in vain")
    unlucky.fails()
    repo.replace("cart.py", BUG, FIX)
    unlucky.fails()
    assert record() == (1, 1)


@pytest.mark.parametrize("committed", [False, True])
def test_a_file_that_moved_with_the_fix_shows_only_the_lines_that_changed(repo, committed):
    repo.write("tax.py", "RATE = 20\n")
    repo.commit()
    agent = Quick(repo)
    agent.fails()
    repo.git("mv", "cart.py", "basket.py")
    repo.git("mv", "tax.py", "a_tax.py")
    repo.replace("basket.py", BUG, FIX)
    repo.replace("test_cart.py", "from cart", "from basket")
    if committed:
        repo.commit()
    agent.passes()
    [cure] = known(repo)
    assert cure["title"].endswith("fixed in basket.py and 2 more")
    assert (
        f"{DIFF}\n \n \n(moved from cart.py)\n--- a_tax.py\n(moved from tax.py)\n" in cure["text"]
    )
    assert "def count" not in cure["text"]
    repo.replace("basket.py", FIX, BUG)
    assert "the old lines are back" in agent.fails()


def test_a_file_that_gave_way_to_an_unlike_one_did_not_move(repo):
    agent = Quick(repo)
    agent.fails()
    repo.git("mv", "cart.py", "basket.py")
    repo.write("basket.py", "from shop import total\n")
    agent.passes()
    assert "--- cart.py\n" in known(repo)[0]["text"]


def test_moving_what_failed_out_of_the_checks_sight_is_no_cure(repo):
    agent = Quick(repo)
    agent.fails()
    repo.git("mv", "test_cart.py", "old_cart.py")
    repo.replace("cart.py", "len(prices)", "len(prices) + 0")
    agent.passes()
    agent.report("mypy .", "cart.py:2: error: Bad\nFound 1 error in 1 file (checked 2 files)", 1)
    repo.git("mv", "cart.py", "unchecked.py")
    agent.report("mypy .", "Success: no issues found in 1 source file")
    assert known(repo) == []


@pytest.mark.parametrize("failing", FAILING)
def test_a_cure_follows_its_function_to_another_file(repo, failing):
    agent = Quick(repo)
    agent.fixes()
    repo.drain()
    total, _, count = (repo.root / "cart.py").read_text().partition("\n\n\n")
    repo.write("cart.py", count)
    repo.write("shop/pricing.py", f"{total}\n")
    [cure] = repo.nodes("cure")
    assert cure["title"].endswith("fixed in shop/pricing.py")
    assert "\n--- shop/pricing.py\n" in cure["text"]
    assert "still in place" in agent.fails()

    repo.replace("shop/pricing.py", FIX, BUG)
    context = failing(agent)
    assert "\n--- shop/pricing.py\n" in context
    assert "(shop/pricing.py::total); the old lines are back" in context
    assert "cart.py" not in context.replace("test_cart.py", "")
