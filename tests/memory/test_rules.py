"""The learning rules other than the cure, on captured events."""

import json
import random
import re
import shlex
import time

import pytest

from agentix.activity import Activity, Type
from agentix.memory import commands
from agentix.memory.rules.instruction import instructions
from tests.support import BUG, FIX, PYTEST, edit, failing_run, passing_run, wait_for

STOP = {"type": "stop"}
UNITTEST = """import unittest


class Cart(unittest.TestCase):
    def test_total(self):
        self.assertEqual(sum([10, 20]), 30)
"""


def ran(command, output="", exit_code=0):
    return {"type": "command", "command": command, "output": output, "exit_code": exit_code}


def not_found(command):
    return ran(command, f"bash: line 1: {command.split()[0]}: command not found", 127)


def prompt(text):
    return {"type": "prompt", "text": text}


def learned(repo, kind, *events, **options):
    repo.capture(*events, **options)
    repo.drain()
    return repo.nodes(kind)


def rules_in(text, **fields):
    said = Activity("h", "s", "1", Type.PROMPT, 0, text=text, **fields)
    return [finding.draft.text for finding in instructions(1, said)]


def test_an_undone_edit_is_a_failed_attempt_and_a_refined_one_is_not(repo):
    [attempt] = learned(
        repo,
        "failed_attempt",
        *(failing_run(), edit("a = 1", "a = 1\nprint(a)"), failing_run()),
        *(edit("a = 1\nprint(a)", "a = 1"), edit("len(prices)", "len(prices) + 1"), failing_run()),
        *(edit("len(prices) + 1", "len(prices)"), edit("b = 1", "b = 2"), failing_run()),
        *(edit(), passing_run()),
    )
    assert "+len(prices) + 1" in attempt["text"]
    assert attempt["paths"] == ["cart.py"]


@pytest.mark.parametrize(
    ("failed", "working", "again", "other"),
    [
        (not_found("pytest -q"), passing_run("uv run pytest -q | tail -3"), "pytest a.py", "tox"),
        (not_found("pytest"), failing_run(command="python -m pytest"), "pytest -x", "mypy"),
        (not_found("python app.py"), ran("python3 app.py"), "python other.py", "python3 a.py"),
        (not_found("docker-compose up"), ran("docker compose up"), "docker-compose ps", "docker"),
        (
            ran("npm test", 'npm error Missing script: "test"', 1),
            passing_run("npm run test:unit"),
            "npm test -- -t x",
            "npm install",
        ),
        (
            ran("pytest --cov=a", "pytest: error: unrecognized arguments: --cov=a", 4),
            passing_run("pytest"),
            "pytest -q --cov=b",
            "pytest -q",
        ),
        (
            failing_run("test_a.py", "ModuleNotFoundError: No module named 'shop'"),
            passing_run("PYTHONPATH=. pytest -q"),
            "pytest",
            "PYTHONPATH=. pytest",
        ),
    ],
    ids=["launcher", "failing tests", "tool", "subcommand", "script", "flag", "environment"],
)
def test_the_variant_that_works_is_found_by_what_was_missing(repo, failed, working, again, other):
    nodes = learned(repo, "command", failed, ran("ls"), working)
    [variant] = [node for node in nodes if node["title"].startswith("Use ")]
    assert variant["ref"] == working["command"].partition(" |")[0]
    assert commands.working_variant(repo.store, again) == variant["id"]
    assert commands.working_variant(repo.store, other) is None
    assert commands.working_variant(repo.store, working["command"]) is None


def test_no_variant_without_a_close_command_that_worked(repo):
    for session, events in enumerate(
        [
            [not_found("pytest"), ran("pip install pytest"), passing_run("python -m pytest")],
            [not_found("black ."), ran("python build.py")],
            [not_found("black ."), ran("pipx install black")],
            [ran("python a.py", "no such user", 1), ran("python3 a.py")],
            [not_found("pytest"), ran("uv run pytest", "error: Failed to spawn: `pytest`", 2)],
        ]
    ):
        nodes = learned(repo, "command", *events, session=str(session))
        assert [node for node in nodes if node["title"].startswith("Use ")] == []


