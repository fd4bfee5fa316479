"""`hosts`, `off` and `on`, and what `doctor` says of hosts."""

from tests.hosts.support import stored
from tests.support import passing_run


def part(repo, name):
    return next(each for each in repo.ask("doctor")["items"] if each["name"] == name)


def test_the_last_event_is_one_that_a_hook_sent(repo):
    def heard():
        return {each["name"] for each in repo.ask("hosts")["items"] if each["last_event_at"]}

    repo.capture(passing_run())
    assert part(repo, "hook claude")["detail"] == "answered a test event"
    assert heard() == set()
    repo.agent().prompt("Hello.")
    assert heard() == {"claude"}
    repo.drain()
    assert heard() == {"claude"}
    rows = repo.say("hosts")[1].splitlines()
    assert rows[1].split()[:2] == ["claude", "installed"]
    assert "docs only" in next(row for row in rows if row.startswith("cursor"))


def test_nothing_is_captured_while_it_is_off(repo):
    assert not repo.ask("off")["capturing"]
    repo.agent().prompt("Private.")
    assert not repo.ask("status")["capturing"]
    assert part(repo, "hook claude")["state"] == "off"
    assert "agentix on" in repo.ask("init", "--no-model")["next_steps"][-1]
    repo.ask("on")
    repo.agent().prompt("Public.")
    assert [each.text for each in stored(repo)] == ["Public."]


def test_doctor_notices_a_hook_that_is_installed_and_does_not_answer(make_repo):
    repo = make_repo()
    repo.write(".cursor/hooks.json", "{}")
    repo.commit()
    repo.init("cursor")
    launcher = repo.state / "hook.sh"
    launcher.write_text(launcher.read_text().replace("cursor)", "other)"))
    assert "did not answer" in part(repo, "hook cursor")["detail"]
    repo.ask("doctor", "--fix")
    assert part(repo, "hook cursor")["state"] == "ok"


def test_doctor_does_not_run_a_command_that_somebody_else_wrote(repo):
    repo.replace(".claude/settings.local.json", "|| true", "; touch ran")
    assert part(repo, "hook claude")["state"] == "broken"
    assert not (repo.root / "ran").exists()


def test_doctor_notices_a_missing_git_hook_or_server(repo):
    (repo.root / ".git/hooks/post-checkout").unlink()
    (repo.root / ".mcp.json").unlink()
    assert {part(repo, name)["state"] for name in ("git hooks", "mcp claude")} == {"broken"}
    assert repo.ask("doctor", "--fix")["status"] == "OK"
