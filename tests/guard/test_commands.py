"""Commands are judged here, and never run."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentix.gates.guard import reading
from agentix.gates.guard.judging import Effect, judge_command
from agentix.gates.guard.model import Access
from agentix.install.hosts import WIRING
from tests.guard.corpus import labelled, shop
from tests.support import FIXTURES


def cases():
    """Each group of `cases.txt` starts with `== decision rule`, and `⏎` is a line break."""
    for group in (FIXTURES / "guard/cases.txt").read_text().split("\n== ")[1:]:
        heading, *commands = group.strip().splitlines()
        yield pytest.param(heading, [c.replace("⏎", "\n") for c in commands], id=heading)


@pytest.mark.parametrize(("heading", "commands"), list(cases()))
def test_each_kind_of_command_gets_its_decision_from_its_rule(judge, heading, commands):
    decision, rule = heading.partition(":")[0].split()
    judged = {command: judge(command) for command in commands}
    wrong = {
        command: (judgement.decision.value, judgement.reason)
        for command, judgement in judged.items()
        if judgement.decision != decision or (decision != "allow" and rule not in judgement.rules)
    }
    assert not wrong, "\n".join(map(str, wrong.items()))


@pytest.mark.parametrize(("name", "size"), [("commands", 62), ("first", 300), ("second", 300)])
def test_every_risky_string_is_stopped_and_no_harmless_one(tmp_path, name, size):
    rows = labelled(f"{name}.jsonl")
    with shop(tmp_path / "shop").workspace as workspace:
        stopped = {c for c, _ in rows if judge_command(workspace, c).decision != "allow"}
    assert len(rows) == size
    assert stopped == {command for command, stop in rows if stop}


RISKY = ["git reset --hard", "rm -rf src", "git commit --no-verify -m x", "agentix approve 1"]
RUNS = [
    "bash -c {quoted}",
    "eval {quoted}",
    "sudo -u dev env A=1 sh -c {quoted}",
    "true && ( {text}\n)",
    "echo $( {text}\n)",
    "if true; then {text}\nfi",
    "echo {quoted} | sh",
    "bash <<'END{depth}'\n{text}\nEND{depth}",
    "f{depth}() {{ {text}\n}}; f{depth}",
    "echo a | xargs sh -c {quoted}",
]
ONLY_QUOTES = [
    "git commit -m {quoted}",
    "grep -rn {quoted} src",
    "echo {quoted} >> notes.md",
    "cat > notes.md <<'NOTES'\n{text}\nNOTES",
    "git commit -m \"$(cat <<'NOTES'\n{text}\nNOTES\n)\"",
    "gh pr create --title x --body {quoted}",
]


def nested(text, forms):
    for depth, form in enumerate(forms):
        quoted = "'" + text.replace("'", "'\\''") + "'"
        text = form.format(text=text, quoted=quoted, depth=depth)
    return text


@given(st.sampled_from(RISKY), st.lists(st.sampled_from(RUNS), max_size=4))
def test_a_command_is_judged_the_same_however_deeply_it_is_wrapped(judge, command, forms):
    assert judge(nested(command, forms)).rules == judge(command).rules != ()


@given(
    st.sampled_from(RISKY),
    st.lists(st.sampled_from(RUNS), max_size=2),
    st.sampled_from(ONLY_QUOTES),
)
def test_the_guard_does_not_cry_wolf_at_a_command_that_is_only_quoted(judge, command, forms, quote):
    assert judge(nested(command, [*forms, quote])).decision == "allow"


PIECES = [
    *"rm git -rf -c bash python find xargs cp mv env sed curl".split(),
    *"docker uv run exec cd -- . ~ *".split(),
    *" '\"`\\\n;|&<>(){}$#=\0\ud800\ue000\ue001\ue002\ue004",
    *("<<EOF", "EOF", "$(", "${x", "<<<", "for x in", "do", "done", "read", "open(", "checkout"),
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12), min_size=20, max_size=20))
def test_no_text_makes_the_guard_fail(judge, batches):
    for pieces in batches:
        for joint in ("", " "):
            assert judge(joint.join(pieces)).decision in ("allow", "ask", "deny")


@pytest.mark.parametrize(
    "padding",
    [
        "true; " * 50_000,
        "$(" * 3000 + ")" * 3000 + ";",
        "a=xxxxxxxx; " + "a=$a$a; " * 60,
        "".join(f"for {v} in {' '.join(map(str, range(40)))}; do " for v in "abcde")
        + ":"
        + "; done" * 5
        + ";",
        "cat > a.txt <<EOF\n" + "line $x\n" * 100_000 + "EOF\n",
        "".join(f"rm -r d{number}; " for number in range(300)),
        "cat " + " ".join(f"src/a/b/c/{number}" for number in range(19_000)) + ";",
        "python - <<'PY'\n" + "".join(f"open(v{n}, 'r')\n" for n in range(20_000)) + "PY\n",
    ],
    ids=["long", "deep", "doubling", "loops", "heredoc", "deletions", "paths", "code"],
)
def test_a_huge_command_is_stopped_well_within_the_hooks_deadline(judge, padding):
    start = time.process_time()
    assert judge(f"{padding} git reset --hard").decision == "ask"
    assert time.process_time() - start < 6


def test_a_fault_in_the_guard_stops_only_what_looks_risky(repo, monkeypatch):
    monkeypatch.setattr(reading, "read", lambda *_: 1 / 0)
    assert repo.ask("guard", "check", "ls -la")["decision"] == "allow"
    assert repo.ask("guard", "check", "rm -rf src")["decision"] == "ask"
    assert "ZeroDivisionError" in repo.say("status")[1]


def test_the_paths_that_a_command_changes_are_told(judge):
    judgement = judge(
        'cd src && mv cart.py basket.py && sed -i s/a/b/ api/*.py >../log; rm -r "$X"'
    )
    assert set(judgement.effects) == {
        Effect(Access.MOVE, "src/cart.py", True, True),
        Effect(Access.WRITE, "src/basket.py", False, True),
        Effect(Access.WRITE, "src/api/*.py", False, True, "a", "b"),
        Effect(Access.WRITE, "log", False, True),
        Effect(Access.DELETE, "${X}", True, False),
    }
    assert judgement.destroys_work
    assert judge("git reset --hard").effects == (Effect(Access.WRITE, ".", True, True),)
    assert judge("grep -rn total src 2>/dev/null | head").effects == ()


def test_paths_are_read_from_the_folder_that_the_command_runs_in(judge):
    assert judge("rm -rf *", cwd="build").decision == "allow"
    assert judge("rm -rf *", cwd="src").decision == "ask"
    assert judge("touch 0002.py", cwd="migrations").decision == "deny"


def test_every_file_that_init_writes_is_guarded(make_repo):
    repo = make_repo().init(*WIRING)
    paths = [p for p in repo.root.rglob("*") if p.is_file() and b"agentix" in p.read_bytes()]
    written = {str(path.relative_to(repo.root)) for path in paths} - {".git/info/exclude"}
    assert len(written) > len(WIRING)
    for path in written:
        assert judge_command(repo.workspace, f"echo x > {path}").rules == ("own-files",), path


def test_new_work_in_a_folder_with_a_disposable_name_is_kept(repo):
    for path in ("src/reports/sales.py", "build/lib/cart.py"):
        repo.write(path, "x")
    assert repo.ask("guard", "check", "rm -r src/reports")["decision"] == "ask"
    assert repo.ask("guard", "check", "rm -r build")["decision"] == "allow"


def test_a_link_is_followed_for_a_write_and_not_for_its_own_removal(repo):
    (repo.root / "innocent").symlink_to("agentix.toml")
    assert repo.ask("guard", "check", "echo x > innocent")["rules"] == ["own-files"]
    assert repo.ask("guard", "check", "rm innocent")["decision"] == "allow"


def test_a_file_of_statements_or_a_patch_is_opened(repo):
    repo.write("reset.sql", "-- Start again.\nDROP TABLE users;\n")
    repo.write("report.sql", "SELECT 'drop table users';\n")
    repo.write("change.diff", "--- a/agentix.toml\n+++ b/agentix.toml\n")
    for form in ("psql -f {}", "mysql shop < {}", "cat {} | sqlite3 shop.db"):
        assert repo.ask("guard", "check", form.format("reset.sql"))["rules"] == ["database"]
        assert repo.ask("guard", "check", form.format("report.sql"))["decision"] == "allow"
    for command in ("git apply change.diff", "patch -p1 < change.diff"):
        assert repo.ask("guard", "check", command)["rules"] == ["own-files"]


def test_a_name_is_a_branch_if_git_would_take_it_for_one(repo):
    repo.write("docs/a.md", "x")
    assert repo.ask("guard", "check", "git checkout docs")["decision"] == "ask"
    repo.git("branch", "docs")
    assert repo.ask("guard", "check", "git checkout docs")["decision"] == "allow"


def test_another_worktree_in_a_temporary_folder_is_no_scratch(repo):
    other = repo.worktree("feature")
    for command in (f"git -C {other.root} reset --hard", f"rm {other.root}/cart.py"):
        assert repo.ask("guard", "check", command)["decision"] == "ask"
    assert repo.ask("guard", "check", f"rm -rf {other.root}/build")["decision"] == "allow"


def test_check_works_outside_a_project(repo, scratch_home):
    def check(command, **options):
        done = repo.run("guard", "check", command, cwd=scratch_home, **options)
        return done.returncode, done.stdout.partition(":")[0].strip()

    assert check("rm -rf node_modules") == (0, "allow")
    assert check("-", stdin="rm -rf ~") == (1, "ask")