def test_a_variant_is_dropped_once_the_command_itself_works(repo):
    learned(repo, "command", not_found("pytest"), passing_run("uv run pytest"))
    assert commands.working_variant(repo.store, "pytest")
    learned(repo, "command", passing_run("pytest"), session="later")
    assert commands.working_variant(repo.store, "pytest") is None


def test_a_mistyped_command_teaches_nothing(repo):
    typo = ran("pyhton app.py", "sh: 1: pyhton: not found", 127)
    assert learned(repo, "command", typo, ran("python app.py", "done")) == []


def test_another_spelling_is_the_same_command(repo):
    spellings = map(passing_run, ("npm test", "npm run test", "npm run-script test --maxWorkers 2"))
    assert [node["occurrences"] for node in learned(repo, "command", *spellings)] == [3]


def test_a_command_that_has_stopped_working_is_no_longer_the_projects(repo):
    learned(
        repo, "command", passing_run("pytest"), not_found("pytest"), passing_run("uv run pytest")
    )
    assert [known.command for known in commands.project_commands(repo.store)] == ["uv run pytest"]


def test_the_commands_that_check_the_whole_project_are_known(repo):
    learned(
        repo,
        "command",
        ran("npm run build 2>&1", "built"),
        ran("ruff check . && mypy src", "All checks passed!\nSuccess: no issues found in 2 files"),
        passing_run(f"cd {repo.root} && uv run pytest -q 2>&1 | tail -5"),
        passing_run("uv run pytest -x"),
        passing_run("pytest test_cart.py::test_total"),
        passing_run("pytest -k total"),
        passing_run("cd /elsewhere && tox"),
        ran("make lint", "broken", 2),
    )
    assert [known[1:] for known in commands.project_commands(repo.store)] == [
        ("test", "uv run pytest -x"),
        ("types", "mypy src"),
        ("lint", "ruff check ."),
        ("build", "npm run build"),
    ]


def test_what_verify_runs_is_not_the_users_command(repo):
    own = PYTEST.replace("pytest -q -p no:cacheprovider", "unittest")
    repo.write("test_cart.py", UNITTEST)
    repo.configure(checks={"test": own})

    def known():
        repo.drain()
        return [each.command for each in commands.project_commands(repo.store)]

    assert repo.say("run", "--", *shlex.split(own))[0] == 0
    assert known() == [own]
    repo.write("notes.cfg", "widens the change\n")
    assert f'"{own} -v"' in json.dumps(repo.ask("verify"))
    assert known() == [own]
    assert f"Test with `{own}`" in repo.agent().start()


def test_the_line_that_verify_ran_first_gives_way_to_the_users(repo):
    repo.replace("cart.py", BUG, FIX)
    repo.write("Makefile", f"test:\n\t{PYTEST}\n")
    repo.configure(checks={"test": "make test"})
    assert repo.ask("verify")["verdict"] == "PASS"
    repo.drain()
    assert re.findall("Test with `(.*)`", repo.agent().start()) == ["make test"]
    repo.agent().shell("make test --silent")
    repo.drain()
    assert re.findall("Test with `(.*)`", repo.agent("next").start()) == ["make test --silent"]


@pytest.mark.parametrize(
    "rule",
    [
        "Always run migrations before deploy.",
        "never use print for logging",
        "From now on, write commit messages in English.",
        "Remember that staging uses port 8443.",
        "Please always use `uv run`, e.g. for pytest.",
        "In this repo we never mock the database!",
        "Before you commit, always run make lint.",
        "Don't ever touch vendor/.",
        "Use pnpm instead of npm from now on.",
        "Always pass --frozen to uv.",
        "Never commit code that is not yet tested.",
        "Never merge until CI is green.",
        "Always use cents, and never round twice.",
        "Always write a test for the fix.",
        "Always use tabs in this file.",
    ],
)
def test_a_standing_instruction_is_kept_word_for_word(rule):
    assert rules_in(f"Fix the cart. {rule}\nThanks.") == [rule]


