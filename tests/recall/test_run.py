import json
import shlex
import subprocess
import sys

from tests.recall.outputs import service_log, write_suite
from tests.support import AGENTIX, BUG, FIX, PYTEST

LOG = service_log(300, error_at=200)


def test_run_shrinks_twenty_failures_by_nine_tenths_and_names_each(repo):
    names = write_suite(repo)
    code, printed = repo.say("run", "--json", "--", *shlex.split(PYTEST), "test_orders.py")
    result = json.loads(printed)
    original = repo.ask("recover", result["reference"])["text"]
    assert (code, result["verdict"]) == (1, "FAIL")
    assert len(result["text"]) <= 0.1 * len(original)
    for number, name in enumerate(names):
        assert f"{name} " in result["text"]
        assert f"quantity of nut-{number} must be positive" in result["text"]


def test_run_gives_no_pass_if_files_change_meanwhile_or_nothing_was_checked(repo):
    def verdict(*command):
        return json.loads(repo.say("run", "--json", "--", *command)[1])["verdict"]

    repo.replace("cart.py", BUG, FIX)
    assert (verdict(*shlex.split(PYTEST)), verdict("true")) == ("PASS", "UNVERIFIED")
    repo.write("conftest.py", "open('cart.py', 'a').write('# edited')\n")
    assert verdict(*shlex.split(PYTEST)) == "UNVERIFIED"


def test_run_keeps_input_output_and_exit_code(repo):
    done = repo.run("run", "--", "sh", "-c", "cat; echo two >&2; exit 7", stdin="one\n")
    assert (done.returncode, done.stdout, done.stderr) == (7, "one\ntwo\n", "")
    assert repo.run("run", "--timeout", 0.2, "--", "sleep", 60).returncode == 124
    assert repo.run("run", "--", "no-such-program").returncode == 2


def test_run_teaches_a_cure_and_hands_it_back_with_compacted_output(repo):
    repo.write("conftest.py", "def pytest_sessionstart():\n    print('starting\\n' * 500)\n")
    repo.commit()
    command = ["run", "--", *shlex.split(PYTEST)]
    assert repo.say(*command)[0] == 1
    repo.replace("cart.py", BUG, FIX)
    assert repo.say(*command)[0] == 0
    repo.drain()
    repo.replace("cart.py", FIX, BUG)
    told = repo.say(*command)[1]
    assert "[agentix compacted" in told
    assert "fixed before" in told


def test_with_a_read_only_state_folder_nothing_is_shrunk_and_recall_answers(repo, read_only):
    def run(*arguments):
        command = [*read_only.split(), *AGENTIX, *arguments]
        return subprocess.run(command, cwd=repo.root, capture_output=True, text=True)

    repo.write("app.log", LOG)
    done = run("run", "--", "sh", "-c", "cat app.log; exit 3")
    assert (done.returncode, done.stdout) == (3, LOG)
    assert json.loads(run("run", "--json", "--", "true").stdout)["recorded"] is False
    assert run("compact", "app.log").stdout == LOG
    assert run("recall", "anything").stdout == "Nothing matches.\n"


def test_with_a_store_that_cannot_be_used_run_prints_everything(repo):
    repo.write("app.log", LOG)
    repo.close()
    (repo.state / "store.db").write_bytes(b"not a database" * 100)
    script = "import sys; print(open('app.log').read(), end=''); sys.exit(3)"
    done = repo.run("run", "--", sys.executable, "-c", script)
    assert (done.returncode, done.stdout) == (3, LOG)


def test_what_a_command_shows_of_a_private_file_is_not_kept(repo):
    repo.write(".env", "CUSTOMER=Zebulon\n" * 300)
    assert json.loads(repo.say("run", "--json", "cat", ".env")[1])["reference"] is None
    assert b"Zebulon" not in repo.state_bytes()
