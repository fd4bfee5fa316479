def test_a_teammates_events_do_not_show_that_this_clones_hooks_work(repo, clone, join):
    def heard(of):
        return [each["name"] for each in of.ask("hosts")["items"] if each["last_event_at"]]

    join(repo)
    join(clone)
    repo.agent().prompt("Hello.")
    repo.drain()
    clone.drain()
    assert (heard(repo), heard(clone)) == (["claude"], [])
