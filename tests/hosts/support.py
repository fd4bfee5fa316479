"""Sending payloads to a host's installed command."""

import json

from agentix import activity
from agentix.install import edits, hosts


def installed(repo, host):
    text = (repo.root / hosts.WIRING[host].hooks_file).read_text()
    [command] = set(edits.installed_commands(host, text).values())
    return command


def send(repo, host, payload):
    done = repo.hook(payload, command=installed(repo, host))
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout or b"null")


def stored(repo, host=None):
    repo.drain()
    rows = repo.store.rows("SELECT body FROM activity ORDER BY at, id")
    told = (activity.loads(body) for (body,) in rows)
    return [e for e in told if e.type not in ("shown", "verdict") and host in (None, e.host)]
