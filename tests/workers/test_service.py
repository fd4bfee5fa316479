import json
import shutil
import signal
import time

import psutil
import pytest

from agentix.hosts import claude
from agentix.hosts.contract import Stamp
from agentix.queue import doorbell
from agentix.queue.producer import enqueue
from agentix.respond.handling import respond
from agentix.workers.autostart import spawn, start_on_demand, wake
from tests.crash.processes import alive, members, read_event, start_service, tally
from tests.crash.rig import SLOW
from tests.support import wait_for


def slow_job(repo):
    id = enqueue(repo.store, SLOW, "wait")
    doorbell.ring(repo.project)
    wait_for(lambda: repo.ask("queue", "show", id)["state"] == "running")
    return id


def in_project(repo):
    found = psutil.process_iter(["cwd", "cmdline", "status"])
    return [
        p
        for p in found
        if (p.info["cwd"] or "").startswith(str(repo.root)) and "worker" in p.info["cmdline"]
    ]


def test_start_status_and_stop(repo):
    started = repo.ask("worker", "start", "--workers", 3)
    assert {"supervisor", "worker-1", "worker-2", "worker-3", "scheduler", "watcher"} <= set(
        members(repo)
    )
    assert repo.ask("worker", "start")["pid"] == started["pid"]
    second = repo.run("worker", "run")
    assert (second.returncode, "running already" in second.stderr) == (1, True)
    assert repo.ask("worker", "stop")["running"] is False
    assert not any(alive(each["pid"]) for each in started["processes"])


@pytest.mark.parametrize("command", ["worker stop", "uninstall"])
def test_a_service_that_is_still_starting_is_stopped_too(repo, command):
    start_on_demand(repo.project)
    assert repo.ask(*command.split()).code == 0
    wait_for(lambda: not in_project(repo), "the service to exit", seconds=15)


def test_a_service_that_a_hook_started_yields_to_one_that_is_asked_for(repo):
    start_on_demand(repo.project)
    started = repo.ask("worker", "start", "--workers", 3)
    assert (started["on_demand"], "worker-3" in members(repo)) == (False, True)
    repo.ask("worker", "stop")
    start_on_demand(repo.project)
    foreground = spawn(repo.project)
    wait_for(lambda: repo.ask("worker", "status")["pid"] == foreground.pid)
    foreground.terminate()
    assert foreground.wait(30) == 0


def test_many_conversations_share_one_service_that_leaves_no_orphan(repo):
    repo.configure(worker={"autostart": True})
    for number in range(200):
        payload = {"session_id": str(number), "hook_event_name": "SessionEnd"}
        if number % 20:
            respond(repo.workspace, claude, payload, Stamp(time.time(), ""))
            wake(repo.workspace)
        else:
            repo.hook(payload)
    wait_for(lambda: repo.ask("status")["activities"] == 200)
    family = members(repo)
    assert {process.pid for process in in_project(repo)} == set(family.values())
    psutil.Process(family["supervisor"]).kill()
    wait_for(lambda: not in_project(repo), "the children to exit")
    assert not repo.ask("worker", "status")["running"]


def test_a_backlog_survives_restarts_and_an_update(repo):
    for number in range(1000):
        respond(
            repo.workspace, claude, json.loads(read_event(repo, number)), Stamp(time.time(), "")
        )
    for arguments in (("worker", "start"), ("worker", "stop"), ("worker", "start"), ("update",)):
        assert repo.ask(*arguments).code == 0
    wait_for(lambda: members(repo), "the service to be back")
    repo.drain()
    assert tally(repo, range(1000)) == (0, 0)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_clean_shutdown_costs_no_attempt(repo, number):
    service = start_service(repo)
    id = slow_job(repo)
    service.send_signal(number)
    assert service.wait(60) == 0
    job = repo.ask("queue", "show", id)
    assert (job["state"], job["attempts"]) == ("pending", [])


def test_long_jobs_keep_their_lease_and_do_not_delay_a_conversation(repo):
    repo.configure(queue={"lease_seconds": 1.5})
    start_service(repo)
    id = slow_job(repo)
    enqueue(repo.store, SLOW, "wait")
    repo.hook(read_event(repo, 0))
    wait_for(lambda: repo.ask("status")["observations"])
    renewed = "SELECT 1 FROM lease WHERE expires_at - acquired_at > 3"
    wait_for(lambda: repo.store.value(renewed), "two leases' worth of renewals")
    repo.write("go", "")
    wait_for(lambda: repo.ask("queue", "show", id)["state"] == "done")
    assert len(repo.ask("queue", "show", id)["attempts"]) == 1


def test_a_service_started_on_demand_exits_when_idle(repo):
    repo.configure(worker={"idle_minutes": 0.01})
    assert start_service(repo, 2, "idle").wait(60) == 0


def test_the_service_exits_when_its_project_is_deleted(repo):
    service = start_service(repo)
    wait_for(lambda: repo.ask("queue", "status")["counts"]["done"] >= 4, "its first jobs")
    repo.workspace.close()
    shutil.rmtree(repo.root.rename(repo.root.with_name("deleted")), ignore_errors=True)
    assert service.wait(60) == 0
    assert not repo.root.exists()
    assert not in_project(repo)
