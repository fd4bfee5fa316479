def test_an_unreadable_file_is_set_aside_and_the_rest_go_on(repo):
    repo.agent().prompt("one")
    for name, content in {
        "0": b"\xff{",
        "1": b"",
        "2": b'{"host": [], "session": "s", "id": "1", "type": "stop", "at": 1}',
    }.items():
        (repo.state / "spool" / name).write_bytes(content)
    repo.drain()
    assert repo.ask("status")["activities"] == 1
    assert repo.ask("queue", "status")["unreadable"] == 3
    assert "unreadable" in " ".join(repo.ask("status")["trouble"])


def test_a_full_spool_refuses_and_counts_until_it_is_drained(repo):
    repo.configure(queue={"spool_megabytes": 0.008})
    agent = repo.agent()
    for number in range(5):
        agent.prompt(str(number))
    status = repo.ask("queue", "status")
    assert (status["spooled"], status["refused"]) == (2, 3)
    assert "spool is full" in agent.start()
    repo.drain()
    agent.prompt("again")
    assert repo.ask("status")["spooled"] == 1


def test_events_wait_in_the_spool_while_the_queue_is_full(repo):
    repo.configure(queue={"capacity": 2})
    repo.ask("queue", "pause")
    for number in range(3):
        repo.agent().prompt(str(number))
    assert repo.ask("queue", "drain")["spooled"] == 1
    repo.ask("queue", "resume")
    repo.drain()
    assert repo.ask("status")["activities"] == 3