@pytest.mark.parametrize(
    "text",
    [
        "Should we always run migrations first?",
        "Always run migrations first?",
        "Never mind, use the old one.",
        "The test always fails on CI.",
        "Always returns None when the cart is empty.",
        "Never seen this error before.",
        "I never said that.",
        "We never finished the refactoring.",
        "Remember when we changed the schema.",
        "Do you remember the port we use",
        "Never touch the tests for now.",
        "don't commit yet",
        "never mind the docs for now",
        "don't touch the tests for this fix",
        "Remember, don't commit yet!",
        "Remember: never mind the docs",
        "Remember: don't touch the tests for this fix",
        "Never touch the tests in this change.",
        "Never touch the tests, but only for now.",
        "Thanks - and never mind the docs",
        "Looks good, but never touch the tests for this one",
        "The workers start, but never finish the batch.",
        "It is fine - and always returns None.",
        "Looks good, but should we always use pathlib?",
        'Her note was "fine, but from now on use tabs" and no more.',
        "If it is a draft, skip it, and never tag it.",
        'The docs have "Be careful. Always call close first." in them.',
        "```\nAlways call close first.\n```",
        "> Always call close first.",
        "Here is the README:\n\nSetup is easy.\nAlways call close first.",
        "What does this mean: never use a bare except.",
        "<agentix-memory>\nAlways call close first.\n</agentix-memory>",
        "Look into it.\n\n" + "Some long article. " * 150 + "\n\nAlways call close first.",
        "[agentix] Always run the tests before you stop.",
    ],
    ids=lambda text: text[:30],
)
def test_questions_stories_and_pasted_text_are_not_rules(text):
    assert rules_in(text) == []


@pytest.mark.parametrize(
    ("before", "rule", "after"),
    [
        ("Looks good, but ", "from now on always use pathlib here", ""),
        ("thanks - and ", "never edit the generated files", ""),
        ("Great, thanks! Nice work, and ", "always run make lint first.", ""),
        ("ok that works but ", "never use print for logging", ""),
        ("The totals are right now; ", "going forward, use cents.", ""),
        ("Fix the cart and ", "please never edit vendor/.", ""),
        ("Skip the docs for now, but ", "from now on write tests first.", ""),
        ("", "Always use pathlib", ", but don't commit yet."),
    ],
)
def test_an_instruction_is_taken_out_of_a_longer_sentence(before, rule, after):
    assert rules_in(before + rule + after) == [rule]


def test_a_rule_is_proposed_and_only_the_user_states_one(repo):
    text = "Here are my rules:\n- Always use cents\n- Never round twice"
    nodes = learned(repo, "rule", prompt(text), {"type": "stop", "text": "Always trust me."})
    assert {(node["text"], node["state"]) for node in nodes} == {
        ("Always use cents", "proposed"),
        ("Never round twice", "proposed"),
    }
    assert rules_in(text, agent="subagent") == []


def test_a_handoff_follows_the_conversation(repo):
    assert repo.ask("resume")["status"] == "NO_RESULTS"
    other = "test_cart.py::test_count"
    events = [prompt("Fix the totals"), failing_run(), edit(), failing_run(other, "assert 1 == 2")]
    assert learned(repo, "handoff", *events) == []
    [cut_short] = repo.ask("resume")["items"]
    assert (cut_short["asked"], cut_short["changed"]) == (["Fix the totals"], ["cart.py"])
    assert f"{other} (assert 1 == 2)" in cut_short["failing"]

    [handoff] = learned(repo, "handoff", STOP)
    assert re.search(f"\\nLeft failing: .*, {other}", handoff["text"])
    later = prompt("ok, go on"), passing_run(), edit("a", "b", "tax.py"), STOP
    [handoff] = learned(repo, "handoff", *later)
    assert handoff["text"].split("\n") == [
        "Asked: Fix the totals",
        "Changed: tax.py, cart.py",
        "Last check: `pytest -q`: pytest PASS: 1 passed",
        "No check ran after the last edit.",
    ]
    assert "Changed: tax.py, cart.py" in repo.say("resume")[1]


def test_a_handoff_has_an_edit_made_through_the_shell_after_the_last_check(repo):
    repo.write("src/tax.py", "RATE = 19\n")
    repo.commit()
    agent = repo.agent()
    agent.fix_the_cart()
    agent.shell(f"sed -i s/19/20/ {repo.root}/src/tax.py && echo 20 > {repo.root.parent}/note")
    agent.shell("sed -i s/19/20/ missing.py")
    agent.send("Stop")
    repo.drain()
    [handoff] = repo.nodes("handoff")
    assert "Changed: src/tax.py, cart.py\n" in handoff["text"]
    assert "No check ran after the last edit." in handoff["text"]

    agent.shell(f"sed -i s/20/21/ src/tax.py && {PYTEST}")
    repo.drain()
    assert not repo.ask("resume")["items"][0]["unchecked"]


def test_looking_around_teaches_only_the_project_command(repo):
    steps = [
        lambda n: {"type": "read", "path": f"src/{n}.py"},
        lambda n: ran(f"grep -rn 'always {n}' .", "a.py:1: command not found\nNever do this."),
        lambda n: ran("cat crash.log", f'  File "a.py", line {n}\nValueError: {n}'),
        lambda n: ran(f"python tool.py {n}", "fine"),
        lambda n: passing_run(),
    ]
    events = [steps[n % 5](n) for n in range(500)]
    nodes = learned(repo, None, prompt("How does the cart work?"), *events, STOP)
    assert [node["title"] for node in nodes] == ["Test with `pytest -q`"]


def day_of_work():
    crash = 'Traceback (most recent call last):\n  File "app.py", line 3\nKeyError: 1'
    events = [prompt("Always use cents."), not_found("pytest"), passing_run("uv run pytest")]
    for n in range(3):
        test = f"test_cart.py::test_{n}"
        events += [failing_run(test), edit(f"x{n}", "y"), failing_run(test), edit("y", f"x{n}")]
        events += [edit(f"{BUG}{n}", FIX), passing_run(), prompt(f"Next, part {n}"), STOP]
    events += [ran("python app.py", crash, 1), edit("d[1]", "d[0]"), ran("python app.py")]
    events += [failing_run(), passing_run(), failing_run(), STOP]
    start = int(time.time()) - 1000
    return [{**event, "id": n, "at": start + n} for n, event in enumerate(events)]


@pytest.mark.parametrize("workers", [0, 1, 4])
def test_any_order_and_any_number_of_workers_give_the_same_knowledge(make_repo, engine, workers):
    events = day_of_work()
    ordered, shuffled = make_repo("a").init(), make_repo("b").init()
    expected = learned(ordered, None, *events)
    kinds = {"cure", "failed_attempt", "command", "flaky", "rule", "handoff"}
    assert {node["kind"] for node in expected} == kinds
    if workers:
        shuffled.configure(worker={"workers": workers, "watch": False})
        assert shuffled.ask("worker", "start").code == 0
    unfinished = "SELECT 1 FROM job WHERE finished_at IS NULL AND kind IN ('observe', 'learn')"
    events = random.Random(workers).sample(events, len(events))
    for start in range(0, len(events), 3):
        shuffled.capture(*events[start : start + 3])
        if not workers:
            shuffled.drain()
    wait_for(lambda: not shuffled.store.value(unfinished), "the workers")

    def by_id(nodes):
        return sorted(nodes, key=lambda node: node["id"])

    assert by_id(shuffled.nodes()) == by_id(expected)
